#include "decant/subspace/projection.hpp"

namespace decant {

Eigen::VectorXf Projection::mean_spectrum(std::span<const float> clip) const {
  const Index bands = band_mean.size();
  const Eigen::Map<const RowMatrix> frames(clip.data(), bands, std::ssize(clip) / bands);
  return (frames.rowwise().mean() - band_mean).cwiseQuotient(band_deviation);
}

void Projection::keep(Part part, std::span<float> features) const {
  const Index size = std::ssize(features);
  if (band_mean.size() == 0) {
    Eigen::Map<Eigen::VectorXf> row(features.data(), size);
    const Eigen::VectorXf weights = basis.transpose() * row;
    if (part == Part::specific) {
      row.noalias() -= basis * weights;
    } else {
      row.noalias() = basis * weights;
    }
    return;
  }
  const Eigen::VectorXf common =
      band_deviation.cwiseProduct(basis * (basis.transpose() * mean_spectrum(features)));
  Eigen::Map<RowMatrix> frames(features.data(), common.size(), size / common.size());
  if (part == Part::specific) {
    frames.colwise() -= common;
  } else {
    frames.colwise() = common;
  }
}

}  // namespace decant
