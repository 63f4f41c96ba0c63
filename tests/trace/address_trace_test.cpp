#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

TEST_CASE("the formats of DRAMsim3 and Ramulator give the same run") {
  const Machine chip = machine("memory/ddr4");
  const RunResult expected = replay_text(chip, "0x1000 READ 0\n0xA40000 WRITE 0\n");
  for (const char* trace :
       {"# a comment\r\n1000\tread\t0\r\n\r\na40000 write 0", "0x1000 R\n0xA40000 W\n",
        "LD 4096\nST 0xA40000\n", "0 4096 10747904\n"}) {
    INFO(trace);
    const RunResult result = replay_text(chip, trace);
    CHECK(cycles(result) == cycles(expected));
    CHECK(result.total.dram_read_bytes == 64);
    CHECK(result.total.dram_write_bytes == 64);
  }
}

TEST_CASE("lackey's fetches skip l1, M is one read, and a straddle is one miss") {
  const RunResult result =
      replay_text(machine("memory/caches"),
                  "==1== Lackey\nI  400000,3\n M 1000,8\n L 203c,8\n S 1000,4\n==1== done\n");
  CHECK(counter(result, "l1", "reads") == 2);
  CHECK(counter(result, "l1", "read_misses") == 2);
  CHECK(counter(result, "l1", "writes") == 1);
  CHECK(counter(result, "l1", "write_misses") == 0);
  CHECK(result.total.dram_read_bytes == 4 * 64);
}

TEST_CASE("a malformed line gets its number and cause") {
  const auto [lines, cause] = GENERATE(table<std::string, std::string>({
      {"0x0 READ 0\n0xZZ READ 0", "hex address"},
      {"0x0 READ 0\n0x0 REED 0", "neither READ nor WRITE"},
      {"0x0 READ 0\n0x0 READ", "too few fields"},
      {"0x0 READ 0\n0x0 READ -1", "cycle number"},
      {"0x0 READ 0\n0x0 READ 4000000000000000000", "53 days"},
      {"0x0 R\n0x0 R 5", "too many fields"},
      {" L 10,4\n L 10,0", "out of range"},
      {" L 10,4\n X 10,4", "not I, L, S or M"},
      {"\nhello", "no known trace"},
  }));
  const std::string trace = lines;
  CHECK_THAT(error_of([&] { replay_text(machine("memory/caches"), trace); }),
             Contains("test.trace:2: ") && Contains(cause));
}

}  // namespace
}  // namespace xsim::test
