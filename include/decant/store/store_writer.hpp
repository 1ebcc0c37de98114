#pragma once

#include <optional>
#include <span>
#include <vector>

#include "decant/store/output.hpp"
#include "decant/store/store.hpp"

namespace decant {

/// Makes a store. The root writes the labels and claims the disk space; then each rank writes its
/// own rows, in any order, through parallel HDF5. All but `write` is collective. A failure between
/// the two must be agreed on, because closing the file is collective too.
///
///     StoreWriter writer(comm, output, shape, steps, columns);
///     comm.agree([&] { writer.write(mine, values); });
///     writer.finish();
class StoreWriter {
 public:
  /// Only the root's `labels` are used.
  StoreWriter(const Communicator& comm, Output& output, const Shape& shape,
              const std::vector<Step>& steps, const std::vector<Column>& labels);
  /// With the shape and labels of `source`.
  StoreWriter(const Communicator& comm, Output& output, const Store& source,
              const std::vector<Step>& steps);

  /// Writes the start of `values`. Threads may call it only if there is a single rank, and then one
  /// at a time.
  void write(Range rows, std::span<const float> values);
  /// Checks that every row was written, and commits the output.
  void finish();

 private:
  StoreWriter(const Communicator& comm, Output& output, const Shape& shape,
              const std::vector<Step>& steps,
              const std::function<void(const hdf5::File&)>& write_labels);
  Range bytes_of(Range rows) const;

  Communicator comm_;
  Output& output_;
  Shape shape_;
  Index offset_ = 0;
  Index rows_written_ = 0;
  std::optional<Descriptor> raw_;
  std::optional<hdf5::File> file_;
  std::optional<hdf5::Dataset> features_;
};

}  // namespace decant
