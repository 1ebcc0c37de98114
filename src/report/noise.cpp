#include "decant/report/noise.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <boost/math/distributions/students_t.hpp>

namespace decant {
namespace {

/// As in McNemar's test: were the methods alike, each gain would as likely have been a loss. That
/// holds of clips or only of whole clusters, so the larger variance is taken.
double sampling_variance(std::span<const TestClip> clips) {
  std::map<Code, double> class_sizes;
  for (const TestClip& clip : clips) ++class_sizes[clip.truth];
  std::map<Code, double> cluster_gains;
  double of_clips = 0;
  for (const TestClip& clip : clips) {
    const double points =
        100 * clip.gain / (class_sizes[clip.truth] * static_cast<double>(class_sizes.size()));
    of_clips += points * points;
    cluster_gains[clip.cluster] += points;
  }
  double of_clusters = 0;
  for (const auto& [cluster, points] : cluster_gains) of_clusters += points * points;
  return std::max(of_clips, of_clusters);
}

}  // namespace

double noise_of(std::span<const TestClip> clips, std::span<const SeedSpread> methods) {
  double variance = sampling_variance(clips);
  double unsureness = 0;  // The denominator of Welch's degrees of freedom.
  for (const auto [deviation, seeds] : methods) {
    if (seeds < 2) continue;
    const double part = deviation * deviation / static_cast<double>(seeds);
    variance += part;
    unsureness += part * part / static_cast<double>(seeds - 1);
  }
  const boost::math::students_t luck(unsureness > 0 ? variance * variance / unsureness : INFINITY);
  // What never happened in n clips may yet happen in 3 of n.
  const double finest = 300 / std::max(3.0, static_cast<double>(clips.size()));
  return std::max(finest, quantile(luck, 0.975) * std::sqrt(variance));
}

}  // namespace decant
