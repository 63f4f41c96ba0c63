#include <set>

#include "tests/support/address_patterns.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"
#include "tests/support/statistics.hpp"

namespace xsim::test {
namespace {

double gb_per_second(const RunResult& result) {
  return real(result.replay.value().bytes) / result.total.time_s / 1e9;
}

Cycles on_ddr4(const std::string& trace, const Sets& sets = {}) {
  return cycles(replay_text(machine("memory/ddr4", sets), trace));
}

TEST_CASE("bandwidth, unloaded latency and energy agree with DRAMsim3's reference results",
          "[long]") {
  if (!has_reference_data()) return;
  std::vector<double> errors;
  for (const auto& row : read_csv(read_file(shared_path("memory/dram_reference.csv")))) {
    const std::string& device = row.at("device");
    CAPTURE(device, row.at("pattern"));
    const std::string trace =
        must_spawn({"python3", shared_path("memory/make_trace.py"), row.at("pattern"), "--requests",
                    row.at("requests"), "--request-bytes", row.at("request_bytes"), "--gap",
                    row.at("gap")})
            .out;
    const RunResult result =
        replay_text(machine("memory/" + device.substr(0, device.find('_'))), trace);
    errors.push_back(std::abs(gb_per_second(result) / std::stod(row.at("bandwidth_gb_s")) - 1));
    CHECK(errors.back() <= 0.15);
    CHECK(ratio(result, "dram", "row_hit_rate") ==
          Approx(std::stod(row.at("row_hit_rate"))).margin(0.01));
    CHECK(result.total.energy_j == Approx(std::stod(row.at("energy_nj")) * 1e-9).epsilon(0.1));
    if (row.at("pattern") == "unloaded") {
      CHECK(result.replay.value().mean_read_latency_ns.value() ==
            Approx(std::stod(row.at("mean_read_latency_ns"))).epsilon(0.03));
    }
  }
  CHECK(errors.size() == 36);
  CHECK(median(errors) <= 0.05);
}

// DRAMsim3 (commit 2981759) was offered 100,000 requests of each pattern, as fast as it took them.
// The file has the cycle of its last read's data or its last acceptance, whichever came later.
TEST_CASE("bandwidth agrees with DRAMsim3 on other patterns too", "[long]") {
  std::vector<double> errors;
  for (const auto& row : read_csv(read_file(source_path("tests/components/dramsim3_cycles.csv")))) {
    CAPTURE(row.at("device"), row.at("pattern"));
    const std::string trace =
        address_pattern(row.at("pattern"), 100'000, std::stoll(row.at("request_bytes")));
    errors.push_back(
        std::abs(std::stod(row.at("cycles")) /
                     real(cycles(replay_text(machine("memory/" + row.at("device")), trace))) -
                 1));
    CHECK(errors.back() <= 0.15);
  }
  CHECK(median(errors) <= 0.05);
}

TEST_CASE("a sequential read gets 85% of the datasheet's bandwidth, and beats a random one",
          "[long]") {
  const auto [standard, datasheet] = GENERATE(table<std::string, double>({{"ddr4", 25.6},
                                                                          {"ddr5", 38.4},
                                                                          {"lpddr4", 25.6},
                                                                          {"lpddr5", 51.2},
                                                                          {"gddr6", 56},
                                                                          {"hbm2", 256},
                                                                          {"hbm2e", 409.6},
                                                                          {"hbm3", 819.2},
                                                                          {"hbm3e", 1228.8}}));
  INFO(standard);
  const Machine chip = dram_standard(standard);
  CHECK(chip.peak_bandwidth() / 1e9 == Approx(datasheet));
  const Count burst = dram_of(chip).burst_bytes();
  const double sequential =
      gb_per_second(replay_text(chip, address_pattern("stream_read", 64 * MiB / burst, burst)));
  CHECK(sequential >= 0.85 * datasheet);
  CHECK(sequential <= datasheet);
  CHECK(sequential >=
        gb_per_second(replay_text(chip, address_pattern("random_read", 200'000, burst))));
}

TEST_CASE("timings in ns round up to cycles") {
  const Machine chip = dram_standard("ddr4", {"memory.tRCD=13.76ns", "memory.tRP=13.75ns"});
  CHECK(dram_of(chip).tRCD.cycles == 23);
  CHECK(dram_of(chip).tRP.cycles == 22);
}

TEST_CASE("single accesses take what the timings add up to") {
  constexpr Cycles closed = 1 + 22 + 22 + 4;
  CHECK(on_ddr4("0x0 READ 0") == closed);
  CHECK(on_ddr4("0x0 WRITE 0") == 1 + 22 + 16 + 4);
  CHECK(on_ddr4("0x0 READ 0\n0x40 READ 1000") == 1000 + closed - 22);
  CHECK(on_ddr4("0x0 READ 0\n0x40000 READ 1000") == 1000 + closed + 22);
  const Sets closed_page{"dram.page_policy=closed"};
  CHECK(on_ddr4("0x0 READ 0\n0x40 READ 1000", closed_page) == 1000 + closed);
  CHECK(on_ddr4("0x0 READ 0\n0x40000 READ 1000", closed_page) == 1000 + closed);
  // Rank 0 is refreshed at cycle 6240, for 560.
  CHECK(on_ddr4("0x0 READ 6240") == 6240 + 560 + closed - 1);
}

TEST_CASE("FR-FCFS lets a row hit overtake, and FCFS does not") {
  const std::string trace = "0x0 READ 0\n0x40000 READ 0\n0x40 READ 0\n";
  CHECK(counter(replay_text(machine("memory/ddr4"), trace), "dram", "activates") == 2);
  CHECK(counter(replay_text(machine("memory/ddr4", {"dram.scheduler=fcfs"}), trace), "dram",
                "activates") == 3);
}

TEST_CASE("a long pause is skipped, with its refreshes counted") {
  const RunResult result =
      replay_text(machine("memory/ddr4"), "0x0 READ 0\n0x0 READ 6240000000001000");
  CHECK(counter(result, "dram", "refreshes") == 1'000'000'000'000);
}

TEST_CASE("every request completes") {
  const std::string config =
      GENERATE("memory/ddr4", "memory/hbm2", "components/ddr5", "components/hbm3");
  const Sets sets = GENERATE(Sets{}, Sets{"read_queue=1", "write_buffer=1", "bank_queue=1"},
                             Sets{"scheduler=fcfs"}, Sets{"page_policy=closed", "write_buffer=2"});
  CAPTURE(config, sets);
  const std::string name = config.starts_with("memory") ? "dram" : "memory";
  Sets changes;
  for (const std::string& change : sets) changes.push_back(fmt::format("{}.{}", name, change));
  const Machine chip = machine(config, changes);
  const auto served = [&](const std::string& trace) {
    const RunResult result = replay_text(chip, trace);
    return counter(result, name, "read_bursts") + counter(result, name, "write_bursts") +
           counter(result, name, "joined_requests");
  };
  CHECK(served("0x0 READ 0\n0x0 WRITE 0") == 2);
  CHECK(served("0x0 WRITE 0\n0x1000 WRITE 0\n0x2000 WRITE 0") == 3);
  Random random(5);
  std::string crowded;
  for (int i = 0; i < 20'000; ++i) {
    const Count address = random.between(0, 7) * 64 + random.between(0, 11) * MiB;
    crowded += fmt::format("0x{:x} {} {}\n", address, random.among({"READ", "WRITE"}), i);
  }
  CHECK(served(crowded) == 20'000);
}

TEST_CASE("an address map gives every burst a place of its own") {
  const DramCoordinates sizes{{8, 3, 2, 4, 3, 5}};
  for (const bool hashed : {false, true}) {
    const AddressMap map({"column:2", "bank_group", "channel", "column", "bank", "rank", "row"},
                         sizes, hashed);
    std::set<std::array<Count, address_fields>> places;
    for (Count burst = 0; burst < Count{8} * 3 * 2 * 4 * 3 * 5; ++burst) {
      const DramCoordinates at = map.locate(burst);
      REQUIRE(std::ranges::equal(at.values, sizes.values, std::less()));
      REQUIRE(places.insert(at.values).second);
    }
  }
}

TEST_CASE("hashing spreads a stride that would fall on one bank") {
  std::string trace;
  for (Count i = 0; i < 2000; ++i) trace += fmt::format("0x{:x} READ 0\n", i * 256 * KiB);
  CHECK(on_ddr4(trace) > 4 * on_ddr4(trace, {"dram.address_hash=true"}));
}

}  // namespace
}  // namespace xsim::test
