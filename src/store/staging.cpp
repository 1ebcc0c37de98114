#include "decant/store/staging.hpp"

namespace decant {

namespace fs = std::filesystem;

void begin_staging(const fs::path& staging, const fs::path& marker,
                   std::span<const char* const> names, Overwrite overwrite) {
  // Beside neither the marker nor a killed job's staging folder, such files are someone else's.
  const bool is_ours = fs::exists(marker) || fs::exists(staging);
  for (const char* name : names) {
    const fs::path file = marker.parent_path() / name;
    if (!is_ours && overwrite != Overwrite::always && fs::exists(file)) {
      throw Error("{} exists: --force replaces it", file.string());
    }
  }
  fs::remove_all(staging);
  fs::create_directory(staging);
}

}  // namespace decant
