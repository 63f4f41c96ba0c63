#include "sim/base/units.hpp"

#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

TEST_CASE("sizes are decimal or binary as written") {
  CHECK(parse_bytes("8MB") == 8'000'000);
  CHECK(parse_bytes("8 MiB") == 8'388'608);
  CHECK(parse_bytes("1.5 kib") == 1536);
  CHECK(parse_bytes("4096 bit") == 512);
  CHECK_THROWS_WITH(parse_bytes("8"), Contains("no unit"));
  CHECK_THROWS_WITH(parse_bytes("8 Mb"), Contains("bits or bytes"));
  CHECK_THROWS_WITH(parse_bytes("1,5 MiB"), Contains("comma"));
  CHECK_THROWS_WITH(parse_bytes("3 bit"), Contains("whole number"));
}

TEST_CASE("counts are decimal, whole and finite") {
  CHECK(parse_count("010") == 10);
  CHECK(parse_count("4_096") == 4096);
  CHECK(parse_count("1e6") == 1'000'000);
  for (const char* bad : {"", "1.5", "nan", "inf", "1e30", "12 cats"})
    CHECK_THROWS_AS(parse_count(bad), ValueError);
}

TEST_CASE("a clock's edges do not drift") {
  const Clock clock = parse_clock("3 GHz");
  CHECK(clock.edge(1) == Time{334});
  CHECK(clock.edge(3'000'000'000'000) == Time{1'000'000'000'000'000});
  for (const Cycles cycle : {Cycles{1}, Cycles{2}, Cycles{3}, Cycles{9'000'000'000'000'001}}) {
    CHECK(clock.cycle_at(clock.edge(cycle)) == cycle);
    CHECK(clock.cycle_at(clock.edge(cycle) + Time{1}) == cycle + 1);
  }
  CHECK(clock.cycles(parse_delay("1 ns")) == 3);
  CHECK(clock.cycles(parse_delay("1.001 ns")) == 4);
}

TEST_CASE("a count that overflows is an error") {
  CHECK_THROWS_AS(product(Count{1} << 32, Count{1} << 31), ValueError);
  CHECK_THROWS_AS(checked_add(INT64_MAX, 1), ValueError);
}

TEST_CASE("scales count as bytes") {
  CHECK(row_bytes(Dtype::int4, 4096) == 2048 + 64);
  CHECK(row_bytes(Dtype::int4, 129) == 65 + 4);
  CHECK(row_bytes(Dtype::q4_k, 256) * 8 == 256 * 9 / 2);
  CHECK(row_bytes(Dtype::q8_0, 64) == 68);
  CHECK(row_bytes(Dtype::mxfp4, 64) == 34);
}

}  // namespace
}  // namespace xsim::test
