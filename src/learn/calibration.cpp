#include "decant/learn/calibration.hpp"

#include <cmath>

#include "decant/learn/augmentation.hpp"

namespace decant {
namespace {

/// A few clips tell as much about their scenes as about their device, so the training statistics
/// count as this many more.
constexpr double prior_clips = 5;

BandStatistics shrunk(BandStatistics measured, double clips, const BandStatistics& prior) {
  const double trust = clips / (clips + prior_clips);
  for (Index band = 0; band < std::ssize(prior.mean); ++band) {
    measured.mean[band] = std::lerp(prior.mean[band], measured.mean[band], trust);
    measured.deviation[band] = std::lerp(prior.deviation[band], measured.deviation[band], trust);
  }
  return measured;
}

}  // namespace

Calibration::Calibration(Context& context, BandStatistics training, const RowSource& source,
                         std::span<const Index> rows, const Label& devices)
    : training_(std::move(training)) {
  const auto phase = context.timer.start("calibrate");
  std::map<std::string, std::vector<Index>> rows_by_device;
  for (const Index row : rows) rows_by_device[std::string(devices.text(row))].push_back(row);
  for (const auto& [device, own_rows] : rows_by_device) {
    BandMoments moments(std::ssize(training_.mean));
    for_each_row(context, source, own_rows,
                 [&](Index /*row*/, std::span<float> clip) { moments.add(clip); });
    moments.merge_ranks(context.comm);
    by_device_[device] =
        shrunk(moments.statistics(), static_cast<double>(own_rows.size()), training_);
  }
}

void Calibration::apply(std::span<float> clip, std::string_view device) const {
  auto measured = by_device_.find(device);
  if (measured == by_device_.end()) {
    // A nameless device, on either side, is the one device that the other side has.
    measured = device.empty() && by_device_.size() == 1 ? by_device_.begin() : by_device_.find("");
  }
  if (measured == by_device_.end()) return;
  measured->second.standardise(clip);
  Spectra spectra = spectra_of(clip, std::ssize(training_.mean));
  for (Index band = 0; band < spectra.rows(); ++band) {
    spectra.row(band) = spectra.row(band) * static_cast<float>(training_.deviation[band]) +
                        static_cast<float>(training_.mean[band]);
  }
}

}  // namespace decant
