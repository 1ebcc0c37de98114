#include "subspace/decompositions.hpp"

#include <vector>

#include "decant/parallel/error.hpp"

#include "subspace/kernels.hpp"
#include "subspace/lapack.hpp"

namespace decant {
namespace {

constexpr int by_columns = LAPACK_COL_MAJOR;

void check_lapack(const char* routine, lapack_int status) {
  if (status != 0) throw Error("LAPACK's {} failed with status {}", routine, status);
}

/// Multiplies by the product of the reflectors below the diagonal of `reflectors`.
void apply_reflectors(const Eigen::Ref<const Matrix>& reflectors, const Vector& scales,
                      char transpose, Eigen::Ref<Matrix> columns) {
  if (reflectors.size() == 0 || columns.size() == 0) return;
  constexpr Index panel = 64;  // LAPACK's largest.
  Vector work((columns.cols() + panel + 1) * panel);
  check_lapack("dormqr",
               LAPACKE_dormqr_work(by_columns, 'L', transpose, columns.rows(), columns.cols(),
                                   reflectors.cols(), reflectors.data(), reflectors.outerStride(),
                                   scales.data(), columns.data(), columns.outerStride(),
                                   work.data(), work.size()));
}

}  // namespace

SymmetricEigen::SymmetricEigen(Matrix matrix)
    : reflectors_(std::move(matrix)),
      scales_(reflectors_.rows()),
      diagonal_(reflectors_.rows()),
      subdiagonal_(Vector::Zero(reflectors_.rows())) {
  const Index size = diagonal_.size();
  tridiagonalize(size, reflectors_.data(), diagonal_.data(), subdiagonal_.data(), scales_.data());
  values_ = diagonal_;
  Vector scratch = subdiagonal_;
  check_lapack("dsterf", LAPACKE_dsterf(size, values_.data(), scratch.data()));
  values_.reverseInPlace();
}

Matrix SymmetricEigen::tridiagonal_vectors(Index count) const {
  const Index size = diagonal_.size();
  // Inverse iteration is the faster way to a few vectors. It expects a matrix of norm near 1.
  const double norm = values_.cwiseAbs().maxCoeff();
  if (count <= size / 4 && norm > 0) {
    const Vector diagonal = diagonal_ / norm;
    const Vector subdiagonal = subdiagonal_ / norm;
    Vector wanted = Vector::Zero(size);
    wanted.head(count) = values_.head(count).reverse() / norm;
    const std::vector<lapack_int> part(size, 1);
    const std::vector<lapack_int> part_end(size, size);
    std::vector<lapack_int> failures(count);
    Matrix vectors(size, count);
    if (LAPACKE_dstein(by_columns, size, diagonal.data(), subdiagonal.data(), count, wanted.data(),
                       part.data(), part_end.data(), vectors.data(), size, failures.data()) == 0) {
      return vectors.rowwise().reverse();
    }
  }
  Vector diagonal = diagonal_;
  Vector subdiagonal = subdiagonal_;
  Matrix vectors(size, size);
  check_lapack("dstedc", LAPACKE_dstedc(by_columns, 'I', size, diagonal.data(), subdiagonal.data(),
                                        vectors.data(), size));
  return vectors.rightCols(count).rowwise().reverse();
}

Matrix SymmetricEigen::vectors(Index count) const {
  const Index below = diagonal_.size() - 1;
  Matrix vectors = tridiagonal_vectors(count);
  apply_reflectors(reflectors_.bottomLeftCorner(below, below), scales_, 'N',
                   vectors.bottomRows(below));
  return vectors;
}

Svd svd(Matrix matrix) {
  const Index rank = std::min(matrix.rows(), matrix.cols());
  Svd result{Matrix(matrix.rows(), rank), Vector(rank), Matrix(rank, matrix.cols())};
  check_lapack("dgesdd",
               LAPACKE_dgesdd(by_columns, 'S', matrix.rows(), matrix.cols(), matrix.data(),
                              matrix.rows(), result.values.data(), result.left.data(),
                              matrix.rows(), result.right.data(), rank));
  result.right.transposeInPlace();
  return result;
}

void update_qr(Matrix& triangle, Matrix rows, Index triangular_rows) {
  const Index size = triangle.rows();
  const Index panel = std::min<Index>(32, size);
  Matrix reflector_blocks(panel, size);
  Matrix work(panel, size);
  check_lapack("dtpqrt", LAPACKE_dtpqrt_work(by_columns, rows.rows(), size, triangular_rows, panel,
                                             triangle.data(), size, rows.data(), rows.rows(),
                                             reflector_blocks.data(), panel, work.data()));
}

Matrix fewer_columns(const Eigen::Ref<const Matrix>& columns) {
  const Index size = columns.rows();
  Matrix lower = Matrix::Zero(size, size);
  lower.selfadjointView<Eigen::Lower>().rankUpdate(columns);
  std::vector<lapack_int> pivots(size);
  lapack_int rank = 0;
  // A positive status only says that the rank is not full.
  check_lapack("dpstrf", std::min(0, LAPACKE_dpstrf(by_columns, 'L', size, lower.data(), size,
                                                    pivots.data(), &rank, -1)));
  Matrix factor(size, rank);
  for (Index row = 0; row < size; ++row) factor.row(pivots[row] - 1) = lower.row(row).head(rank);
  return factor;
}

Matrix GrowingBasis::extend(Matrix columns) {
  const Index old_size = size();
  const Index room = columns.rows() - old_size;
  const Index gained = std::min(columns.cols(), room);
  apply_reflectors(reflectors_, scales_, 'T', columns);
  if (gained == 0) return columns;

  scales_.conservativeResize(old_size + gained);
  check_lapack("dgeqrf", LAPACKE_dgeqrf(by_columns, room, columns.cols(), &columns(old_size, 0),
                                        columns.rows(), &scales_[old_size]));
  reflectors_.conservativeResize(Eigen::NoChange, old_size + gained);
  reflectors_.rightCols(gained) = columns.leftCols(gained);
  columns.middleRows(old_size, gained).triangularView<Eigen::StrictlyLower>().setZero();
  return columns.topRows(size());
}

Matrix GrowingBasis::combine(const Matrix& coordinates) const {
  Matrix columns = Matrix::Zero(reflectors_.rows(), coordinates.cols());
  columns.topRows(coordinates.rows()) = coordinates;
  apply_reflectors(reflectors_, scales_, 'N', columns);
  return columns;
}

}  // namespace decant
