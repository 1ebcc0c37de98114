#include "decant/store/descriptor.hpp"

#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "decant/parallel/error.hpp"

namespace decant {

Descriptor::Descriptor(std::filesystem::path path, int flags)
    : path_(std::move(path)), number_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (number_ < 0) fail((flags & O_ACCMODE) == O_RDONLY ? "read" : "write");
}

Descriptor::~Descriptor() {
  close(number_);
}

void Descriptor::fail(std::string_view action) const {
  throw Error("cannot {} {}: {}", action, path_.string(), std::strerror(errno));
}

void Descriptor::read(Index offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const Index count = pread(number_, bytes.data(), bytes.size(), offset);
    if (count == 0) throw Error("{} is cut short at byte {}", path_.string(), offset);
    if (count < 0) fail("read");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void Descriptor::append(std::string_view text) const {
  while (!text.empty()) {
    const Index count = ::write(number_, text.data(), text.size());
    if (count < 0) fail("write");
    text.remove_prefix(count);
  }
}

void Descriptor::write(Index offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const Index count = pwrite(number_, bytes.data(), bytes.size(), offset);
    if (count < 0) fail("write");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void Descriptor::reserve(Range bytes) const {
  // Not posix_fallocate, which writes every block where the file system cannot reserve them.
  if (fallocate(number_, 0, bytes.begin, bytes.size()) != 0 && errno != EOPNOTSUPP) fail("write");
}

void Descriptor::start_sync(Range bytes) const {
  sync_file_range(number_, bytes.begin, bytes.size(), SYNC_FILE_RANGE_WRITE);
}

void Descriptor::sync() const {
  if (fsync(number_) != 0 && errno != EINVAL) fail("write");
}

bool Descriptor::try_lock() const {
  if (flock(number_, LOCK_EX | LOCK_NB) != 0) return errno != EWOULDBLOCK;
  // The last holder may have renamed the file between our opening and locking it.
  struct stat held {};
  struct stat named {};
  return fstat(number_, &held) == 0 && stat(path_.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

}  // namespace decant
