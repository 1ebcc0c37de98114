#include "decant/pipeline/import.hpp"

#include <memory>

#include "cli/commands.hpp"

namespace decant::cli {

Command import_command() {
  const auto options = std::make_shared<ImportOptions>();
  Command command{
      .name = "import",
      .summary = "Make a store of features that were computed elsewhere",
      .example = "decant import embeddings.npy --labels meta.csv --out embeddings.h5",
      .run = [options](Context& context) { import_arrays(context, *options); },
  };
  command.operand("arrays", paths(options->arrays, "ARRAY"),
                  "a .npy file or file.h5:/dataset; the rows of several follow one another");
  command.required("labels", path(options->labels, "TABLE"),
                   "a table with a row for each row of the arrays");
  command.output(options->out, "STORE", "the store to write");
  command.resumable();
  return command;
}

}  // namespace decant::cli
