#pragma once

#include "decant/subspace/cobec.hpp"

namespace decant {

/// The blocks whose factors ended on this rank, each cut to its leading directions.
struct CutBlocks {
  /// Side by side. Only the sum of their outer products matters, so when they grow many they are
  /// replaced by at most d that have the same sum, which bounds memory and a round's work.
  Matrix directions;
  /// How many of them have each block rank, from 0 to d.
  std::vector<Index> rank_counts;

  explicit CutBlocks(Index dimension) : directions(dimension, 0), rank_counts(dimension + 1) {}
  void add(const Eigen::Ref<const Matrix>& block_directions);
};

/// Throws if there are too few blocks for anything to be common.
void check_block_count(Index blocks);

/// The common basis of the blocks of all ranks. Each round allreduces d x k numbers or a few more.
/// The root alone factors them, so ranks on different processors cannot drift apart.
CommonBasis solve(Context& context, const CutBlocks& blocks, const CobecOptions& options);

/// Where the largest eigenvalue tends to lie if the blocks share `shared` directions and their
/// others are random.
double chance_eigenvalue(std::span<const Index> rank_counts, Index shared);

}  // namespace decant
