#include "decant/report/versions.hpp"

#include <array>

#include <Eigen/Core>
#include <H5public.h>
#include <fmt/core.h>
#include <mpi.h>
#include <oneapi/dnnl/dnnl.h>

// OpenBLAS's header declares the BLAS differently from Eigen's.
extern "C" char* openblas_get_config();

namespace decant {

Grid library_versions() {
  const auto dotted = [](auto major, auto minor, auto patch) {
    return fmt::format("{}.{}.{}", major, minor, patch);
  };
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> mpi{};
  int length = 0;
  MPI_Get_library_version(mpi.data(), &length);
  const std::string mpi_text = mpi.data();
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  H5get_libversion(&major, &minor, &patch);
  const dnnl_version_t& onednn = *dnnl_version();
  return {{"decant", DECANT_VERSION},
          {"compiler", __VERSION__},
          {"MPI", mpi_text.substr(0, mpi_text.find_first_of(",\n"))},
          {"HDF5", dotted(major, minor, patch)},
          {"BLAS", openblas_get_config()},
          {"Eigen", dotted(EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION, EIGEN_MINOR_VERSION)},
          {"oneDNN", dotted(onednn.major, onednn.minor, onednn.patch)}};
}

}  // namespace decant
