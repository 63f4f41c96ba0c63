#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

using Words = std::vector<std::string>;

constexpr const char* matmul = "ops: [{op: matmul, m: 8, n: 64, k: 64}]";

Process with_page(Words words, const std::string& path) {
  words.insert(words.end(), {"--html", path});
  return run_xsim(words);
}

void check_refused(const Words& words, const std::string& path, const char* cause) {
  INFO(words.front() + " --html " + path);
  const Process process = with_page(words, path);
  CHECK(process.exit_code == 2);
  CHECK(process.out.empty());
  CHECK_THAT(process.err, Contains(cause));
}

TEST_CASE("page paths that cannot be written, or that are inputs, are refused") {
  const Scratch scratch;
  const std::string work = scratch.write("w.yaml", matmul);
  const std::string config = scratch.write("c.yaml", "extends: npu\n");
  const std::string times = scratch.write("t.csv", "op,m,n,k,time_us\nmatmul,8,64,64,1\n");
  const std::string trace = scratch.write("a.trace", "0x0 READ 0\n");
  for (const auto& [words, input] : std::vector<std::pair<Words, std::string>>{
           {{"run", config, work}, work},
           {{"replay", config, trace}, trace},
           {{"compare", "npu", config, work}, config},
           {{"validate", config, times}, times},
           {{"crossover", config, work, "--measurements", times}, times},
           {{"dispatch", "cpu", config, work}, work}}) {
    const std::string before = read_file(input);
    check_refused(words, scratch.path("absent/page.html"), "cannot write");
    check_refused(words, "-", "name a file");
    check_refused(words, input, "is an input");
    CHECK(read_file(input) == before);
  }
  const std::string page = scratch.path("page.html");
  check_refused({"run", config, work, "--fidelity", "exact", "--dram-log", page},
                scratch.path("./page.html"), "two outputs");
  check_refused({"crossover", config, work, "--policy", page}, page, "two outputs");
}

TEST_CASE("page path is checked before the run, and a failed run leaves the old page") {
  const Scratch scratch;
  const Words failing{"replay", "npu", scratch.write("a.trace", "0x0 READ 0\n0x40 JUMP 1\n")};
  check_refused(failing, scratch.path("absent/page.html"), "cannot write");
  const std::string page = scratch.write("page.html", "old");
  check_refused(failing, page, "a.trace:2");
  CHECK(read_file(page) == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(scratch.path("")), {}) == 2);
}

TEST_CASE("page is the same each time, and leaves standard output as it was") {
  const Scratch scratch;
  const Words words{"npu", scratch.write("w.yaml", matmul)};
  CHECK(with_page(words, scratch.path("a.html")).out == run_xsim(words).out);
  REQUIRE(with_page(words, scratch.path("b.html")).exit_code == 0);
  const bool is_same = read_file(scratch.path("a.html")) == read_file(scratch.path("b.html"));
  CHECK(is_same);
}

TEST_CASE("page is written when a budget is missed") {
  const Scratch scratch;
  const std::string work =
      scratch.write("w.yaml", "ops: [{op: matmul, m: 8, n: 64, k: 64, expect: {time: 1 ns}}]");
  CHECK(with_page({"npu", work}, scratch.path("a.html")).exit_code == 1);
  CHECK_THAT(read_file(scratch.path("a.html")), Contains("\"met\": false"));
}

}  // namespace
}  // namespace xsim::test
