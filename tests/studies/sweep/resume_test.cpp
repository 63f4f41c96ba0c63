#include <csignal>
#include <future>

#include "tests/studies/sweep/sweeps.hpp"

namespace xsim::test {
namespace {

namespace fs = std::filesystem;

/// Two quick points, and one that would take hours.
const Words with_slow_point{"--vary", "size=8,32768,16", "--fidelity", "exact", "-j", "3"};

TEST_CASE_METHOD(Sweeps, "sweep: a point is stored under what its inputs come to") {
  const auto ran = [&](const Words& words) {
    return succeed(Words{"sweep", "--fidelity", "roofline", "-o", scratch.path("out")} + words).err;
  };
  const std::string chip = scratch.write("chip.yaml", "extends: base.yaml");
  const Words clocks{chip, workload, "--vary", "clock=1GHz,2GHz"};
  scratch.write("base.yaml", "extends: npu");
  CHECK_THAT(ran(clocks), Contains("ran 2 points"));
  scratch.write("base.yaml", "# A remark.\nextends: npu\nclock: 3 GHz");
  CHECK_THAT(ran(clocks), Contains("ran 0 points"));
  CHECK_THAT(ran({chip, workload, "--vary", "clock=2GHz,4GHz"}), Contains("ran 1 points"));
  for (const char* change : {"components: {hbm: {channels: 8}}", "components: {noc: {area: 1 mm2}}",
                             "stack: {launch_overhead: 1 us}", "leakage: 1 mW"}) {
    scratch.write("base.yaml", std::string("extends: npu\n") + change);
    CHECK_THAT(ran(clocks), Contains("ran 2 points"));
  }
  CHECK_THAT(ran(clocks + Words{"--weight-dtype", "int8"}), Contains("ran 2 points"));
  CHECK_THAT(ran(clocks + Words{"--fidelity", "exact"}), Contains("ran 2 points"));

  scratch.write("model.yaml", "extends: parent.yaml");
  const std::string llm = scratch.write("llm.yaml", "llm: {model: model.yaml}");
  const std::string layers = scratch.write("net.yaml", "scalesim: {file: net.csv}");
  for (const int size : {2, 3}) {
    scratch.write("parent.yaml", fmt::format("extends: llama-2-7b\nnum_hidden_layers: {}", size));
    scratch.write("net.csv", fmt::format("Layer,M,N,K\nfc,{},8,8\n", size));
    for (const std::string& each : {llm, layers}) {
      CHECK_THAT(ran({"npu", each, "--vary", "clock=1GHz"}), Contains("ran 1 points"));
      CHECK_THAT(ran({"npu", each, "--vary", "clock=1GHz"}), Contains("ran 0 points"));
    }
  }
}

TEST_CASE_METHOD(Sweeps, "sweep: another build of xsim takes no stored point") {
  run({"--vary", "m=1"});
  const Process other = in_shell(
      fmt::format(R"(cp "$1" "$0.new" && echo >>"$0.new" && XSIM_DATA='{}' "$0.new" "${{@:2}}")",
                  source_path("")),
      {"--vary", "m=1"});
  CHECK_THAT(other.err, Contains("ran 1 points and found 0"));
}

TEST_CASE_METHOD(Sweeps, "sweep: a damaged or missing point runs again") {
  const Words axis{"--vary", "m=1..4"};
  const Process first = run(axis);
  const std::vector<fs::path> files(fs::directory_iterator(scratch.path("out/points")), {});
  REQUIRE(files.size() == 4);
  fs::resize_file(files[0], 100);
  fs::remove(files[1]);
  std::string text = read_file(files[2]);
  text.insert(text.find("\"macs\":") + 7, "1");
  scratch.write("out/points/" + files[2].filename().string(), text);
  const Process second = run(axis);
  CHECK_THAT(second.err, Contains("ran 3 points and found 1"));
  CHECK(second.out == first.out);
}

TEST_CASE_METHOD(Sweeps, "sweep: a full disk stops it, and it goes on later") {
  run({"--vary", "m=1,2"});
  // The limit would cut a file of standard error too.
  const Process full =
      in_shell(R"(set -o pipefail; (ulimit -f 0; "$@" 2>&1) | cat)", {"--vary", "m=1..4"});
  CHECK(full.exit_code == 2);
  CHECK_THAT(full.out, Contains("cannot write") && Contains("the same command goes on"));
  const Process later = run({"--vary", "m=1..4"});
  CHECK_THAT(later.err, Contains("ran 2 points and found 2"));
  CHECK(later.out == run({"--vary", "m=1..4"}, "fresh").out);
}

TEST_CASE_METHOD(Sweeps, "sweep: it goes on after a signal, and a slow point stops no other") {
  const int signal = GENERATE(SIGINT, SIGKILL);
  const Process stopped = in_shell(fmt::format(R"(set -m; "$@" &
      until [[ $(ls "$0" | wc -l) == 2 ]] || ! kill -0 $!; do sleep 0.02; done
      kill -{} -- -$!; wait $!)",
                                               signal),
                                   with_slow_point + Words{"--timeout", "60s"});
  CHECK(stopped.exit_code == 128 + signal);
  CHECK(stopped.out.empty());
  if (signal == SIGINT) CHECK_THAT(stopped.err, Contains("the same command goes on"));
  const Words limited = with_slow_point + Words{"--timeout", "0.3s"};
  const Process later = run(limited);
  CHECK_THAT(later.err, Contains("ran 1 points and found 2"));
  CHECK(column(later, "error") == Words{"", "ran out of time: the timeout is 300.0 ms", ""});
  CHECK_THAT(run(limited).err, Contains("ran 0 points"));
  CHECK_THAT(run(with_slow_point + Words{"--timeout", "0.1s"}).err, Contains("ran 1 points"));
}

TEST_CASE_METHOD(Sweeps, "sweep: a killed worker's point gets a second try, and then a reason") {
  const int kills = GENERATE(1, 2);
  // Once the quick points are stored, the one worker left has the slow point.
  const Process sweep = in_shell(fmt::format(R"("$@" &
      until [[ $(ls "$0" | wc -l) == 2 ]] || ! kill -0 $!; do sleep 0.02; done
      for ((i = 0; i < {}; i++)); do
        until read -r worker other </proc/$!/task/$!/children
          [[ $worker && ! $other && $worker != "$last" ]] || ! kill -0 $!; do sleep 0.02; done
        kill -KILL "$worker"; last=$worker
      done; wait $!)",
                                             kills),
                                 with_slow_point + Words{"--timeout", "1.5s"});
  REQUIRE(sweep.exit_code == 0);
  const Words errors = column(sweep, "error");
  CHECK_THAT(errors[1], Contains(kills == 1 ? "ran out of time" : "crashed twice: Killed"));
  CHECK((errors[0] + errors[2]).empty());
  // A crash may be the computer's fault, so it is not kept.
  CHECK(std::distance(fs::directory_iterator(scratch.path("out/points")), {}) == 4 - kills);
}

TEST_CASE_METHOD(Sweeps, "sweep: two at once share a folder") {
  const Words one{"--vary", "m=1..12"};
  const Words other{"--vary", "m=4..16", "--max-time", "1ns"};
  auto beside = std::async(std::launch::async, [&] { return run_xsim(command(other)); });
  const Process first = run(one);
  const Process second = beside.get();
  CHECK(first.out == run(one, "one").out);
  CHECK(second.out == run(other, "other").out);
  Words saved;
  for (const auto& entry : fs::directory_iterator(scratch.path("out"))) {
    if (entry.path().filename() != "points") saved.push_back(read_file(entry.path()));
  }
  CHECK_THAT(saved, UnorderedEquals(Words{first.out, second.out}));
}

}  // namespace
}  // namespace xsim::test
