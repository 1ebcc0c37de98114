#include "decant/parallel/runtime.hpp"

#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <new>
#include <thread>

#include <omp.h>
#include <sched.h>
#include <sysexits.h>

#include "decant/parallel/checkpoints.hpp"
#include "decant/parallel/error.hpp"

namespace decant {
namespace {

struct Outcome {
  int exit_code = 0;
  std::string error{};
};

/// The value of the first of these environment variables that is set, or 0.
long launcher_value(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return std::strtol(value, nullptr, 10);
  }
  return 0;
}

long launched_processes() {
  return launcher_value({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
}

/// Gives this rank the cores of its affinity mask, each divided among the ranks that may use it.
void share_cores() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  std::array<int, CPU_SETSIZE> users{};
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) users[cpu] = CPU_ISSET(cpu, &mask) ? 1 : 0;
  Communicator(node).sum(users);
  MPI_Comm_free(&node);

  double cores = 1e-6;  // Keeps a sum of thirds from rounding down.
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) cores += 1.0 / users[cpu];
  }
  // A bound OpenMP runtime has already narrowed the mask to its first thread's place.
  if (std::getenv("OMP_NUM_THREADS") == nullptr && omp_get_proc_bind() == omp_proc_bind_false) {
    omp_set_num_threads(std::max(1, static_cast<int>(cores)));
  }
}

Outcome attempt(const std::function<int()>& work) {
  try {
    return {work()};
  } catch (const Stopped& stop) {
    return {EX_TEMPFAIL, stop.what()};
  } catch (const UsageError& error) {
    return {2, error.what()};
  } catch (const std::bad_alloc&) {
    return {1, "out of memory"};
  } catch (const std::exception& error) {
    return {1, error.what()};
  }
}

void report(const Outcome& outcome) {
  if (!outcome.error.empty()) fmt::print(stderr, "decant: {}\n", outcome.error);
}

/// Waits for all ranks to end. One that failed waits only so long, because the others may be in a
/// collective that it will never join.
bool all_ranks_end(MPI_Comm ending, bool failed) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(ending, &request);
  while (!failed || std::chrono::steady_clock::now() < deadline) {
    int ended = 0;
    MPI_Test(&request, &ended, MPI_STATUS_IGNORE);
    if (ended != 0) return true;
    std::this_thread::sleep_for(1ms);
  }
  return false;
}

int run_under_launcher(const std::function<int(const Communicator&)>& program) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm ending = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &ending);
  const Communicator world(MPI_COMM_WORLD);
  share_cores();

  const Outcome outcome = attempt([&] {
    if (world.size() == 1 && launched_processes() > 1) {
      throw Error(
          "{} processes were launched, but MPI sees each one alone: use the mpirun that decant was "
          "built with, or srun --mpi=pmix",
          launched_processes());
    }
    return program(world);
  });

  const bool failed = !outcome.error.empty();
  if (!all_ranks_end(ending, failed)) {
    report(outcome);
    MPI_Abort(MPI_COMM_WORLD, outcome.exit_code);
  }
  const Communicator survivors(ending);
  if (-survivors.max(failed ? -world.rank() : -world.size()) == world.rank()) report(outcome);
  const int exit_code = survivors.max(outcome.exit_code);
  MPI_Comm_free(&ending);
  MPI_Finalize();
  return exit_code;
}

}  // namespace

int run_on_all_ranks(const std::function<int(const Communicator&)>& program) {
  // A file size limit should fail the write, which names the file, and not kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  const long processes = launched_processes();
  if (processes > 1 || (processes == 0 && std::getenv("PMIX_RANK") != nullptr)) {
    return run_under_launcher(program);
  }
  const Outcome outcome = attempt([&] { return program(Communicator()); });
  report(outcome);
  return outcome.exit_code;
}

bool is_first_process() {
  return launcher_value({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) == 0;
}

}  // namespace decant
