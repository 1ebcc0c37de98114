#include "pipeline/scale_output.hpp"

#include <array>

#include "decant/parallel/placement.hpp"
#include "decant/report/versions.hpp"
#include "decant/store/staging.hpp"

namespace decant {

ScalingFolder::ScalingFolder(const Context& context, const Destination& destination,
                             const Recipe& recipe)
    : context_(context),
      path_(destination.path),
      settings_(recipe.settings),
      record_(context, {path_ / "scaling.h5", destination.overwrite}, recipe) {
  if (is_up_to_date()) return;
  static constexpr std::array names{"scaling.tsv", "scaling.jsonl", "environment.tsv",
                                    "report.html"};
  context.comm.on_root(
      [&] { begin_staging(scratch(), record_.path(), names, destination.overwrite); });
}

ScalingFolder::~ScalingFolder() {
  std::error_code ignored;
  if (context_.comm.is_root() && !is_up_to_date()) std::filesystem::remove_all(scratch(), ignored);
}

void ScalingFolder::commit(const ScalingStudy& study) {
  context_.comm.on_root([&] {
    record_.create({{"scale", settings_}}).close();
    std::filesystem::remove(record_.path());
    write_text_file(path_ / "scaling.tsv", tsv(scaling_table(study)));
    write_text_file(path_ / "scaling.jsonl", extra_p_lines(study));
    write_text_file(path_ / "environment.tsv", tsv(study.environment));
    write_text_file(path_ / "report.html", scaling_page(context_, study));
  });
  record_.commit();
}

Grid describe_environment(const Communicator& comm) {
  Grid grid = library_versions();
  grid.insert(grid.begin(), Cells{"name", "value"});
  for (int rank = 0; const std::string& place : comm.all_gather(std::vector{binding()})) {
    grid.push_back({fmt::format("rank {}", rank++), place});
  }
  return grid;
}

}  // namespace decant
