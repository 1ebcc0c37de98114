#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string_view>

#include "decant/store/descriptor.hpp"

namespace decant {

/// A file that takes its name only once it is whole and on disk. Until then it is `NAME.partial`,
/// which is locked against other jobs and goes away if the work is given up. The lock dies with its
/// process, so a killed job does not block the next.
class PendingFile {
 public:
  /// Makes missing folders.
  explicit PendingFile(std::filesystem::path target);
  /// Waits so long for another job to let go, and keeps what it left in the file until `clear`.
  PendingFile(std::filesystem::path target, std::chrono::milliseconds patience);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const std::filesystem::path& partial() const { return partial_; }
  void append(std::string_view text) const { lock_->append(text); }
  void clear();
  /// Whether the partial file outlives this object.
  void keep(bool keeps) { keeps_ = keeps; }
  void commit();

  static std::filesystem::path partial_of(std::filesystem::path target) {
    return target += ".partial";
  }

 private:
  void lock(std::chrono::milliseconds patience);

  std::filesystem::path target_;
  std::filesystem::path partial_;
  std::optional<Descriptor> lock_;
  bool keeps_ = false;
};

/// Replaces `path` with `text`, wholly or not at all.
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace decant
