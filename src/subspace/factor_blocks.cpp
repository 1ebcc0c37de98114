#include "subspace/factor_blocks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "decant/parallel/error.hpp"
#include "decant/parallel/threads.hpp"

#include "subspace/kernels.hpp"

namespace decant {
namespace {

/// Every rank holds a few numbers for each pair of a block and a domain.
constexpr Index max_cells = 10'000'000;
/// Enough rows at a time to give each of a hundred cells a good batch.
constexpr Index slab_bytes = Index{64} << 20;

Index group_count(const BlockRows& rows) {
  return std::ssize(rows.domain_names) + 1;
}

/// Where the cell that a row is first added to comes in a table of blocks by groups.
Index cell_key(const BlockRows& rows, Index row) {
  const Index group = rows.domain_names.empty() ? 0 : std::max(rows.domains[row] + 1, 0);
  return rows.blocks[row] * group_count(rows) + group;
}

void check_domains(const BlockRows& rows) {
  if (rows.domain_names.empty()) return;
  if (rows.domains.size() != rows.blocks.size()) {
    throw Error("there are {} rows but {} domains", rows.blocks.size(), rows.domains.size());
  }
  for (Index row = 0; row < std::ssize(rows.blocks); ++row) {
    if (rows.domains[row] >= std::ssize(rows.domain_names)) {
      throw Error("the domain of row {} has no name", rows.first_row + row);
    }
  }
}

/// Some rows, sorted by the factor that they belong to.
struct Slab {
  std::vector<Index> rows;
  std::vector<const float*> features;
  /// Where each factor's rows start, and at the end their number.
  std::vector<Index> starts;
};

Slab sort_slab(std::span<const Index> rows, std::span<const float* const> features,
               std::span<const Index> factor_of_row, Index factors) {
  Slab slab{std::vector<Index>(rows.size()), std::vector<const float*>(rows.size()),
            std::vector<Index>(factors + 1)};
  for (const Index factor : factor_of_row) ++slab.starts[factor + 1];
  std::partial_sum(slab.starts.begin(), slab.starts.end(), slab.starts.begin());
  std::vector<Index> next = slab.starts;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const Index place = next[factor_of_row[i]]++;
    slab.rows[place] = rows[i];
    slab.features[place] = features[i];
  }
  return slab;
}

void add_checked(const BlockRows& rows, const Slab& slab, Range part, BlockFactor& factor) {
  const Index batches = (part.size() + gram_batch - 1) / gram_batch;
  for (Index i = 0; i < batches; ++i) {
    const Range batch = share(part.size(), i, batches);
    const auto features = std::span(slab.features).subspan(part.begin + batch.begin, batch.size());
    if (factor.add(features)) continue;
    for (Index j = 0; j < batch.size(); ++j) {
      if (!Eigen::VectorXf::Map(features[j], rows.dimension).allFinite()) {
        throw Error("row {} has a feature that is NaN or infinite",
                    rows.first_row + slab.rows[part.begin + batch.begin + j]);
      }
    }
  }
}

/// The threads take equal runs of the sorted rows. One that starts within a cell makes a factor of
/// its own, and these are merged in order, so the result does not depend on timing.
void add_slab(const BlockRows& rows, const Slab& slab, Arithmetic arithmetic,
              std::vector<CellFactor>& wave) {
  const Index threads = thread_count();
  std::vector<std::optional<std::pair<Index, BlockFactor>>> spills(threads);
  parallel_for(threads, [&](Index thread, int) {
    const Range mine = share(std::ssize(slab.rows), thread, threads);
    for (Index i = 0; i < std::ssize(wave); ++i) {
      const Range part{std::max(mine.begin, slab.starts[i]),
                       std::min(mine.end, slab.starts[i + 1])};
      if (part.size() <= 0) continue;
      BlockFactor* factor = &wave[i].factor;
      if (part.begin > slab.starts[i]) {
        factor = &spills[thread]
                      .emplace(i, BlockFactor(rows.dimension, wave[i].cell.rows, arithmetic))
                      .second;
      }
      add_checked(rows, slab, part, *factor);
    }
  });
  for (auto& spill : spills) {
    if (spill) wave[spill->first].factor.merge(std::move(spill->second));
  }
}

/// Streams this rank's rows of the wave's cells into their factors.
void stream_rows(Context& context, const BlockRows& rows, Arithmetic arithmetic,
                 std::vector<CellFactor>& wave, Progress& progress) {
  std::vector<Index> factor_of_key;
  for (Index i = 0; i < std::ssize(wave); ++i) {
    const Index key = wave[i].cell.block * group_count(rows) + wave[i].cell.group;
    if (key >= std::ssize(factor_of_key)) factor_of_key.resize(key + 1, -1);
    factor_of_key[key] = i;
  }
  const Index slab_rows = std::min<Index>(slab_bytes / (4 * rows.dimension), 1 << 16);
  for (Index row = 0; row < std::ssize(rows.blocks);) {
    std::vector<Index> wanted;
    std::vector<Index> factor_of_row;
    for (; row < std::ssize(rows.blocks) && std::ssize(wanted) < slab_rows; ++row) {
      if (rows.blocks[row] < 0) continue;
      const Index key = cell_key(rows, row);
      if (key >= std::ssize(factor_of_key) || factor_of_key[key] < 0) continue;
      wanted.push_back(row);
      factor_of_row.push_back(factor_of_key[key]);
    }
    if (wanted.empty()) break;
    const auto features = context.timer.time("read", [&] { return rows.fetch(wanted); });
    const auto phase = context.timer.start("local QR");
    add_slab(rows, sort_slab(wanted, features, factor_of_row, std::ssize(wave)), arithmetic, wave);
    progress.advance(std::ssize(wanted));
  }
}

/// Adds each domain's factor to that of its whole block. A block whose cells go on into the next
/// wave is left in `unfinished`, where that wave finds it.
void add_up_domains(std::vector<CellFactor>& wave, std::optional<BlockFactor>& unfinished,
                    const std::function<BlockFactor(Index cell)>& new_whole) {
  std::vector<Range> blocks;
  for (Index i = 0; i < std::ssize(wave); ++i) {
    if (i == 0 || wave[i - 1].cell.group == 0) blocks.push_back({i, i});
    ++blocks.back().end;
  }
  std::optional<BlockFactor> begun = std::exchange(unfinished, std::nullopt);
  parallel_for(std::ssize(blocks), [&](Index block, int) {
    BlockFactor whole = block == 0 && begun ? std::move(*begun) : new_whole(blocks[block].begin);
    for (Index i = blocks[block].begin; i < blocks[block].end; ++i) whole.merge(wave[i].factor);
    CellFactor& last = wave[blocks[block].end - 1];
    if (last.cell.group == 0) {
      last.factor = std::move(whole);
    } else {
      unfinished = std::move(whole);
    }
  });
}

/// Merges each cell's factors over the ranks that hold it, and drops all but the complete ones.
/// All ranks walk the trees level by level and cell by cell, so no blocking send can deadlock.
void merge_over_ranks(const Communicator& comm, Index first_cell, std::vector<CellFactor>& wave) {
  // How far this rank is from the root, counting round the cell's ranks.
  const auto place = [&](Index i) {
    const Range ranks = wave[i].cell.ranks;
    if (!ranks.contains(comm.rank())) return Index{-1};
    return (comm.rank() - ranks.begin + first_cell + i) % ranks.size();
  };
  for (Index step = 1; step < comm.size(); step *= 2) {
    for (Index i = 0; i < std::ssize(wave); ++i) {
      const Range ranks = wave[i].cell.ranks;
      const auto neighbour = [&](Index offset) {
        return static_cast<int>(ranks.begin +
                                (comm.rank() - ranks.begin + offset + ranks.size()) % ranks.size());
      };
      if (place(i) % (2 * step) == step) {
        wave[i].factor.send(comm, neighbour(-step));
      } else if (place(i) % (2 * step) == 0 && place(i) + step < ranks.size()) {
        wave[i].factor.receive(comm, neighbour(step));
      }
    }
  }
  std::vector<CellFactor> complete;
  for (Index i = 0; i < std::ssize(wave); ++i) {
    if (place(i) == 0) complete.push_back(std::move(wave[i]));
  }
  wave = std::move(complete);
}

}  // namespace

