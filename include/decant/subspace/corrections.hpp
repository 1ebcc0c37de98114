#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "decant/subspace/matrix.hpp"

// Linear ways, other than COBEC, to take a domain out of embeddings. Groups, classes and domains
// are codes from 0, one a row, and a negative one is not known. Nothing here is collective.

namespace decant {

using RowsRef = Eigen::Ref<const RowMatrix>;
using CodeSpan = std::span<const std::int32_t>;

/// The linear map that takes (x * filters) * patternsᵀ from a row x. Both have d rows.
struct Correction {
  Eigen::MatrixXf filters{};
  Eigen::MatrixXf patterns{};

  void apply(Eigen::Ref<RowMatrix> rows) const;
};

/// Removes the span of `directions`, which need be neither orthogonal nor independent.
Correction projection_off(const Eigen::MatrixXf& directions);

/// Each column's mean and standard deviation.
struct ColumnMoments {
  Eigen::RowVectorXd mean{};
  Eigen::RowVectorXd deviation{};
};
ColumnMoments column_moments(const RowsRef& rows);

/// The mean of the rows that share a class and a domain.
struct CellMeans {
  Matrix means{};                       ///< d x cells
  std::vector<std::int32_t> classes{};  ///< Of each cell.
  std::vector<Index> cells{};           ///< Of each row, or -1.
};
CellMeans cell_means(const RowsRef& rows, CodeSpan classes, CodeSpan domains);

/// A row for each domain of each class that has several: how far its mean lies from the mean over
/// that class's domains. Comparing within a class keeps class differences out.
RowMatrix domain_offsets(const RowsRef& rows, CodeSpan classes, CodeSpan domains);

/// Nuisance attribute projection: removes the `k` directions that hold most of `differences`, or
/// all that they span if those are fewer.
Correction nuisance_projection(const RowsRef& differences, Index k);

/// A soft nuisance projection. With columns in units of `deviations`, it scales each principal
/// direction of `differences` by 1 / sqrt(1 + strength * its variance / the mean variance).
Correction nuisance_shrinkage(const RowsRef& differences, const Eigen::RowVectorXd& deviations,
                              double strength);

/// Least-squares concept erasure (Belrose et al., 2023): the least change after which all values of
/// each label have the same mean, so that no linear function of the rows tells them apart. The
/// constant term is left out.
Correction leace(const RowsRef& rows, const std::vector<CodeSpan>& labels);

}  // namespace decant
