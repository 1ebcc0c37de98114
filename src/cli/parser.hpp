#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace decant::cli {

/// Gives the command's variables their values, from `words` and then from the `--config` file.
void parse(const Command& command, const std::vector<std::string>& words);

/// As in `--epochs`, `-k` or `STORE`.
std::string spelling(const Option& option);
/// As in `--epochs N`.
std::string synopsis(const Option& option);
/// What it means, and its default.
std::string explanation(const Option& option);

std::string usage(const Command& command);
std::string help(const Command& command);

}  // namespace decant::cli
