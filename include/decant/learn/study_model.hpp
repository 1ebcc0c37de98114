#pragma once

#include <memory>
#include <string_view>

#include "decant/learn/classifier.hpp"

namespace decant {

/// The name of the step of a model that `study` trained.
inline constexpr std::string_view study_step_name = "study";

/// Reads such a model, and refuses one whose parts do not fit together.
std::unique_ptr<Classifier> read_study_model(const hdf5::File& file);

}  // namespace decant
