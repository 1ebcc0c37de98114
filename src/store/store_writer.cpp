#include "decant/store/store_writer.hpp"

#include <fcntl.h>

namespace decant {

StoreWriter::StoreWriter(const Communicator& comm, Output& output, const Shape& shape,
                         const std::vector<Step>& steps, const std::vector<Column>& labels)
    : StoreWriter(comm, output, shape, steps, [&](const hdf5::File& file) {
        for (const Column& label : labels) {
          file.write(hdf5::member("labels", label.name), label.cells);
        }
      }) {}

StoreWriter::StoreWriter(const Communicator& comm, Output& output, const Store& source,
                         const std::vector<Step>& steps)
    : StoreWriter(comm, output, source.shape(), steps, [&](const hdf5::File& file) {
        if (source.file().has("labels")) file.copy(source.file(), "labels");
      }) {}

StoreWriter::StoreWriter(const Communicator& comm, Output& output, const Shape& shape,
                         const std::vector<Step>& steps,
                         const std::function<void(const hdf5::File&)>& write_labels)
    : comm_(comm), output_(output), shape_(shape) {
  comm.on_root([&] {
    hdf5::File file = output.create(steps);
    write_labels(file);
    offset_ = file.allocate("features", shape).raw_float_offset().value();
    file.close();
  });
  offset_ = comm.from_root(offset_);
  comm.agree([&] {
    raw_.emplace(output.partial(), O_WRONLY);
    if (comm.is_root()) raw_->reserve(bytes_of({0, shape[0]}));
  });
  file_ = hdf5::File::open_on_ranks(comm, output.partial());
  features_ = file_->dataset("features");
}

Range StoreWriter::bytes_of(Range rows) const {
  const Index row_bytes = element_count(std::span(shape_).subspan(1)) * Index{sizeof(float)};
  return {offset_ + rows.begin * row_bytes, offset_ + rows.end * row_bytes};
}

void StoreWriter::write(Range rows, std::span<const float> values) {
  const Index row_size = element_count(std::span(shape_).subspan(1));
  // MPI-IO goes wrong past 2 GiB a call.
  for (const Range part : chunks(rows, std::max<Index>(1, (Index{1} << 28) / row_size))) {
    features_->write(part, values.subspan((part.begin - rows.begin) * row_size));
    raw_->start_sync(bytes_of(part));
  }
  rows_written_ += rows.size();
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
