#pragma once

#include <vector>

#include "cli/command.hpp"

namespace decant::cli {

Command run_command();
Command demo_command();
Command features_command();
Command embed_command();
Command import_command();
Command fit_command();
Command project_command();
Command study_command();
Command train_command();
Command predict_command();
Command scale_command();
Command info_command();

/// In the order of the help.
inline std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (const auto make : {run_command, demo_command, features_command, embed_command,
                          import_command, fit_command, project_command, study_command,
                          train_command, predict_command, scale_command, info_command}) {
    commands.push_back(make());
  }
  return commands;
}

}  // namespace decant::cli
