#pragma once

#include <span>

#include "decant/store/label.hpp"

namespace decant {

struct TestClip {
  Code truth = 0;
  Code cluster = 0;  ///< Clips that share one, such as a location, are not independent.
  /// The share of the seeds with which one method was right, less that of its baseline.
  double gain = 0;
};

/// The standard deviation of a method's accuracy over its seeds.
struct SeedSpread {
  double deviation = 0;
  Index seeds = 1;
};

/// In points: the gain in mean class recall that luck alone exceeds one time in twenty. Luck is
/// which clips are in the test set and, for methods with several seeds, how their training went.
double noise_of(std::span<const TestClip> clips, std::span<const SeedSpread> methods);

}  // namespace decant
