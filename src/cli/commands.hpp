#pragma once

#include <vector>

#include "cli/command.hpp"

namespace decant::cli {

Command features_command();
Command embed_command();
Command import_command();
Command fit_command();
Command project_command();
Command info_command();

/// In the order of the help.
inline std::vector<Command> all_commands() {
  return {
      features_command(), embed_command(),   import_command(),
      fit_command(),      project_command(), info_command(),
  };
}

}  // namespace decant::cli
