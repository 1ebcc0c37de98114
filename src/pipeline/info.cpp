#include "decant/pipeline/info.hpp"

#include "decant/store/store.hpp"

namespace decant {

void info(Context& context, const std::filesystem::path& path) {
  const Store store(path);
  context.console.say("{} is a store of {} rows.", path.string(), store.rows());
}

}  // namespace decant
