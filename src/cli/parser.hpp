#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace decant::cli {

/// Gives the command's variables their values, from `words` and then from the `--config` file.
void parse(const Command& command, const std::vector<std::string>& words);

std::string help(const Command& command);

}  // namespace decant::cli
