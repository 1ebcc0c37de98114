#include "decant/store/pending_file.hpp"

#include <fcntl.h>

#include "decant/parallel/error.hpp"

namespace decant {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

/// `target`, once there is a place for it.
fs::path prepared(fs::path target) {
  if (fs::is_directory(target) || !target.has_filename()) {
    throw Error("{} is a folder, and the output is a file", target.string());
  }
  // Renaming over /dev/null or a pipe would replace it.
  if (fs::is_other(target)) throw Error("{} is not a regular file", target.string());
  std::error_code error;
  fs::create_directories(folder_of(target), error);
  if (error)
    throw Error("cannot make the folder {}: {}", folder_of(target).string(), error.message());
  return target;
}

}  // namespace

PendingFile::PendingFile(fs::path target)
    : target_(prepared(std::move(target))),
      partial_(partial_of(target_)),
      lock_(partial_, O_RDWR | O_CREAT) {
  if (!lock_.try_lock()) throw Error("another job is writing {}", target_.string());
  lock_.clear();
}

PendingFile::~PendingFile() {
  std::error_code ignored;
  if (!committed_) fs::remove(partial_, ignored);
}

void PendingFile::commit() {
  lock_.sync();
  fs::rename(partial_, target_);
  committed_ = true;
  Descriptor(folder_of(target_), O_RDONLY).sync();
}

void write_text_file(const fs::path& path, std::string_view text) {
  PendingFile file(path);
  file.append(text);
  file.commit();
}

}  // namespace decant
