#pragma once

#include <string>
#include <vector>

#include "decant/store/store_writer.hpp"

#include "support/support.hpp"

namespace decant::test {

/// Collective. Writes a store in `folder` from values that every rank holds, and returns its path.
inline std::filesystem::path make_store(const std::filesystem::path& folder, const Shape& shape,
                                        const std::vector<float>& values,
                                        const std::vector<Column>& labels,
                                        const std::vector<Step>& steps = {}) {
  Output output({world()}, {folder / "store.h5", Overwrite::always}, {"store", {}, {}});
  Context context{world()};
  StoreWriter writer(context, output, shape, steps, labels);
  const Range mine = world().share(shape[0]);
  writer.write(mine, std::span(values).subspan(mine.begin * (values.size() / shape[0])));
  writer.finish();
  return output.path();
}

}  // namespace decant::test
