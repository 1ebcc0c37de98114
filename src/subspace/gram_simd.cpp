// The Gram matrix of n rows of d floats, in n d² flops. The rows are packed into panels a few
// vectors wide, which serve as both operands, and the lower triangle is covered with register
// tiles.

#include <algorithm>

#include "subspace/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "subspace/gram_simd.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/aligned_allocator.h>
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace decant::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> floats;
constexpr Index lanes = hn::MaxLanes(floats);
constexpr Index panel_width = 3 * lanes;
/// As many as leave registers for the operands.
constexpr Index tile_columns = lanes >= 16 ? 8 : std::min<Index>(4, lanes);

void pack(std::span<const float* const> rows, std::span<const float> shift, float* panels) {
  const Index dimension = std::ssize(shift);
  const Index whole = dimension / panel_width * panel_width;
  const Index count = std::ssize(rows);
  for (Index row = 0; row < count; ++row) {
    const float* from = rows[row];
    float* to = panels + row * panel_width;
    for (Index first = 0; first < whole; first += panel_width, to += count * panel_width) {
      for (Index i = 0; i < panel_width; i += lanes) {
        const auto value = hn::LoadU(floats, from + first + i);
        hn::Store(hn::Sub(value, hn::LoadU(floats, &shift[first + i])), floats, to + i);
      }
    }
    if (whole == dimension) continue;
    std::fill_n(to, panel_width, 0.0F);
    for (Index i = whole; i < dimension; ++i) to[i - whole] = from[i] - shift[i];
  }
}

/// Adds the products of `Vectors` vectors at `tall` with the values at `wide` to the tile at `out`,
/// of which `height` x `width` entries lie inside the matrix.
template <int Vectors>
HWY_NOINLINE void add_tile(const float* tall, const float* wide, Index count, double* out,
                           Index stride, Index height, Index width) {
  hn::Vec<decltype(floats)> sums[tile_columns][Vectors];
#pragma GCC unroll 8
  for (Index column = 0; column < tile_columns; ++column) {
    for (int v = 0; v < Vectors; ++v) sums[column][v] = hn::Zero(floats);
  }
  for (Index column = 0; column < width; ++column) {
    for (Index i = 0; i < height; i += 8) hwy::Prefetch(out + column * stride + i);
  }
  for (Index row = 0; row < count; ++row, tall += panel_width, wide += panel_width) {
#pragma GCC unroll 8
    for (Index column = 0; column < tile_columns; ++column) {
      const auto factor = hn::Set(floats, wide[column]);
      for (int v = 0; v < Vectors; ++v) {
        sums[column][v] = hn::MulAdd(hn::Load(floats, tall + v * lanes), factor, sums[column][v]);
      }
    }
  }
  HWY_ALIGN float tile[tile_columns][Vectors * lanes];
#pragma GCC unroll 8
  for (Index column = 0; column < tile_columns; ++column) {
    for (int v = 0; v < Vectors; ++v) hn::Store(sums[column][v], floats, tile[column] + v * lanes);
  }
  for (Index column = 0; column < width; ++column) {
    for (Index i = 0; i < height; ++i) out[column * stride + i] += tile[column][i];
  }
}

void add_gram32(std::span<const float* const> rows, std::span<const float> shift, double* sum,
                double* gram) {
  const Index dimension = std::ssize(shift);
  const Index count = std::ssize(rows);
  thread_local hwy::AlignedFreeUniquePtr<float[]> panels;
  thread_local Index capacity = 0;
  if (capacity < dimension) {
    panels = hwy::AllocateAligned<float>((dimension + panel_width) * gram_batch);
    capacity = dimension;
  }
  pack(rows, shift, panels.get());
  const auto packed = [&](Index i) {
    return panels.get() + i / panel_width * panel_width * count + i % panel_width;
  };

  for (Index first = 0; first < dimension; first += panel_width) {
    const Index end = std::min(first + panel_width, dimension);
    // In float64, since the mean's error would be felt along one direction, not spread over all.
    double totals[panel_width] = {};
    for (Index row = 0; row < count; ++row) {
      for (Index i = 0; i < panel_width; ++i) totals[i] += packed(first)[row * panel_width + i];
    }
    for (Index i = first; i < end; ++i) sum[i] += totals[i - first];

    for (Index column = 0; column < end; column += tile_columns) {
      const Index top = std::max(first, column / lanes * lanes);
      const Index height = end - top;
      const auto add = height > 2 * lanes ? add_tile<3>
                       : height > lanes   ? add_tile<2>
                                          : add_tile<1>;
      add(packed(top), packed(column), count, gram + column * dimension + top, dimension, height,
          std::min(tile_columns, dimension - column));
    }
  }
}

}  // namespace decant::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace decant {

HWY_EXPORT(add_gram32);

void add_gram32(std::span<const float* const> rows, std::span<const float> shift, double* sum,
                double* gram) {
  HWY_DYNAMIC_DISPATCH(add_gram32)(rows, shift, sum, gram);
}

}  // namespace decant
#endif
