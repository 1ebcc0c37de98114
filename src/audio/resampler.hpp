#pragma once

#include <memory>
#include <span>
#include <vector>

#include <soxr.h>

#include "decant/parallel/partition.hpp"

namespace decant {

/// Changes the sample rate of one clip, piece by piece, as librosa does: with soxr at high quality.
class Resampler {
 public:
  Resampler(Index from_rate, Index to_rate);

  /// Appends the output that `input` completes. An empty `input` ends the clip.
  void push(std::span<const float> input, std::vector<float>& output);

 private:
  /// Null if the rates are the same.
  std::unique_ptr<soxr, void (*)(soxr_t)> state_{nullptr, soxr_delete};
};

}  // namespace decant
