// Eigenvalues of a tridiagonal matrix by bisection, one in each lane. The leading minors of T - x
// change sign once for each eigenvalue below x.

#include <algorithm>
#include <vector>

#include "subspace/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "subspace/bisection_simd.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace decant::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> shifts;
constexpr hn::RebindToUnsigned<decltype(shifts)> counts;
constexpr Index shift_lanes = hn::MaxLanes(shifts);
/// Independent recurrences, which hide each other's latency.
constexpr Index chains = 3;

/// For each of the values at `x`, the number of eigenvalues below it.
HWY_INLINE void count_below(std::span<const double> diagonal, const double* squares,
                            const double* x, std::uint64_t* below) {
  hn::Vec<decltype(shifts)> minor[chains], previous[chains];
  hn::Vec<decltype(counts)> changes[chains];
  for (Index c = 0; c < chains; ++c) {
    minor[c] = hn::Set(shifts, 1.0);
    previous[c] = hn::Zero(shifts);
    changes[c] = hn::Zero(counts);
  }
  const Index size = std::ssize(diagonal);
  for (Index first = 0; first < size; first += 8) {
    for (Index row = first; row < std::min(first + 8, size); ++row) {
      for (Index c = 0; c < chains; ++c) {
        const auto shifted =
            hn::Sub(hn::Set(shifts, diagonal[row]), hn::Load(shifts, x + c * shift_lanes));
        const auto next =
            hn::MulSub(shifted, minor[c], hn::Mul(hn::Set(shifts, squares[row]), previous[c]));
        changes[c] =
            hn::Add(changes[c], hn::ShiftRight<63>(hn::BitCast(counts, hn::Xor(next, minor[c]))));
        previous[c] = minor[c];
        minor[c] = next;
      }
    }
    // Only signs matter, and unscaled minors would soon underflow.
    for (Index c = 0; c < chains; ++c) {
      const auto scale =
          hn::Div(hn::Set(shifts, 1.0), hn::Add(hn::Abs(minor[c]), hn::Abs(previous[c])));
      minor[c] = hn::Mul(minor[c], scale);
      previous[c] = hn::Mul(previous[c], scale);
    }
  }
  for (Index c = 0; c < chains; ++c) hn::Store(changes[c], counts, below + c * shift_lanes);
}

void largest_eigenvalues(std::span<const double> diagonal, std::span<const double> subdiagonal,
                         std::span<double> values) {
  const Index size = std::ssize(diagonal);
  // The floor is far below rounding. It keeps a minor that is zero from making all later ones zero.
  std::vector<double> squares(size);
  for (Index i = 1; i < size; ++i)
    squares[i] = std::max(subdiagonal[i - 1] * subdiagonal[i - 1], 1e-40);

  constexpr Index batch = chains * shift_lanes;
  for (Index first = 0; first < std::ssize(values); first += batch) {
    HWY_ALIGN double x[batch] = {};
    HWY_ALIGN std::uint64_t below[batch];
    double step = 1;
    for (int bit = 0; bit < 56; ++bit) {
      count_below(diagonal, squares.data(), x, below);
      step /= 2;
      for (Index i = 0; i < batch; ++i)
        x[i] += size - static_cast<Index>(below[i]) > first + i ? step : -step;
    }
    std::copy_n(x, std::min(batch, std::ssize(values) - first), &values[first]);
  }
}

}  // namespace decant::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace decant {

HWY_EXPORT(largest_eigenvalues);

void largest_eigenvalues(std::span<const double> diagonal, std::span<const double> subdiagonal,
                         std::span<double> values) {
  HWY_DYNAMIC_DISPATCH(largest_eigenvalues)(diagonal, subdiagonal, values);
}

}  // namespace decant
#endif
