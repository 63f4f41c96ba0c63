// The vector unit, the scratchpad and the sequencer, on hand-written kernels.

#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

Machine one_core(const Sets& sets = {}) {
  return machine(R"(
clock: 1 GHz
components:
  array: {type: systolic, rows: 16, cols: 16}
  vector: {type: simd, width: 512 bit, alus: 1, latency: 3 cycles}
  buffer: {type: scratchpad, size: 4 MiB}
  hbm: {type: hbm2e, refresh: none}
)",
                 sets);
}

Cycles taken(const std::string& body, const Sets& sets = {}) {
  return cycles(replay_text(
      one_core(sets), one_kernel("",
                                 "buffer A fp32 bytes=65536\nbuffer B fp32 bytes=65536\nbuffer C "
                                 "fp32 bytes=65536\nbuffer D fp32 bytes=65536\n" +
                                     body)));
}

TEST_CASE("a vector command takes its instructions and one chain of their latencies") {
  CHECK(taken("vector add A B C cols=1600") == 100 + 3);
  CHECK(taken("vector add A B C cols=1601") == 101 + 3);
  CHECK(taken("vector add A B C cols=1600", {"vector.alus=4"}) == 25 + 3);
  // silu has three ALU instructions and two special ones.
  CHECK(taken("vector silu A B cols=1600") == 300 + 5 * 3);
  CHECK(taken("vector silu A B cols=1600", {"vector.special_interval=4 cycles"}) == 800 + 5 * 3);
}

TEST_CASE("narrow banks hold a unit back") {
  // Three operands of 6,400 B pass through two banks of 16 B.
  CHECK(taken("vector add A B C cols=1600", {"buffer.banks=2", "buffer.bank_width=16B"}) ==
        600 + 3);
}

TEST_CASE("commands overlap unless a tile or a wait orders them") {
  const std::string matmul = "matmul C A B m=100 n=16 k=16\n";
  constexpr Cycles fold = 2 * 16 + 16 + 100 - 2;
  CHECK(taken(matmul + "vector relu D A cols=1600") == fold);
  CHECK(taken(matmul + "vector relu D C cols=1600") == fold + 103);
  CHECK(taken(matmul + "vector relu A D cols=1600") == fold + 103);
  CHECK(taken(matmul + "wait\nvector relu D A cols=1600") == fold + 103);
  CHECK(taken(matmul + "vector relu D A cols=1600", {"command_window=1"}) == fold + 103);
}

TEST_CASE("one request in flight makes a load a chain of round trips") {
  const Sets serial{"buffer.requests_in_flight=1", "buffer.request_size=32B"};
  const Cycles one_more =
      taken("load A cols=24 address=0", serial) - taken("load A cols=16 address=0", serial);
  // A row hit takes 1 + 23 + 2 cycles at 1.6 GHz, and then the banks take 1 + 4 at 1 GHz.
  CHECK(one_more >= 22);
  CHECK(one_more <= 23);
  CHECK(taken("load A cols=16384 address=0", serial) > 50 * taken("load A cols=16384 address=0"));
}

TEST_CASE("blocks go to cores as they free up, and one more starts a new wave") {
  const Machine chip = one_core({"array.count=4", "vector.count=4", "buffer.count=4"});
  const auto waves = [&](Count grid) {
    return cycles(
        replay_text(chip, one_kernel(fmt::format("grid={}", grid),
                                     "buffer A fp32 bytes=6400\nvector relu A A cols=1600")));
  };
  CHECK(waves(4) == 103);
  CHECK(waves(5) == 206);
  CHECK(waves(8) == 206);
}

TEST_CASE("resident blocks hide each other's waits") {
  const auto with = [](int resident) {
    return cycles(
        replay_text(one_core(), one_kernel(fmt::format("grid=64 resident={}", resident),
                                           "buffer A fp32 bytes=6400\nload A cols=1600 "
                                           "address=block*8192\nvector relu A A cols=1600")));
  };
  CHECK(with(1) > 64 * 180);
  CHECK(with(3) < 64 * 105);
}

}  // namespace
}  // namespace xsim::test
