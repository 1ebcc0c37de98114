#pragma once

#include <filesystem>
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
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const std::filesystem::path& partial() const { return partial_; }
  void append(std::string_view text) const { lock_.append(text); }
  void commit();

  static std::filesystem::path partial_of(std::filesystem::path target) {
    return target += ".partial";
  }

 private:
  std::filesystem::path target_;
  std::filesystem::path partial_;
  Descriptor lock_;
  bool committed_ = false;
};

/// Replaces `path` with `text`, wholly or not at all.
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace decant
