#include "decant/pipeline/info.hpp"

#include <memory>

#include "cli/commands.hpp"

namespace decant::cli {

Command info_command() {
  const auto file = std::make_shared<std::filesystem::path>();
  Command command{
      .name = "info",
      .summary = "Say what a corpus, store, basis or model holds, and how it was made",
      .example = "decant info result/model.h5",
      .run = [file](Context& context) { info(context, *file); },
  };
  command.operand("file", path(*file, "FILE"),
                  "a corpus, store, basis, model or folder of results");
  return command;
}

}  // namespace decant::cli