std::vector<Cell> find_cells(const Communicator& comm, const BlockRows& rows) {
  comm.agree([&] { check_domains(rows); });
  const Index blocks =
      1 + comm.max<Index>(rows.blocks.empty() ? -1 : std::ranges::max(rows.blocks));
  const Index groups = group_count(rows);
  if (blocks * groups > max_cells) {
    throw Error("{} blocks for each of {} bases are more than the limit of {} in all", blocks,
                groups, max_cells);
  }
  std::vector<Index> counts(std::max<Index>(blocks, 0) * groups);
  for (Index row = 0; row < std::ssize(rows.blocks); ++row) {
    if (rows.blocks[row] < 0) continue;
    const Index whole = rows.blocks[row] * groups;
    ++counts[whole];
    if (const Index key = cell_key(rows, row); key != whole) ++counts[key];
  }
  // The first holder is counted from the end, so that one maximum finds both.
  std::vector<Index> holders(2 * counts.size());
  for (Index key = 0; key < std::ssize(counts); ++key) {
    if (counts[key] == 0) continue;
    holders[2 * key] = comm.size() - comm.rank();
    holders[2 * key + 1] = comm.rank() + 1;
  }
  comm.sum(counts);
  comm.max(holders);

  // Neighbouring blocks of a sorted store lie on one rank. Striding gives all ranks work in a wave.
  const auto stride = static_cast<Index>(std::sqrt(std::max<Index>(blocks, 0)));
  std::vector<Cell> cells;
  for (Index offset = 0; offset < stride; ++offset) {
    for (Index block = offset; block < blocks; block += stride) {
      for (Index group = groups - 1; group >= 0; --group) {
        const Index key = block * groups + group;
        if (counts[key] == 0) continue;
        cells.push_back(
            {block, group, counts[key], {comm.size() - holders[2 * key], holders[2 * key + 1]}});
      }
    }
  }
  return cells;
}

