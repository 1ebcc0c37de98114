#include "decant/learn/device_simulation.hpp"

#include <numbers>

namespace decant {

void simulate_device(Spectra clip, Random random) {
  const Eigen::ArrayXf place = Eigen::ArrayXf::LinSpaced(clip.rows(), 0, std::numbers::pi_v<float>);
  const double strength = random.uniform(0, 12);
  Eigen::ArrayXf gains =
      Eigen::ArrayXf::Constant(clip.rows(), static_cast<float>(random.uniform(-6, 6)));
  for (int ripple = 1; ripple <= 16; ++ripple) {
    const auto height = static_cast<float>(strength * random.normal() / ripple);
    const auto phase = static_cast<float>(random.uniform(0, 2 * std::numbers::pi));
    gains += height * (static_cast<float>(ripple) * place + phase).cos();
  }
  clip.colwise() += gains;
}

}  // namespace decant
