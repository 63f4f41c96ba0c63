#include <sstream>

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

TEST_CASE("DRAMSys's lines have their cycles and sizes") {
  const Machine chip = machine("memory/ddr4");
  const RunResult result = replay_text(chip,
                                       "# four\n0:\tread\t0x1000\n4: write 0x2040 "
                                       "0xabcd\n9:\t(128)\tread\t0x3000\n900: read 0x1040");
  CHECK(result.total.dram_read_bytes == 256);
  CHECK(result.total.dram_write_bytes == 64);
  CHECK(cycles(result) ==
        cycles(replay_text(chip,
                           "0x1000 READ 0\n0x2040 WRITE 4\n0x3000 READ 9\n0x3040 READ 9\n"
                           "0x1040 READ 900\n")));
  // 200 bytes from 0x1020 touch four lines.
  CHECK(counter(replay_text(machine("memory/caches"), "0: (200) read 0x1020"), "l1",
                "read_misses") == 4);
}

TEST_CASE("the times of a .rstl trace add up") {
  const Scratch scratch;
  InputFile file(scratch.write("a.rstl", "31: read 0x0\n2: read 0x40\n"));
  AddressTrace trace(file);
  TracedAccess access;
  REQUIRE((trace.next(access) && trace.next(access)));
  CHECK(access.cycle == 33);
  CHECK_THAT(trace.warnings().at(0), Contains("relative times"));
}

TEST_CASE("gem5's packets are in bytes and picoseconds, whichever fields they have") {
  const Machine chip = machine("memory/ddr4");
  // A cycle is 630 ps.
  const Cycles expected = cycles(replay_text(chip, "0x1000 READ 2\n0x2040 READ 1000\n"));
  for (const char* trace :
       {"r,4096,64,1000\nr,8256,64,630000\n", "r\t4096\t64\t1000\nr\t8256\t64\t630000\n",
        "r,4096,64,8,1000\nr,8256,64,8,629371\n",
        "7,r,4096,64,8,1000,4194304\n7,r,8256,64,8,630000\n"}) {
    INFO(trace);
    CHECK(cycles(replay_text(chip, trace)) == expected);
  }
  const RunResult mixed = replay_text(chip, "r,0,64,0,1\nu,64,64,0,2\nw,128,128,0,3\nu,0,64,0,4\n");
  CHECK(mixed.replay.value().requests == 2);
  CHECK(mixed.total.dram_write_bytes == 128);
  CHECK_THAT(mixed.warnings.at(0), Contains("test.trace:2: ") && Contains("such lines: 2"));
}

TEST_CASE("an address vector of Ramulator 2 reaches the bank and the row that it names") {
  const auto [config, line, place] = GENERATE(table<std::string, std::string, std::string>({
      {"memory/ddr4", "R 0,1,2,3,300,16", ",0,RD,1,2,3,300,2\n"},
      {"memory/ddr4", "R,0,1,2,3,300,16", ",0,RD,1,2,3,300,2\n"},
      {"components/gddr6", "W 1,2,3,300,32", ",1,WR,0,2,3,300,2\n"},
      {"components/hbm2", "R 3,1,2,3,300,8", ",7,RD,0,2,3,300,2\n"},
      {"components/hbm3", "R 3,0,1,2,3,300,16", ",6,RD,1,2,3,300,2\n"},
      {"memory/gddr6", "R 0,3,300,0", ",0,RD,0,0,3,300,0\n"},
  }));
  std::ostringstream log;
  const RunResult result = replay_text(machine(config), line, &log);
  CHECK(result.replay.value().requests == 1);
  CHECK(result.warnings.empty());
  CHECK_THAT(log.str(), Contains(place));
}

TEST_CASE("an address vector needs a lone DRAM, and a column at a burst's start") {
  CHECK_THAT(error_of([] { replay_text(machine("memory/caches"), "R 0,0,0,0,0,0"); }),
             Contains("test.trace:1: ") && Contains("one DRAM"));
  CHECK_THAT(replay_text(machine("memory/ddr4"), "R 0,0,0,0,0,1").warnings.at(0),
             Contains("inside a burst"));
}

TEST_CASE("a malformed line of DRAMSys, gem5 or Ramulator 2 is held against its own format") {
  const auto [lines, cause] = GENERATE(table<std::string, std::string>({
      {"0: read 0x0\n1: read", "CYCLE: [(BYTES)]"},
      {"0: read 0x0\n1: (0) read 0x0", "out of range"},
      {"0: read 0x0\n1: read 0x0 64", "not hex data"},
      {"r,0,64,0\nr,0,64", "SIZE,[FLAGS,]TICK"},
      {"\nu,0,64,0", "none is a read or a write"},
      {"R 0,0,0,0,0,0\nR 0,0,4,0,0,0", "bank group 4 is out of range"},
      {"R 0,0,0,0,0,0\nR 0,0,0,0,0,1024", "column 1024 is out of range"},
      {"\nR 0,0,0,0,0,0,0", "7 levels"},
      {"R 0,0,0,0,0,0\nR 0,0,0,0,0", "5 levels, and the first line 6"},
      {"\nR 0x1000", "no known trace"},
      {"\naddress type cycle", "no known trace"},
  }));
  const std::string trace = lines;
  CHECK_THAT(error_of([&] { replay_text(machine("memory/ddr4"), trace); }),
             Contains("test.trace:2: ") && Contains(cause));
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