void factor_blocks(Context& context, const BlockRows& rows, const std::vector<Cell>& cells,
                   Arithmetic arithmetic, const std::function<void(std::vector<CellFactor>&)>& use,
                   Index memory) {
  const auto agree = [&](const std::function<void()>& work) {
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
    const auto phase = context.timer.start("wait");
    context.comm.agree([&] {
      if (failure) std::rethrow_exception(failure);
    });
  };
  Progress progress(context.console, "factoring blocks",
                    std::ranges::count_if(rows.blocks, [](auto block) { return block >= 0; }));
  std::optional<BlockFactor> unfinished;
  for (Index next = 0; next < std::ssize(cells);) {
    const Index first = next;
    std::vector<CellFactor> wave;
    for (Index bytes = 0; next < std::ssize(cells) && bytes < memory; ++next) {
      wave.push_back({cells[next], BlockFactor(rows.dimension, cells[next].rows, arithmetic)});
      bytes += BlockFactor::bytes(rows.dimension, cells[next].rows);
    }
    agree([&] {
      stream_rows(context, rows, arithmetic, wave, progress);
      if (rows.domain_names.empty()) return;
      const auto phase = context.timer.start("local QR");
      add_up_domains(wave, unfinished, [&](Index cell) {
        while (cells[first + cell].group != 0) ++cell;
        return BlockFactor(rows.dimension, cells[first + cell].rows, arithmetic);
      });
    });
    context.timer.time("merge", [&] { merge_over_ranks(context.comm, first, wave); });
    agree([&] { context.timer.time("block directions", [&] { use(wave); }); });
  }
}

}  // namespace decant
