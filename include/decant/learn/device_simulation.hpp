#pragma once

#include "decant/learn/augmentation.hpp"

namespace decant {

/// Makes a log-mel in dB sound as if another, random device had recorded it.
void simulate_device(Spectra clip, Random random);

}  // namespace decant
