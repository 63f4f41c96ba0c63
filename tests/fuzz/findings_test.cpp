// Input that once crashed a reader, or made it run or allocate without end.

#include "sim/input/yaml_reader.hpp"
#include "sim/jobs/store.hpp"
#include "sim/studies/policy/policy_file.hpp"
#include "sim/studies/sweep/sweep_file.hpp"
#include "sim/studies/validate/measurements.hpp"
#include "tests/support/binary_traces.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

std::string yaml_error(const std::string& text) {
  return error_of([&] { read_yaml_text(text, "file"); });
}

std::string nested(std::size_t depth, const std::string& inner) {
  return std::string(depth, '[') + inner + std::string(depth, ']');
}

TEST_CASE("aliases and merges cannot get round a YAML file's limits") {
  const std::string deep = "a: &a " + nested(40, "x") + "\nb: ";
  CHECK(yaml_error(deep + nested(23, "*a")) == "(no error)");
  CHECK_THAT(yaml_error(deep + nested(24, "*a")), Contains("file:2:") && Contains("too deep"));
  CHECK_THAT(yaml_error("- &a " + std::string(100'000, 'x') + "\n" + repeated(200, "- *a\n")),
             Contains("over 16 MiB"));
  CHECK_THAT(yaml_error("a: &a\n" + repeated(6000, "  a{}: 1\n") + "b:\n  <<: *a\n" +
                        repeated(6000, "  b{}: 1\n")),
             Contains("too many keys"));
}

TEST_CASE("a dotted key is no deeper than a file may be") {
  CHECK_THAT(error_of([] { machine("npu", {"stack" + repeated(50'000, ".a") + "=1"}); }),
             Contains("--set stack.a") && Contains("...: the nesting is too deep"));
}

TEST_CASE("names from a file reach the terminal without control characters") {
  CHECK_THAT(
      error_of([] {
        workload(R"(ops: [{op: norm, n: 8, name: "\e[2J"}, {op: norm, n: 8, after: other}])");
      }),
      Contains(R"(the choices are \x1b[2J)"));
}

TEST_CASE("a SCALE-Sim header that is written as a comment is refused at its line") {
  const Scratch scratch;
  const std::string layers = scratch.write("layers.csv", "#name,filters,a,b,c,d,e,f\n");
  CHECK_THAT(error_of([&] { workload(layers); }),
             Contains("layers.csv:1: \"filters\" is column 2"));
}

TEST_CASE("a binary trace's lengths are not trusted, even under a right checksum") {
  const std::string archive = archive_in(read_file(source_path("tests/formats/tiny-llm.v1.bin")));
  CHECK_FALSE(trace_from(binary_trace_of(archive)).kernels.empty());
  // The number of kernels, and the length of the first one's name.
  for (const std::size_t length_at : {1, 9}) {
    std::string damaged = archive;
    damaged[length_at + 4] = 1;
    CHECK_THAT(error_of([&] { trace_from(binary_trace_of(damaged)); }),
               Contains("its contents cannot be read"));
  }
}

TEST_CASE("the instructions of a Ramulator trace cannot add up past 2^63") {
  const Scratch scratch;
  InputFile file(scratch.write("cpu.trace", repeated(2, "4611686018427387903 64\n")));
  AddressTrace trace(file);
  TracedAccess access;
  CHECK(trace.next(access));
  CHECK_THAT(error_of([&] { trace.next(access); }), Contains(":2: ") && Contains("too large"));
}

TEST_CASE("times and margins whose ratios would not be finite are refused") {
  const Scratch scratch;
  for (const char* table : {"m,n,k,time_us\n1,1,1,1e-308", "m,n,k,time_us\n1,1,1,1e308",
                            "model,metric,value\ngpt2,first_token_ms,1e308"}) {
    CHECK_THAT(error_of([&] { read_measurements(scratch.write("times.csv", table)); }),
               Contains("times.csv:2: the time is out of range"));
  }
  const std::string policy = scratch.write("policy.json", R"({"rules": [{"name": "r", "axis": "m",
    "question": "q", "op": "", "baseline": {"name": "a", "machine": "", "op": null},
    "variant": {"name": "b", "machine": "", "op": null}, "simulated": [[1, 1e308]]}]})");
  CHECK_THAT(error_of([&] { read_policy(policy); }),
             Contains("policy.json:3:") && Contains("a margin lies between"));
}

TEST_CASE("a few ranges cannot fill the memory with a sweep's values") {
  const Scratch scratch;
  const auto error = [&](const std::string& axes) {
    return error_of([&] { read_sweep(scratch.write("sweep.yaml", "vary:\n" + axes), {}, {}); });
  };
  CHECK_THAT(error("  a: [1..60000, 60001..120000]"), Contains("at most 100,000 values"));
  CHECK_THAT(error(repeated(6, "  a{}: 1..90000\n")), Contains("over 500,000 values"));
}

TEST_CASE("a stored point that is very deep, or is a folder, counts as damaged") {
  const Scratch scratch;
  const Store store(scratch.path("out"), 0);
  scratch.write("out/points/deep.json", R"({"point": )" + nested(200'000, "") + "}");
  scratch.write("out/points/folder.json/file", "");
  CHECK_FALSE(store.find("deep"));
  CHECK_FALSE(store.find("folder"));
}

}  // namespace
}  // namespace xsim::test
