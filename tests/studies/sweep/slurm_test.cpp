#include <csignal>
#include <set>

#include "tests/studies/sweep/sweeps.hpp"

namespace xsim::test {
namespace {

/// Only the Slurm of tools/with-slurm will do, whose MaxArraySize is 4.
bool has_slurm() {
  const char* own = std::getenv("XSIM_TEST_SLURM");
  const char* config = std::getenv("SLURM_CONF");
  if (own != nullptr && config != nullptr && std::string(own) == config) return true;
  if (std::getenv("XSIM_REQUIRE_TOOLS") != nullptr) FAIL("run the tests under tools/with-slurm");
  WARN("the reference data is absent: this needs tools/with-slurm");
  return false;
}

const Words on_slurm{"--executor", "slurm", "--file-wait", "0s"};

/// The jobs of this name that have not ended, or with `states`, those.
Words jobs_named(const std::string& name, const std::string& states = "PD,R") {
  return split(must_spawn({"squeue", "-h", "-r", "-n", name, "-t", states, "-o", "%F"}).out, "\n");
}

TEST_CASE_METHOD(Sweeps, "sweep: Slurm gives the same bytes, and takes values as data") {
  if (!has_slurm()) return;
  const std::string name = scratch.path("job");
  const std::string odd = "a b'\"$(touch " + scratch.path("ran") + ");`false`\n%j\\";
  const Words axes{"--vary", "m=0..5", "--vary", "name=plain," + odd};
  const Process sweep =
      run(axes + on_slurm + Words{"--batch-size", "2", "--sbatch", "--job-name=" + name},
          "o 'ut' $HOME %j");
  CHECK(sweep.out == run(axes).out);
  CHECK(column(sweep, "name")[1] == odd);
  CHECK_FALSE(std::filesystem::exists(scratch.path("ran")));
  CHECK_THAT(sweep.err, !Contains("lost"));
  // Ten valid points make five batches, in arrays of four and one.
  const Words arrays = jobs_named(name, "all");
  CHECK(arrays.size() == 5);
  CHECK(std::set<std::string>(arrays.begin(), arrays.end()).size() == 2);
}

TEST_CASE_METHOD(Sweeps, "sweep: what Slurm loses is submitted again") {
  if (!has_slurm()) return;
  const Words axis{"--vary", "m=1..3"};
  const Process sweep = in_shell(
      R"sh("$@" --sbatch=--hold --sbatch=--job-name="$0" &
      next() { until job=$(squeue -h -n "$0" -t PD -o %F); [[ $job ]] || ! kill -0 $!; do
        sleep 0.1; done; }
      next; scancel "$job"; next; scontrol release "$job"; wait $!)sh",
      axis + on_slurm);
  CHECK_THAT(sweep.err, Contains("is held: JobHeld") && Contains("Slurm lost 3 points"));
  CHECK(sweep.out == run(axis, "local").out);
}

TEST_CASE_METHOD(Sweeps, "sweep: Ctrl-C cancels the array") {
  if (!has_slurm()) return;
  const Process sweep = in_shell(
      R"sh(set -m; "$@" --sbatch=--hold --sbatch=--job-name="$0" &
      until [[ $(squeue -h -n "$0") ]] || ! kill -0 $!; do sleep 0.1; done
      kill -INT -- -$!; wait $!)sh",
      on_slurm + Words{"--vary", "m=1"});
  CHECK(sweep.exit_code == 128 + SIGINT);
  CHECK(jobs_named(scratch.path("out/points")).empty());
  CHECK(jobs_named(scratch.path("out/points"), "CA").size() == 1);
}

TEST_CASE_METHOD(Sweeps, "sweep: Slurm's refusals and the tasks' reach the user") {
  if (!has_slurm()) return;
  const auto error_with = [&](const std::string& option) {
    const Process sweep = run_xsim(command(on_slurm + Words{"--vary", "m=1", "--sbatch", option}));
    CHECK(sweep.exit_code == 2);
    return sweep.err;
  };
  CHECK_THAT(error_with("--partition=absent"), Contains("invalid partition"));
  CHECK_THAT(error_with("--export=ALL,XSIM_DATA=" + scratch.path("absent")),
             Contains("no task gave a result") && Contains("unknown bundled machine"));
}

}  // namespace
}  // namespace xsim::test
