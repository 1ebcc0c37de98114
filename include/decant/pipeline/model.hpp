#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "decant/learn/classifier.hpp"
#include "decant/pipeline/projector.hpp"

namespace decant {

/// The steps of a record that change the features, and so must be repeated on new clips.
struct Chain {
  /// None if the features did not come from decant's own reading of audio.
  std::optional<Step> front_end{};
  std::vector<Step> projections{};
};

Chain chain_of(const std::vector<Step>& steps);

struct Model {
  Chain chain;
  std::unique_ptr<Classifier> classifier;
};

/// `path` is a model file or a folder of results.
Model read_model(const std::filesystem::path& path);

}  // namespace decant
