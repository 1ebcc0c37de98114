#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "decant/audio/spectrogram.hpp"

namespace decant {

enum class Pretrained { passt, ast };
inline constexpr std::array<std::string_view, 2> pretrained_names{"passt", "ast"};

/// The input of a pretrained transformer: normalised logarithms of Kaldi's mel filters, as
/// `hear21passt` and `transformers` compute them. Threads may share an object.
class KaldiMel {
 public:
  static constexpr Index bands = 128;
  /// PaSST's input is at most this long, and AST's always.
  static constexpr Index passt_frames = 1'000;
  static constexpr Index ast_frames = 1'024;

  explicit KaldiMel(Pretrained model);

  Index rate() const;
  /// The stretches of a clip that the model hears one at a time: all of a short clip, or else as
  /// few of the model's full length as cover it, evenly spread. A twentieth of that length may go
  /// unheard, so that a few samples too many do not double the work.
  std::vector<Range> excerpts(Index samples) const;

  /// The bands x frames input for an excerpt. One that is too short for a patch of PaSST's, or for
  /// a frame of AST's, is first padded with silence.
  std::vector<float> compute(std::span<const float> excerpt) const;

 private:
  std::vector<float> compute_passt(std::span<const float> samples) const;
  std::vector<float> compute_ast(std::span<const float> samples) const;

  Pretrained model_;
  Spectrogram spectrogram_;
};

}  // namespace decant
