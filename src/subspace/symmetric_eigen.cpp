#include <cfloat>

#include "subspace/decompositions.hpp"
#include "subspace/kernels.hpp"
#include "subspace/lapack.hpp"

namespace decant {
namespace {

/// An eigenvector for each of `values`, which must be accurate and well apart, from twisted
/// factorisations: T - x is eliminated from both ends, towards the row where the two pivots cancel
/// best. The arrays have a row for each value, so that all are worked on at once.
Matrix twisted_vectors(const Vector& diagonal, const Vector& subdiagonal,
                       const Eigen::ArrayXd& values) {
  const Index size = diagonal.size();
  Eigen::ArrayXXd down(values.size(), size);
  Eigen::ArrayXXd up(values.size(), size);
  // Rounds away unless a pivot is zero.
  constexpr double nudge = 1e-100;
  down.col(0) = diagonal[0] - values + nudge;
  up.col(size - 1) = diagonal[size - 1] - values + nudge;
  for (Index i = 1, j = size - 2; i < size; ++i, --j) {
    down.col(i) =
        diagonal[i] - values - subdiagonal[i - 1] * subdiagonal[i - 1] / down.col(i - 1) + nudge;
    up.col(j) = diagonal[j] - values - subdiagonal[j] * subdiagonal[j] / up.col(j + 1) + nudge;
  }

  Matrix vectors = Matrix::Zero(size, values.size());
  for (Index v = 0; v < values.size(); ++v) {
    Index twist = 0;
    (down.row(v) + up.row(v) - diagonal.transpose().array() + values[v]).abs().minCoeff(&twist);
    auto vector = vectors.col(v);
    // Entries that die away stay zero rather than turn denormal, which would slow all later work.
    const auto flushed = [](double entry) { return std::abs(entry) < 1e-130 ? 0 : entry; };
    vector[twist] = 1;
    for (Index i = twist - 1; i >= 0; --i)
      vector[i] = flushed(-subdiagonal[i] / down(v, i) * vector[i + 1]);
    for (Index i = twist + 1; i < size; ++i)
      vector[i] = flushed(-subdiagonal[i - 1] / up(v, i) * vector[i - 1]);
    vector.normalize();
  }
  return vectors;
}

/// By LAPACK's divide and conquer, which is several times slower but copes with any cluster.
Matrix clustered_vectors(Vector diagonal, Vector subdiagonal, Index count) {
  const Index size = diagonal.size();
  Matrix vectors(size, size);
  check_lapack("dstedc", LAPACKE_dstedc(by_columns, 'I', size, diagonal.data(), subdiagonal.data(),
                                        vectors.data(), size));
  return vectors.rightCols(count).rowwise().reverse();
}

}  // namespace

SymmetricEigen::SymmetricEigen(Matrix matrix, Index most)
    : reflectors_(std::move(matrix)),
      scales_(reflectors_.rows()),
      diagonal_(reflectors_.rows()),
      subdiagonal_(Vector::Zero(reflectors_.rows())),
      values_(std::min(most, reflectors_.rows())) {
  const Index size = diagonal_.size();
  tridiagonalize(size, reflectors_.data(), diagonal_.data(), subdiagonal_.data(), scales_.data());
  norm_ =
      std::max(diagonal_.cwiseAbs().maxCoeff() + 2 * subdiagonal_.cwiseAbs().maxCoeff(), DBL_MIN);
  diagonal_ /= norm_;
  subdiagonal_ /= norm_;
  largest_eigenvalues(std::span(diagonal_.data(), size), std::span(subdiagonal_.data(), size),
                      std::span(values_.data(), values_.size()));
  values_ *= norm_;
}

Matrix SymmetricEigen::tridiagonal_vectors(Index count) const {
  const Vector values = values_.head(count) / norm_;
  const double gap = count == 1 ? 1 : (values.head(count - 1) - values.tail(count - 1)).minCoeff();
  if (gap < 1e-10) return clustered_vectors(diagonal_, subdiagonal_, count);

  Matrix vectors = twisted_vectors(diagonal_, subdiagonal_, values);
  // They are orthogonal to epsilon / gap, and a Newton-Schulz step squares that.
  if (gap < 1e-5) vectors = 1.5 * vectors - 0.5 * vectors * (vectors.transpose() * vectors);
  return vectors;
}

Matrix SymmetricEigen::vectors(Index count) const {
  const Index size = diagonal_.size();
  if (count == 0) return Matrix::Zero(size, 0);
  Matrix vectors = tridiagonal_vectors(count);
  if (size == 1) return vectors;
  constexpr Index panel = 64;  // LAPACK's largest.
  Vector work((count + panel + 1) * panel);
  check_lapack("dormtr",
               LAPACKE_dormtr_work(by_columns, 'L', 'L', 'N', size, count, reflectors_.data(), size,
                                   scales_.data(), vectors.data(), size, work.data(), work.size()));
  return vectors;
}

}  // namespace decant
