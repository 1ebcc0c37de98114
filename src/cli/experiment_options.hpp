#pragma once

#include "decant/pipeline/train.hpp"

#include "cli/command.hpp"

namespace decant::cli {

/// The options that `train` and `run` share.
void add_experiment_options(Command& command, Experiment& experiment);

}  // namespace decant::cli
