#pragma once

#include <vector>

#include "decant/subspace/cobec.hpp"

namespace decant::test {

/// Synthetic blocks that share some directions, have stronger ones of their own, and noise.
struct Recipe {
  Index dimension = 40;
  std::vector<Index> block_rows = {300, 300, 300, 300};
  Index common = 3;
  Index own = 5;
  double own_strength = 3;
  double noise = 0.1;
  double mean = 0;
  bool shuffled = true;
  std::uint64_t seed = 1;
};

struct Planted {
  RowMatrix rows;
  std::vector<std::int32_t> blocks;
  Matrix common;
};

Planted plant(const Recipe& recipe);

Matrix gaussian(Index rows, Index columns, std::uint64_t seed);

/// COBEC as defined, in float64: the left singular vectors of all blocks' directions.
struct Exact {
  Matrix vectors;
  Vector eigenvalues;
};
Exact exact_cobec(const RowMatrix& rows, std::span<const std::int32_t> blocks, Index block_rank,
                  bool center);

/// The sine of the largest principal angle between two orthonormal bases.
double sine(const Matrix& one, const Matrix& other);

}  // namespace decant::test
