// The transformer's matrix product. It beats the library's because neither factor is copied: the
// weights were packed when they were read, and the tokens are packed by whatever made them.

#include "nn/simd_targets.hpp"
#include "nn/token_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/token_product_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "nn/pixels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace decant::nn::HWY_NAMESPACE {
namespace {

// Three ways to add the product of two vectors of words to a sum.

struct Float32Words {
  static HWY_INLINE Vector add(Vector left, Vector right, Vector sum) {
    return hn::MulAdd(left, right, sum);
  }
};

struct WidenedPairs {
  static HWY_INLINE Vector add(Vector left, Vector right, Vector sum) {
    return hn::MulAdd(low(left), low(right), hn::MulAdd(high(left), high(right), sum));
  }
  static HWY_INLINE Vector low(Vector pairs) {
    return hn::BitCast(Tag(), hn::ShiftLeft<16>(hn::BitCast(hn::RebindToUnsigned<Tag>(), pairs)));
  }
  static HWY_INLINE Vector high(Vector pairs) {
    return hn::And(pairs, hn::BitCast(Tag(), hn::Set(hn::RebindToUnsigned<Tag>(), 0xffff0000)));
  }
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
struct NativePairs {
  static HWY_INLINE Vector add(Vector left, Vector right, Vector sum) {
    // Highway 1.0 has neither this instruction nor a target that would allow its intrinsic.
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(left.raw), "v"(right.raw));
    return sum;
  }
};
#else
using NativePairs = WidenedPairs;
#endif

/// A tile of sums fills three quarters of the registers, of which AVX2 has only 16.
constexpr int tile_height = lanes == 8 ? Panels::height / 2 : Panels::height;
constexpr int max_tile_width = 3;

/// Memory that is brought into the cache, a `step` for each word of a tile.
struct Upcoming {
  const float* values;
  Index step;
};

template <class Words, int width>
HWY_NOINLINE void multiply_tile(const Panels& left, const PackedMatrix& right,
                                const PackedMatrix& result, const Addends& addends, Index row,
                                Index column, Upcoming upcoming) {
  std::array<const float*, width> rights;
  std::array<float*, width> results;
  unrolled<width>([&](int i) DECANT_INLINE {
    rights[i] = right.at(0, column + i * lanes);
    results[i] = result.at(row, column + i * lanes);
  });
  Vectors<tile_height * width> sums;
  unrolled<tile_height * width>([&](int i) DECANT_INLINE {
    sums[i] = addends.bias != nullptr ? splat(addends.bias[row + i / width]) : zero();
  });

  const Index row_in_panel = row % Panels::height;
  const float* lefts = left.data + (row - row_in_panel) * left.words + row_in_panel;
  const Index end = left.words * pack;
  for (Index at = 0; at < end; at += pack, lefts += Panels::height) {
    __builtin_prefetch(upcoming.values += upcoming.step, 0, 2);
    Vectors<width> tokens;
    unrolled<width>([&](int i) DECANT_INLINE { tokens[i] = load(rights[i] + at); });
    unrolled<tile_height * width>([&](int i) DECANT_INLINE {
      sums[i] = Words::add(splat(lefts[i / width]), tokens[i % width], sums[i]);
    });
  }

  const bool accumulates = addends.result;
  unrolled<tile_height * width>([&](int i) DECANT_INLINE {
    float* to = results[i % width] + i / width * pack;
    store(accumulates ? sums[i] + load(to) : sums[i], to);
  });
}

template <class Words>
void multiply_tiles(const Panels& left, const PackedMatrix& right, const PackedMatrix& result,
                    const Addends& addends) {
  constexpr std::array of_width{multiply_tile<Words, 1>, multiply_tile<Words, 2>,
                                multiply_tile<Words, max_tile_width>};
  const Index vectors = result.columns / lanes;
  const Index tiles = (vectors + max_tile_width - 1) / max_tile_width;
  // Weights come from main memory, so the work on one panel fetches the next at an even pace.
  const Index step = (tile_height + tiles - 1) / tiles;
  for (Index row = 0; row < left.rows; row += tile_height) {
    const float* ahead = left.data + (row + Panels::height) * left.words;
    for (Index tile = 0; tile < tiles; ++tile) {
      const Range part = share(vectors, tile, tiles);
      of_width[part.size() - 1](left, right, result, addends, row, part.begin * lanes,
                                {ahead + tile * step * left.words, step});
    }
  }
}

}  // namespace

void multiply_panels(const Panels& left, PackedMatrix right, PackedMatrix result, Addends addends) {
  if (left.precision == Precision::float32) {
    multiply_tiles<Float32Words>(left, right, result, addends);
  } else if (has_bfloat16_instructions()) {
    multiply_tiles<NativePairs>(left, right, result, addends);
  } else {
    multiply_tiles<WidenedPairs>(left, right, result, addends);
  }
}

}  // namespace decant::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace decant::nn {

HWY_EXPORT(multiply_panels);

bool has_bfloat16_instructions() {
#if HWY_ARCH_X86
  return __builtin_cpu_supports("avx512bf16") != 0;
#else
  return false;
#endif
}

void multiply_panels(const Panels& left, PackedMatrix right, PackedMatrix result, Addends addends) {
  HWY_DYNAMIC_DISPATCH(multiply_panels)(left, right, result, addends);
}

}  // namespace decant::nn
#endif
