#include "decant/store/output.hpp"

#include <algorithm>
#include <array>

#include <sys/stat.h>
#include <xxhash.h>

namespace decant {
namespace {

namespace fs = std::filesystem;

constexpr std::array result_names{"predictions.tsv", "results.tsv", "timing.tsv",
                                  "report.html",     "tables",      OutputFolder::others};

std::uint64_t hash_text(const std::string& text) {
  return XXH3_64bits(text.data(), text.size());
}

/// Collective. A sum of hashes, so that the ranks can share out a corpus of a million files.
std::string fingerprint_of(const Communicator& comm, const Recipe& recipe, const fs::path& output) {
  std::uint64_t sum = 0;
  comm.agree([&] {
    const Range mine = comm.share(std::ssize(recipe.inputs));
    refuse_to_replace(std::span(recipe.inputs).subspan(mine.begin, mine.size()), output);
    for (Index i = mine.begin; i < mine.end; ++i) {
      // A missing input is for its reader to report.
      struct stat input {};
      stat(recipe.inputs[i].c_str(), &input);
      sum += hash_text(fmt::format("{} {} {} {}", i, input.st_size, input.st_mtim.tv_sec,
                                   input.st_mtim.tv_nsec));
    }
  });
  std::string text = fmt::format("{} {}", recipe.kind, comm.sum(sum));
  for (const auto& [name, value] : recipe.settings.values) {
    text += fmt::format("\n{}={}:{}", name, value.size(), value);
  }
  return fmt::format("{:016x}", hash_text(text));
}

bool was_made_with(const fs::path& path, const std::string& fingerprint) {
  try {
    return read_record(hdf5::File::open(path)).fingerprint == fingerprint;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

void refuse_to_replace(std::span<const fs::path> inputs, const fs::path& output) {
  std::error_code missing;
  const auto is_output = [&](const fs::path& input) {
    return fs::equivalent(input, output, missing);
  };
  if (fs::exists(output) && std::ranges::any_of(inputs, is_output)) {
    throw Error("{} is an input, so it cannot be the output too", output.string());
  }
}

Output::Output(const Context& context, const Destination& destination, const Recipe& recipe)
    : comm_(context.comm),
      path_(destination.path),
      kind_(recipe.kind),
      fingerprint_(fingerprint_of(comm_, recipe, path_)) {
  comm_.on_root([&] {
    if (destination.overwrite != Overwrite::always && fs::is_regular_file(path_)) {
      is_up_to_date_ = was_made_with(path_, fingerprint_);
      if (!is_up_to_date_ && destination.overwrite == Overwrite::never) {
        throw Error("{} exists, and was made from other input or settings: --force replaces it",
                    path_.string());
      }
    }
    if (!is_up_to_date_) pending_.emplace(path_);
  });
  is_up_to_date_ = comm_.from_root(is_up_to_date_);
  if (is_up_to_date_) context.console.say("{} is up to date.", path_.string());
}

hdf5::File Output::create(std::vector<Step> steps) const {
  return create_file(partial(), record(std::move(steps)));
}

void Output::commit() {
  comm_.on_root([&] { pending_->commit(); });
}

OutputFolder::OutputFolder(const Context& context, const Destination& destination,
                           const Recipe& recipe)
    : comm_(context.comm),
      path_(destination.path),
      model_(context, {path_ / model_name, destination.overwrite}, recipe) {
  if (is_up_to_date()) return;
  comm_.on_root([&] {
    // Beside neither a model nor a killed job's staging folder, such files are someone else's.
    const bool is_ours = fs::exists(model_.path()) || fs::exists(staging());
    for (const char* name : result_names) {
      if (!is_ours && destination.overwrite != Overwrite::always && fs::exists(path_ / name)) {
        throw Error("{} exists: --force replaces it", (path_ / name).string());
      }
    }
    fs::remove_all(staging());
    fs::create_directory(staging());
  });
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  if (comm_.is_root() && !is_up_to_date()) fs::remove_all(staging(), ignored);
}

void OutputFolder::commit() {
  comm_.barrier();
  comm_.on_root([&] {
    fs::remove(model_.path());
    for (const char* name : result_names) {
      fs::remove_all(path_ / name);
      if (fs::exists(staging() / name)) fs::rename(staging() / name, path_ / name);
    }
  });
  model_.commit();
}

fs::path model_file(const fs::path& path) {
  return fs::is_directory(path) ? path / OutputFolder::model_name : path;
}

}  // namespace decant
