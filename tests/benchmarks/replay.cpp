#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "tests/benchmarks/benchmarks.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/support/address_patterns.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/statistics.hpp"

namespace xsim::test {
namespace {

constexpr Count requests = 500'000;

struct Device {
  const char* config;
  const char* peer_file;
  Count burst_bytes;
  /// DRAMsim3's stated requests a second on a stream and on random reads; 0 if none is stated.
  double stream_rate;
  double random_rate;
};

constexpr std::array<Device, 4> devices{{{"memory/ddr4", "DDR4_8Gb_x8_3200.ini", 64, 186e3, 159e3},
                                         {"memory/hbm2", "HBM2_8Gb_x128.ini", 64, 783e3, 136e3},
                                         {"memory/lpddr4", "LPDDR4_8Gb_x16_2400.ini", 128, 0, 0},
                                         {"memory/gddr6", "GDDR6_8Gb_x16.ini", 256, 0, 0}}};

/// DRAMsim3's program runs for a set number of cycles, so its rate is over what it served in the
/// cycles that xsim needed.
double peer_rate(const std::string& program, const std::string& device_file,
                 const std::string& trace, Count cycles) {
  const Scratch output;
  const Process peer = must_spawn(
      {program, device_file, "-c", std::to_string(cycles), "-t", trace, "-o", output.path("")});
  double served = 0;
  for (const auto& channel : nlohmann::json::parse(read_file(output.path("dramsim3.json")))) {
    served +=
        channel.at("num_read_cmds").get<double>() + channel.at("num_write_cmds").get<double>();
  }
  return served / peer.cpu_s;
}

}  // namespace

void benchmark_replay(const std::string& dramsim3, std::string dramsim3_configs) {
  if (!dramsim3.empty() && dramsim3_configs.empty()) {
    const std::filesystem::path folder = std::filesystem::absolute(dramsim3).parent_path();
    dramsim3_configs =
        folder / (std::filesystem::exists(folder / "configs") ? "configs" : "../configs");
  }
  std::cout << fmt::format(
      "Requests per CPU-second, parsing included; DRAMsim3 {}\n{:14} {:13} {:>8} {:>9} {:>7}\n",
      dramsim3.empty() ? "as stated" : "run here", "machine", "pattern", "xsim", "DRAMsim3",
      "ratio");
  const Scratch scratch;
  std::vector<double> ratios;
  for (const Device& device : devices) {
    for (const std::string_view pattern : address_patterns) {
      double peer = pattern == "stream_read"   ? device.stream_rate
                    : pattern == "random_read" ? device.random_rate
                                               : 0;
      if (dramsim3.empty() && device.stream_rate == 0) continue;
      const std::string trace =
          scratch.write("trace", address_pattern(pattern, requests, device.burst_bytes));
      const Process own = measure_xsim({"replay", device.config, trace, "--format", "json"});
      if (!dramsim3.empty()) {
        peer = peer_rate(dramsim3, dramsim3_configs + '/' + device.peer_file, trace,
                         nlohmann::json::parse(own.out).at("total").at("cycles"));
      }
      const double rate = requests / own.cpu_s;
      if (peer > 0) ratios.push_back(rate / peer);
      std::cout << fmt::format("{:14} {:13} {:7.0f}k", device.config, pattern, rate / 1e3)
                << (peer > 0 ? fmt::format(" {:8.0f}k {:6.1f}x", peer / 1e3, rate / peer) : "")
                << '\n'
                << std::flush;
    }
  }
  const double worst = *std::ranges::min_element(ratios);
  std::cout << fmt::format("median {:.1f}x (goal 20x: {}), worst {:.1f}x (goal 5x: {})\n",
                           median(ratios), verdict(median(ratios) >= 20), worst,
                           verdict(worst >= 5));
}

}  // namespace xsim::test
