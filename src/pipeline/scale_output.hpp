#pragma once

#include "decant/report/scaling.hpp"
#include "decant/store/output.hpp"

namespace decant {

/// The folder of a scaling study. It is finished exactly when `scaling.h5`, which records the
/// settings, is there. Making and committing one are collective.
class ScalingFolder {
 public:
  ScalingFolder(const Context& context, const Destination& destination, const Recipe& recipe);
  ScalingFolder(const ScalingFolder&) = delete;
  ScalingFolder& operator=(const ScalingFolder&) = delete;
  ~ScalingFolder();

  bool is_up_to_date() const { return record_.is_up_to_date(); }
  /// For the files that are timed. It goes away at the end.
  std::filesystem::path scratch() const { return path_ / "scaling.partial"; }
  /// Only the root's `study` is used.
  void commit(const ScalingStudy& study);

 private:
  const Context& context_;
  std::filesystem::path path_;
  Settings settings_;
  Output record_;
};

/// Collective. Library versions, and where each rank ran.
Grid describe_environment(const Communicator& comm);

}  // namespace decant
