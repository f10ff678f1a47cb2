#include "host/apps/batch/launcher.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <thread>

#include "scree/error.h"

namespace scree::batch {
namespace {

constexpr const char* kPlugin = "libscree_mpi.so";

// Slurm's names come last, since an mpirun within a job passes on those of its own daemons.
std::optional<std::size_t> first_number_of(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* value = std::getenv(variable)) return std::strtoul(value, nullptr, 10);
  }
  return std::nullopt;
}

std::unique_ptr<Network> load_network(std::size_t ranks) {
  const auto failure = [ranks](const std::string& cause) {
    return RunError(fmt::format("started as one of {} ranks, but {}; or pass --no-mpi to work alone", ranks, cause));
  };
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path installed = (folder / SCREE_PLUGIN_FOLDER / kPlugin).lexically_normal();
  const std::filesystem::path file = std::filesystem::exists(folder / kPlugin) ? folder / kPlugin : installed;
  if (!std::filesystem::exists(file)) {
    throw failure(fmt::format("there is no MPI plug-in at {}; build scree where MPI is installed", file.string()));
  }
  // Open MPI's own plug-ins need its names to be global. It stays loaded, as MPI leaves handlers behind.
  void* const library = ::dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const entry = library != nullptr ? ::dlsym(library, "scree_join_network_1") : nullptr;
  if (entry == nullptr) {
    throw failure(fmt::format("the MPI plug-in does not load ({}); use the MPI that it was built with", ::dlerror()));
  }
  std::unique_ptr<Network> network(reinterpret_cast<decltype(&scree_join_network_1)>(entry)());
  if (!network) throw failure("this MPI lacks MPI_THREAD_SERIALIZED; build scree with another");
  if (static_cast<std::size_t>(network->size()) != ranks) {
    throw failure(fmt::format("MPI has {}; use srun --mpi=pmix, or the mpirun of the MPI that scree was built with",
                              network->size()));
  }
  return network;
}

std::string warn_of_binding(const std::vector<CoreMask>& node) {
  const std::size_t used = cores_in_any(node);
  const std::size_t cores = std::thread::hardware_concurrency();
  // Under Slurm, the other cores may be another job's.
  if (used >= cores || !first_number_of({"OMPI_COMM_WORLD_SIZE"}) || first_number_of({"SLURM_JOB_ID"})) return {};
  return fmt::format("the ranks are bound to {} of this node's {} cores; mpirun --bind-to none frees them", used,
                     cores);
}

}  // namespace

Launch join_launch() {
  Launch launch{nullptr, {own_cores()}, 0, {}};
  // Not SLURM_NTASKS, which the one process of a job's script has too.
  const std::size_t ranks = first_number_of({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}).value_or(1);
  if (ranks > 1) {
    // Before MPI starts if the launcher tells, because an MPI that knows CUDA may start that.
    const auto local_rank = first_number_of({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"});
    if (local_rank) take_card(*local_rank);
    launch.network = load_network(ranks);
    const Network::Neighbours neighbours = launch.network->share_on_node(own_cores());
    launch.node = neighbours.texts;
    launch.local_rank = static_cast<std::size_t>(neighbours.own);
    if (!local_rank) take_card(launch.local_rank);
  }
  launch.warning = warn_of_binding(launch.node);
  return launch;
}

}  // namespace scree::batch
