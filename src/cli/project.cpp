#include "decant/pipeline/project.hpp"

#include <memory>

#include "cli/commands.hpp"

namespace decant::cli {

Command project_command() {
  const auto options = std::make_shared<ProjectOptions>();
  Command command{
      .name = "project",
      .summary = "Take the common subspace out of a store's features",
      .example = "decant project embeddings.h5 --basis basis.h5 --out specific.h5",
      .run = [options](Context& context) { project(context, *options); },
  };
  command.operand("store", path(options->store, "STORE"), "embeddings or log-mels");
  command.required("basis", path(options->basis, "BASIS"), "a basis that fit wrote");
  command.output(options->out, "STORE", "the store to write");
  command.option("part", choice(options->part, part_names), "specific, or common for the rest");
  command.option(
      "unseen", choice(options->unseen, unseen_names),
      "for rows whose domain has no basis of its own: refuse, or all-domains to use that basis");
  command.resumable();
  return command;
}

}  // namespace decant::cli
