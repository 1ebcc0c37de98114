#include "decant/store/store_writer.hpp"

#include <algorithm>

#include <fcntl.h>
#include <xxhash.h>

namespace decant {

StoreWriter::StoreWriter(Context& context, Output& output, const Shape& shape,
                         const std::vector<Step>& steps, const std::vector<Column>& labels)
    : StoreWriter(context, output, shape, steps, [&](const hdf5::File& file) {
        for (const Column& label : labels) {
          file.write(hdf5::member("labels", label.name), label.cells);
        }
      }) {}

StoreWriter::StoreWriter(Context& context, Output& output, const Store& source,
                         const std::vector<Step>& steps)
    : StoreWriter(context, output, source.shape(), steps, [&](const hdf5::File& file) {
        // HDF5 1.10 crashes if the disk fills while it copies strings, so claim the room first.
        const auto most = static_cast<Index>(file_size(source.path()));
        Descriptor(output.partial(), O_WRONLY).reserve({0, most});
        if (source.file().has("labels")) file.copy(source.file(), "labels");
      }) {}

StoreWriter::StoreWriter(Context& context, Output& output, const Shape& shape,
                         const std::vector<Step>& steps,
                         const std::function<void(const hdf5::File&)>& write_labels)
    : comm_(context.comm), output_(output), shape_(shape), loop_(context, "rows") {
  if (!take_up_partial(context.console)) {
    comm_.on_root([&] {
      hdf5::File file = output.create(steps);
      write_labels(file);
      offset_ = file.allocate("features", shape).raw_float_offset().value();
      file.close();
      const Range rows = bytes_of({0, shape[0]});
      const Descriptor made(output.partial(), O_RDWR);
      made.reserve(rows);
      made.read(0, superblock_);
      unsaved_ = {{std::ssize(superblock_), rows.begin},
                  {rows.end, static_cast<Index>(file_size(output.partial()))}};
    });
  }
  offset_ = comm_.from_root(offset_);
  comm_.broadcast(superblock_);
  if (comm_.is_root()) rows_written_ = shape[0] - loop_.left_in({0, shape[0]});
  comm_.agree([&] { raw_.emplace(output.partial(), O_RDWR); });
  file_ = hdf5::File::open_on_ranks(comm_, output.partial());
  features_ = file_->dataset("features");
}

bool StoreWriter::take_up_partial(const Console& console) {
  loop_.inherit([&](State& state) {
    std::vector<Stretch> stretches;
    state.carry(offset_, superblock_, stretches);
    saved_.insert(saved_.end(), stretches.begin(), stretches.end());
  });
  if (comm_.sum(std::ssize(saved_)) == 0) return false;
  bool is_intact = false;
  comm_.agree([&] {
    raw_.emplace(output_.partial(), O_RDWR);
    const auto size = static_cast<Index>(file_size(output_.partial()));
    is_intact = size >= bytes_of({0, shape_[0]}).end &&
                std::ranges::all_of(saved_, [&](const Stretch& stretch) {
                  return stretch.bytes.end <= size && checksum(stretch.bytes) == stretch.checksum;
                });
  });
  if (comm_.max(is_intact ? 0 : 1) == 0) {
    comm_.on_root([&] { raw_->write(0, superblock_); });
    return true;
  }
  console.say("{} has changed since the checkpoint, so it is begun again.",
              output_.partial().string());
  saved_.clear();
  loop_.start_over();
  return false;
}

Range StoreWriter::bytes_of(Range rows) const {
  const Index row_bytes = element_count(std::span(shape_).subspan(1)) * Index{sizeof(float)};
  return {offset_ + rows.begin * row_bytes, offset_ + rows.end * row_bytes};
}

std::uint64_t StoreWriter::checksum(Range bytes) const {
  std::uint64_t hash = 0;
  std::vector<std::byte> buffer;
  for (const Range piece : chunks(bytes, Index{1} << 20)) {
    buffer.resize(piece.size());
    raw_->read(piece.begin, buffer);
    hash = XXH3_64bits_withSeed(buffer.data(), buffer.size(), hash);
  }
  return hash;
}

Range StoreWriter::even_share() const {
  const std::vector<Range> gaps = loop_.gaps_in({0, shape_[0]});
  const auto row_of = [&](Index missing) {
    for (const Range gap : gaps) {
      if (missing < gap.size()) return gap.begin + missing;
      missing -= gap.size();
    }
    return shape_[0];
  };
  const Range mine = comm_.share(loop_.left_in({0, shape_[0]}));
  return {row_of(mine.begin), row_of(mine.end)};
}

void StoreWriter::fill(Range mine, const std::function<Index(Range)>& write_some) {
  // Rows are read back for their checksums only here, so a short job never pays for them.
  loop_.sweep(mine, write_some, [&](State& state) {
    raw_->sync();
    for (const Range bytes : std::exchange(unsaved_, {}))
      saved_.push_back({bytes, checksum(bytes)});
    state.carry(offset_, superblock_, saved_);
  });
}

void StoreWriter::write(Range rows, std::span<const float> values) {
  const Index row_size = element_count(std::span(shape_).subspan(1));
  // MPI-IO goes wrong past 2 GiB a call.
  for (const Range part : chunks(rows, std::max<Index>(1, (Index{1} << 28) / row_size))) {
    features_->write(part, values.subspan((part.begin - rows.begin) * row_size));
    raw_->start_sync(bytes_of(part));
  }
  rows_written_ += rows.size();
  const Range bytes = bytes_of(rows);
  if (unsaved_.empty() || unsaved_.back().end != bytes.begin) unsaved_.push_back(bytes);
  unsaved_.back().end = bytes.end;
}

void StoreWriter::finish() {
  // Rows that were never written would read as zeros.
  if (const Index written = comm_.sum(rows_written_); written != shape_[0]) {
    throw Error("{} of the {} rows of {} were written", written, shape_[0],
                output_.path().string());
  }
  features_.reset();
  comm_.agree([&] {
    file_->close();
    raw_->sync();
  });
  output_.commit();
}

}  // namespace decant
