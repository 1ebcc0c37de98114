#pragma once

#include <vector>

#include "cli/command.hpp"

namespace decant::cli {

Command info_command();

/// In the order of the help.
inline std::vector<Command> all_commands() {
  return {
      info_command(),
  };
}

}  // namespace decant::cli
