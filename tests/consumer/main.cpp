// Even and odd ranks each hide another direction in their blocks, and find it on a communicator of
// their own.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <decant/subspace/cobec.hpp>
#include <mpi.h>

int main() {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int group = rank % 2;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, group, rank, &comm);

  // Each of three blocks varies along its group's axis, and more along an axis of its own.
  std::srand(rank + 1);
  decant::RowMatrix rows = 0.01F * decant::RowMatrix::Random(300, 16);
  std::vector<std::int32_t> blocks;
  for (int row = 0; row < rows.rows(); ++row) {
    blocks.push_back(row % 3);
    rows(row, group) *= 100;
    rows(row, 2 + blocks.back()) *= 500;
  }

  const decant::CommonBasis common =
      decant::cobec(decant::Communicator(comm), rows, blocks, {.k = 1, .block_rank = 2});
  std::printf("rank %d: %.3f %.3f\n", rank, common.basis(0, 0), common.basis(1, 0));

  MPI_Comm_free(&comm);
  MPI_Finalize();
}
