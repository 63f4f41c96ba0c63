// --set and --jobs mean the same to every command.

#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

/// Runs a command line, in which no word has a space.
Process run_line(const std::string& line) {
  Process process = run_xsim(split(line, " "));
  INFO(line << '\n' << process.err);
  CHECK(process.exit_code == 0);
  return process;
}

/// The commands that take a machine and `workload`, in their cheapest forms.
std::vector<std::string> commands_for(const std::string& workload, const Scratch& scratch) {
  const std::string inputs = " npu " + workload;
  const std::string json = " --format json";
  return {"run" + inputs + json,
          "compare npu" + inputs + json,
          "tune" + inputs + " --candidates 1" + json,
          "advise" + inputs + " --remedies 1 --format csv",
          "crossover" + inputs + " --vary clock=1GHz..1GHz --baseline bf16 --against int8" + json,
          "dispatch npu" + inputs + " --vary clock=1GHz..1GHz" + json,
          "sweep" + inputs + " --vary clock=1GHz -o " + scratch.path("points") + json,
          "verify" + inputs + json,
          "trace" + inputs};
}

std::string without_echo(const std::string& output) {
  // `advise` repeats its command line in the rows of its remedies.
  return output.substr(0, output.find("\nremedy,"));
}

void check_effect(const std::string& command, const std::vector<std::string>& assignments) {
  INFO(command);
  const std::string usual = run_line(command + " --jobs 1").out;
  CHECK(run_line(command + " --jobs 2").out == usual);
  for (const std::string& assignment : assignments) {
    INFO(assignment);
    CHECK(without_echo(run_line(fmt::format("{} --set {}", command, assignment)).out) !=
          without_echo(usual));
  }
}

std::string small_matmul(const Scratch& scratch) {
  return scratch.write("mm.yaml", "ops: [{op: matmul, name: mm, m: 64, n: 64, k: 64}]\n");
}

TEST_CASE("no output replaces a file that an input names") {
  const Scratch scratch;
  const std::string model = scratch.write("model.yaml", "extends: llama-3.1-8b\n");
  const std::string work = scratch.write("work.yaml", "llm: {model: model.yaml}\n");
  const Process process = run_xsim({"npu", work, "--html", model});
  CHECK(process.exit_code == 2);
  CHECK_THAT(process.err, Contains("is an input of this command"));
  CHECK(read_file(model) == "extends: llama-3.1-8b\n");
}

TEST_CASE("every command sets the keys of a machine and of listed ops, on any number of workers") {
  const Scratch scratch;
  for (const std::string& command : commands_for(small_matmul(scratch), scratch)) {
    // These two do not time the memory, but their tiles must fit the buffer.
    const bool only_maps = command.starts_with("trace") || command.starts_with("verify");
    check_effect(command,
                 {"ops.mm.m=32", "n=32", only_maps ? "buffer.size=16KiB" : "hbm.channels=1"});
  }
}

TEST_CASE("every command sets the keys of an LLM", "[long]") {
  const Scratch scratch;
  const std::string llm = "tiny-llm --set llm.output_tokens=2 --set llm.num_hidden_layers=1";
  for (const std::string& command : commands_for(llm, scratch))
    check_effect(command, {"llm.batch=3"});
  check_effect("capacity npu " + llm + " --ttft 20us --format json",
               {"llm.prompt_tokens=4", "hbm.channels=8"});
}

TEST_CASE("a command without a workload sets the machine's keys, and refuses the others") {
  const Scratch scratch;
  const std::string times = scratch.write("times.csv", "m,n,k,time_us\n64,64,64,5\n");
  for (const std::string& command :
       {std::string("describe npu"), "replay npu " + source_path("traces/matmul.trace"),
        "validate npu " + times + " --format json",
        fmt::format("calibrate npu {} --free stack.op_overhead --passes 1 --format json -o {}",
                    times, scratch.path("fit.yaml"))}) {
    check_effect(command, {"hbm.channels=1"});
    for (const char* key : {"llm.batch=2", "ops.mm.m=2"}) {
      const Process refused = run_xsim(split(command + " --set " + key, " "));
      CHECK(refused.exit_code == 2);
      CHECK_THAT(refused.err, Contains("this changes a workload, and the command takes none"));
    }
  }
}

TEST_CASE("a key or --jobs that can have no effect gets a warning") {
  const Scratch scratch;
  const std::string ops = small_matmul(scratch);
  const Process kernels = run_line(
      "kernels " + ops + " --sample-ms 1 --set ops.mm.m=24 --set hbm.channels=1 -j2 --format json");
  CHECK_THAT(kernels.out, Contains(fmt::format("{}", 2 * 24 * 64 * 64)) || Contains("\"m\": 24"));
  CHECK_THAT(kernels.err, Contains("--set hbm.channels=1: this has no effect") &&
                              Contains("--jobs: this has no effect"));
  CHECK_THAT(
      run_line("policy " + source_path("tests/formats/policy.v1.json") + " -j2 --set m=4").err,
      Contains("--jobs: this has no effect") && Contains("--set m=4: this has no effect"));
  CHECK_THAT(
      run_line("sweep npu " + ops + " --vary m=4 --set ops.mm.m=64 -o " + scratch.path("points"))
          .err,
      Contains("--set ops.mm.m=64: this has no effect, since an axis sets it"));
  CHECK_THAT(run_line("crossover npu " + ops +
                      " --vary m=8..8 --baseline bf16 --against int8 --set m=4 --set dtype=fp16")
                 .err,
             Contains("--set m=4: this has no effect, since the axis sets it") &&
                 Contains("--set dtype=fp16: this has no effect, since each variant sets it"));
  for (const std::string& command :
       {std::string("describe npu"), "replay npu " + source_path("traces/matmul.trace")})
    CHECK_THAT(run_line(command + " -j2").err, Contains("--jobs: this has no effect"));
  CHECK_THAT(
      run_line("policy " + source_path("tests/formats/policy.v1.json") + " -j2 --set m=4").err,
      Contains("--jobs: this has no effect") && Contains("--set m=4: this has no effect"));
}

}  // namespace
}  // namespace xsim::test
