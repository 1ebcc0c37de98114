#pragma once

#include "decant/subspace/cobec.hpp"

#include "cli/command.hpp"

namespace decant::cli {

/// `-k --block-rank --center --solver --factor --max-rounds`.
void add_cobec_options(Command& command, CobecOptions& options);

}  // namespace decant::cli
