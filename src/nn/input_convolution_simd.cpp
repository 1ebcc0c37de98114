#include <algorithm>
#include <utility>

#include "decant/nn/cnn.hpp"

#include "nn/convolution.hpp"
#include "nn/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/input_convolution_simd.cpp"
#include <hwy/foreach_target.h>

#include "nn/pixels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace decant::nn::HWY_NAMESPACE {

/// Enough sums at once to keep the multipliers busy, and few enough for the registers.
constexpr int pixels_at_once = lanes == pack ? 16 : 8;

void input_forward_group(Planes planes, const float* taps, FeatureMap output, Range group,
                         Scratch& scratch) {
  for (Index channel = 0; channel < output.padded_channels(); channel += lanes) {
    OutputWriter write{output, channel};
    for (Tile tile = output.tile(group.begin); tile.index < group.end; tile = output.next(tile)) {
      prefetch(output.at(tile.index + group.size(), channel), tile_pixels * pack);
      Vectors<tile_pixels> pixels;
      unrolled<tile_pixels / pixels_at_once>([&](int part) DECANT_INLINE {
        Vector* sums = &pixels[part * pixels_at_once];
        unrolled<pixels_at_once>([&](int i) DECANT_INLINE { sums[i] = zero(); });
        const float* tap = taps + channel;
        for (Index plane = 0; plane < CnnShape::channels; ++plane) {
          const float* patch =
              planes.patch(tile, plane) + part * pixels_at_once / tile_side * planes.columns;
          unrolled<9>([&](int i) DECANT_INLINE {
            const Vector weight = load(tap);
            tap += output.padded_channels();
            unrolled<pixels_at_once>([&](int pixel) DECANT_INLINE {
              const Index at =
                  (i / 3 + pixel / tile_side) * planes.columns + i % 3 + pixel % tile_side;
              sums[pixel] = mul_add(patch[at], weight, sums[pixel]);
            });
          });
        }
      });
      write(tile, pixels);
    }
    write.sums.add_to(scratch.sums.data(), output, channel);
  }
}

void input_backward_group(Planes planes, const MapGradient& gradient, Range group, float* taps) {
  const FeatureMap map = gradient.activation.map;
  for (Index channel = 0; channel < map.padded_channels(); channel += lanes) {
    const GradientReader read(gradient, channel);
    for (Tile tile = map.tile(group.begin); tile.index < group.end; tile = map.next(tile)) {
      const Vectors<tile_pixels> pixels = read_tile(read, tile);
      prefetch(map.at(tile.index + group.size(), channel), tile_pixels * pack);
      prefetch(gradient.upstream.at(tile.index + group.size(), channel), tile_pixels * pack);
      float* tap = taps + channel;
      for (Index plane = 0; plane < CnnShape::channels; ++plane) {
        Vectors<9> sums;
        unrolled<9>([&](int i) DECANT_INLINE { sums[i] = zero(); });
        for (Index band = 0; band < tile_side; ++band) {
          const float* patch = planes.patch(tile, plane) + band * planes.columns;
          unrolled<tile_side>([&](int frame) DECANT_INLINE {
            unrolled<9>([&](int i) DECANT_INLINE {
              sums[i] = mul_add(patch[i / 3 * planes.columns + i % 3 + frame],
                                pixels[band * tile_side + frame], sums[i]);
            });
          });
        }
        unrolled<9>([&](int i) DECANT_INLINE {
          store(load(tap) + sums[i], tap);
          tap += map.padded_channels();
        });
      }
    }
  }
}

}  // namespace decant::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace decant::nn {
namespace {

HWY_EXPORT(input_forward_group);
HWY_EXPORT(input_backward_group);

/// The weights of one output channel. They are rearranged as [tap][padded channel].
constexpr Index tap_count = CnnShape::channels * 9;
constexpr Index group_size = 16;

Planes planes_under(const FeatureMap& map, Floats& buffer) {
  const Index rows = round_up(map.bands, tile_side) + 2;
  const Index columns = round_up(map.frames, tile_side) + 2;
  return {at_least(buffer, map.clips * CnnShape::channels * rows * columns), rows, columns};
}

}  // namespace

ChannelSums InputConvolution::forward(std::span<const float> inputs, std::span<const float> weights,
                                      const FeatureMap& output, Workers& workers) {
  const Planes planes = planes_under(output, planes_);
  workers.run(output.clips * CnnShape::channels, 1, [&](Range plane, Scratch&) {
    for (Index band = 0; band < output.bands; ++band) {
      std::copy_n(&inputs[(plane.begin * output.bands + band) * output.frames], output.frames,
                  planes.data + (plane.begin * planes.rows + band + 1) * planes.columns + 1);
    }
  });
  float* taps = at_least(taps_, tap_count * output.padded_channels());
  for (Index i = 0; i < std::ssize(weights); ++i) {
    taps[i % tap_count * output.padded_channels() + i / tap_count] = weights[i];
  }
  workers.run(output.tiles(), group_size, [&](Range group, Scratch& scratch) {
    HWY_DYNAMIC_DISPATCH(input_forward_group)(planes, taps, output, group, scratch);
  });
  return workers.take_sums(output);
}

void InputConvolution::backward(const MapGradient& gradient, std::span<float> weight_gradients,
                                Workers& workers) {
  const FeatureMap& map = gradient.activation.map;
  const Planes planes = planes_under(map, planes_);
  const Index size = tap_count * map.padded_channels();
  for (Scratch& scratch : workers.scratch()) at_least(scratch.weight_gradients, size);
  workers.run(map.tiles(), group_size, [&](Range group, Scratch& scratch) {
    float* taps = scratch.weight_gradients.data();
    HWY_DYNAMIC_DISPATCH(input_backward_group)(planes, gradient, group, taps);
  });

  std::ranges::fill(weight_gradients, 0.0F);
  for (Scratch& scratch : workers.scratch()) {
    float* taps = scratch.weight_gradients.data();
    for (Index i = 0; i < std::ssize(weight_gradients); ++i) {
      weight_gradients[i] += taps[i % tap_count * map.padded_channels() + i / tap_count];
    }
    std::fill_n(taps, size, 0.0F);
  }
}

}  // namespace decant::nn
#endif
