#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

/// Four cores and four fast memories, so that only the links matter.
RunResult across(const std::string& keys, const std::string& attributes, const std::string& load) {
  const Machine chip = machine(
      "clock: 1 GHz\ncomponents:\n  buffer: {type: scratchpad, count: 4, size: 1 MiB}\n"
      "  noc: {type: interconnect, link_width: 16 B, interleave: 1 MiB" +
      keys + "}\n  hbm: {type: hbm3, count: 4, refresh: none}");
  return replay_text(chip, one_kernel(attributes, "buffer A int8 bytes=1048576\nload A " + load));
}

const std::string mesh_in_a_row = ", topology: mesh, mesh_columns: 4";

TEST_CASE("a crossing adds the latency both ways, and a mesh each hop's") {
  const auto far = [](const std::string& keys) {
    return cycles(across(keys, "", "cols=32 address=3*1048576"));
  };
  // Whole multiples of 5 cycles keep the phase of the memory's clock.
  CHECK(far(", latency: 13 cycles") - far(", latency: 8 cycles") == 2 * 5);
  CHECK(far(mesh_in_a_row + ", hop_latency: 5 cycles") - far("") == 2 * 3 * 5);
}

TEST_CASE("a crossbar contends only at its ports, and a mesh on its links") {
  constexpr double one_transfer = 262144.0 / 16;
  const auto transfers = [&](const std::string& keys, const std::string& target) {
    return real(cycles(across(keys, "grid=4", "cols=262144 address=1048576*" + target))) /
           one_transfer;
  };
  CHECK(transfers("", "(3-block)") == Approx(1).epsilon(0.05));
  CHECK(transfers("", "0") == Approx(4).epsilon(0.05));
  CHECK(transfers(mesh_in_a_row, "block") == Approx(1).epsilon(0.05));
  // Two transfers each way share the link in the middle.
  CHECK(transfers(mesh_in_a_row, "(3-block)") == Approx(2).epsilon(0.05));
}

TEST_CASE("a shared load is read once and delivered to all") {
  const std::string topology = GENERATE(as<std::string>{}, "", mesh_in_a_row);
  const std::string load = "cols=65536 address=0 shared=1";
  const RunResult shared = across(topology, "grid=4 cluster=4", load);
  CHECK(shared.total.dram_read_bytes == 65536);
  CHECK(counter(shared, "buffer", "load_bytes") == 4 * 65536);
  CHECK(across(topology + ", multicast: false", "grid=4 cluster=4", load).total.dram_read_bytes ==
        4 * 65536);
}

}  // namespace
}  // namespace xsim::test
