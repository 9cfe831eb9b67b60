#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include "support/graphs.hpp"
#include "support/inputs.hpp"
#include "support/program.hpp"

namespace krein::test {
namespace {

int own_cores() {
  cpu_set_t mine;
  sched_getaffinity(0, sizeof mine, &mine);
  return CPU_COUNT(&mine);
}

/// The log of a short run, which the launcher starts without the variables that tests are run with.
std::string log_under(const Arguments& launcher) {
  const Scratch scratch;
  Arguments command{"env", "-u", "OMPI_MCA_hwloc_base_binding_policy", "-u", "OMP_NUM_THREADS"};
  command.insert(command.end(), launcher.begin(), launcher.end());
  const Arguments train =
      krein_command({"train", "--edges", scratch.write("edges.tsv", edge_list(random_edges(50, 200, 1))), "--set",
                     "train.steps=2", "--out", scratch / "run"});
  command.insert(command.end(), train.begin(), train.end());
  return execute(command).err;
}

TEST_CASE("a rank takes the host's cores unless the user binds it") {
  const std::string all = fmt::format("on 1 x {} threads", own_cores());
  CHECK_SAYS(log_under({"OMP_PROC_BIND=true", "OMP_PLACES=threads"}), all);
  const std::string mpirun = krein_command({}, 1).front();
  CHECK_SAYS(log_under({mpirun, "-np", "1"}), all);
  CHECK_SAYS(log_under({mpirun, "-np", "1", "--bind-to", "hwthread"}), "on 1 x 1 threads");
}

TEST_CASE("a run that holds a record lock, as other hosts see it, keeps a second job out") {
  const Scratch scratch;
  const Arguments train{
      "train",        "--edges",       scratch.write("edges.tsv", edge_list(random_edges(50, 200, 1))),
      "--set",        "train.steps=2", "--out",
      scratch / "run"};
  krein_ok(train);
  const int descriptor = open((scratch / "run/krein.lock").c_str(), O_RDWR);
  REQUIRE(lockf(descriptor, F_TLOCK, 0) == 0);
  CHECK_SAYS(krein(train).err, "in use by another job");
  close(descriptor);
  krein_ok(train);
}

}  // namespace
}  // namespace krein::test
