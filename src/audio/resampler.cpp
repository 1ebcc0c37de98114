#include "audio/resampler.hpp"

#include <array>

#include "decant/parallel/error.hpp"

namespace decant {

Resampler::Resampler(Index from_rate, Index to_rate) {
  if (from_rate == to_rate) return;
  soxr_error_t failure = nullptr;
  state_.reset(soxr_create(from_rate, to_rate, 1, &failure, nullptr, nullptr, nullptr));
  if (failure) throw Error("cannot be resampled: {}", failure);
}

void Resampler::push(std::span<const float> input, std::vector<float>& output) {
  if (!state_) {
    output.insert(output.end(), input.begin(), input.end());
    return;
  }
  const bool is_last = input.empty();
  std::array<float, 4096> piece;
  std::size_t made = 0;
  do {
    std::size_t used = 0;
    const soxr_error_t failure =
        soxr_process(state_.get(), is_last ? nullptr : input.data(), input.size(), &used,
                     piece.data(), piece.size(), &made);
    if (failure) throw Error("cannot be resampled: {}", failure);
    output.insert(output.end(), piece.begin(), piece.begin() + made);
    input = input.subspan(used);
  } while (is_last ? made > 0 : !input.empty());
}

}  // namespace decant
