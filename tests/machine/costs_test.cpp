// Whatever buys speed costs area or energy, by the rules of docs/energy.md.

#include <set>

#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

const char* const costed_chip = R"(
clock: 1 GHz
components:
  array: {type: systolic, count: 4, rows: 32, cols: 32}
  vector: {type: simd, count: 4, width: 1024 bit}
  buffer: {type: scratchpad, count: 4, size: 512 KiB, banks: 16, bank_width: 32 B}
  noc: {type: interconnect, link_width: 64 B}
  l2: {type: cache, count: 2, size: 1 MiB, bank_width: 32 B, mshrs: 16}
  memory: {type: hbm2}
  link: {type: link, bandwidth: 50 GB/s}
)";

Costs costs_in(const Machine& chip, const std::string& name) {
  return std::ranges::find(chip.components, name, &Component::name)->costs;
}

Costs costs_with(const std::string& name, const Sets& sets = {}) {
  return costs_in(machine(costed_chip, sets), name);
}

double total_area(const Machine& chip) {
  double area = 0;
  for (const Component& each : chip.components) area += real(each.count) * each.costs.area_mm2;
  return area;
}

/// Changes for the faster, each after the settings that it needs, and the keys that cost nothing.
struct SpeedKeys {
  std::string component;
  std::vector<std::string> faster;
  /// Delays of a circuit, which describe a design and have no rule of cost.
  std::string timings;
  /// Choices between circuits of about one size, and facts about what lies off the chip.
  std::string choices;
  std::string config = costed_chip;
};

const std::map<std::string, SpeedKeys>& speed_keys() {
  static const std::map<std::string, SpeedKeys> keys{
      {"systolic",
       {"array",
        {"rows=64", "cols=64", "dataflow=os; dataflow=ws", "overlap_folds=true", "rates={int8: 2}",
         "rates={fp32: 2}", "accumulators=8192", "patch=64", "sparsity=2:4",
         "sparsity=2:4; sparsity=any"},
        "command_overhead call_cost",
        "resumes_folds"}},
      {"simd",
       {"core",
        {"clock=5GHz", "width=1024bit", "alus=4", "special_interval=1 cycle", "load_ports=3",
         "store_ports=2", "vectors_per_load=2", "issue_width=8", "window=512", "registers=64",
         "rates={int8: 8}", "simt=true", "register_file=64KiB", "load_queue=256"},
        "latency load_latency command_overhead issue_share exp_instructions convert_instructions "
        "reduction_overhead dot_overhead split_overhead sum_instructions block_instructions "
        "block_product_instructions",
        "functions",
        "cpu"}},
      {"scratchpad",
       {"buffer",
        {"size=1MiB", "banks=32", "bank_width=64B", "ports=3", "request_size=8KiB",
         "requests_in_flight=128"},
        "latency",
        ""}},
      {"cache",
       {"l2",
        {"clock=2GHz", "size=2MiB", "ways=16", "line=32B", "sector=16B",
         "replacement=random; replacement=lru",
         "write_policy=write_through; write_policy=write_back", "write_buffer=16; mshrs=32",
         "mshr_targets=32", "write_buffer=32", "queue_depth=16", "banks=8", "bank_width=64B",
         "prefetcher=stream", "prefetcher=stream; prefetcher=stride",
         "prefetcher=stream; prefetch_degree=8", "prefetcher=stream; prefetch_streams=32"},
        "hit_latency",
        "write_allocate fetches_on_write holds"}},
      {"interconnect",
       {"noc",
        {"clock=2GHz", "topology=mesh", "topology=mesh; topology=torus", "link_width=128B",
         "target_link_width=1KiB", "queue_depth=64", "multicast=false; multicast=true", "dies=2",
         "dies=2; die_link_width=256B"},
        "latency hop_latency die_latency",
        "interleave address_hash mesh_columns"}},
      {"dram",
       {"memory",
        {"clock=1.2GHz", "channels=64", "bus_width=128bit", "burst_length=8",
         "burst_cycles=4; burst_cycles=2", "tCCD_S=4 cycles; tCCD_S=2 cycles", "ranks=4",
         "bank_groups=8", "banks_per_group=8", "row_size=4KiB", "rows=65536", "read_queue=128",
         "write_buffer=128", "bank_queue=16", "longest_run=64"},
        "CL CWL tRCD tRCD_WR tRP tRAS tRC tCCD_L tCCD_L_WR tRRD_S tRRD_L tFAW t32AW tWTR_S tWTR_L "
        "tWR tRTP tRTRS tRTW tPPD tRFC tRFC_PB tRREFD tPBR2PBR tREFI write_timeout",
        "ranks_are_stack_ids dual_command_bus scheduler bank_order page_policy refresh "
        "row_hit_limit overtake_limit write_drain_threshold address_map address_hash"}},
      {"ideal_memory",
       {"hbm",
        {"bandwidth=2TB/s", "write_bandwidth=1TB/s", "weight_bandwidth=1TB/s"},
        "latency",
        "size",
        "extends: npu\ncomponents: {hbm: {type: ideal_memory, bandwidth: 1 TB/s}}"}},
      {"link",
       {"link",
        {"bandwidth=100GB/s"},
        "latency uplink_latency network_latency",
        // The switches and the adapters are not on the chip.
        "topology packet_payload packet_header core_bandwidth shape node_size switch_size "
        "uplink_bandwidth reduction_bandwidth adapter_bandwidth adapters leaf_size "
        "oversubscription"}}};
  return keys;
}

bool costs_more(const Costs& after, const Costs& before) {
  return after.area_mm2 > before.area_mm2 ||
         (after.area_mm2 == before.area_mm2 &&
          std::ranges::any_of(after.joules, [&](const auto& event) {
            return event.second > before.joules.at(event.first);
          }));
}

TEST_CASE("every key that buys speed costs area or energy") {
  for (const ComponentType* type : component_types()) {
    const SpeedKeys& keys = speed_keys().at(type->name);
    const std::vector<std::string> free = split(keys.timings + ' ' + keys.choices, " ");
    std::set<std::string> covered(free.begin(), free.end());
    for (const std::string& change : keys.faster) {
      INFO(type->name << ": " << change);
      Sets sets;
      for (const std::string& part : split(change, ";"))
        sets.push_back(keys.component + '.' + std::string(trim(part)));
      const Costs after = costs_in(machine(keys.config, sets), keys.component);
      covered.insert(split(sets.back(), ".=").at(1));
      sets.pop_back();
      CHECK(costs_more(after, costs_in(machine(keys.config, sets), keys.component)));
    }
    const std::vector<std::string> declared = names_in(type->parameters);
    CHECK(covered == std::set(declared.begin(), declared.end()));
  }
  CHECK(total_area(machine(costed_chip, {"command_window=64"})) > total_area(machine(costed_chip)));
}

TEST_CASE("rates, banks, link widths and accumulators cost area, and energy for each event") {
  const auto [name, change, event] = GENERATE(table<std::string, std::string, std::string>(
      {{"array", "array.rates.int8=4", "macs_int8"},
       {"array", "array.accumulators=1000000", "macs_int8"},
       {"array", "array.sparsity=2:4", "macs_bf16"},
       {"buffer", "buffer.banks=1024", "load_bytes"},
       {"buffer", "buffer.ports=4", "load_bytes"},
       {"noc", "noc.link_width=4KiB", "read_bytes"}}));
  INFO(change);
  const Costs before = costs_with(name);
  const Costs after = costs_with(name, {change});
  CHECK(after.area_mm2 > 1.01 * before.area_mm2);
  CHECK(after.static_w.value() > before.static_w.value());
  CHECK(after.joules.at(event) > 1.05 * before.joules.at(event));
}

TEST_CASE("areas and energies are those worked out by hand") {
  // A PE: 680 * (0.59 + 4 * 0.1 / 4) + 180 = 649.2 um2. Sums: 32 * 16 KiB at 0.4922 mm2 a MiB.
  const Costs array =
      costs_with("array", {"array.rates={fp32: 0, tf32: 0, fp16: 0, fp8: 0, bf16: 1, int8: 4}"});
  CHECK(array.area_mm2 == Approx(0.664781 + 0.246094));
  CHECK(array.joules.at("macs_int8") * 1e12 == Approx(0.11));
  // Two ports on 512 + 16 * 2.5 KiB, one on 8 KiB of staging, and 64 entries of 57.6 um2.
  const Costs buffer = costs_with("buffer");
  CHECK(buffer.area_mm2 == Approx(0.471680 + 0.003845 + 0.003686));
  // That is the area of 0.97364 MiB with one port.
  CHECK(buffer.joules.at("load_bytes") * 1e12 == Approx(0.875 * (1 + 0.986731)));
  // Links of 4 * 64 + 2 * 128 B, 8 crosspoints of 1024 bits, and 128 queued flits.
  const Costs noc = costs_with("noc");
  CHECK(noc.area_mm2 == Approx(1.024 + 0.004608 + 0.011218));
  CHECK(noc.joules.at("read_bytes") * 1e12 == Approx(0.8 * (4 + 1.019719 / 2)));
  CHECK(costs_with("link").area_mm2 == Approx(5.3));
}

TEST_CASE(
    "energy follows the square of the voltage that the clock needs, and leakage the voltage") {
  const auto [clock, volts] = GENERATE(table<std::string, double>(
      {{"2 GHz", 1.2}, {"1.5 GHz", 0.975}, {"600 MHz", 0.57}, {"100 MHz", 0.55}}));
  const double ratio = volts / 0.75;
  const Costs before = costs_with("array");
  const Costs after = costs_with("array", {"clock=" + clock});
  CHECK(after.joules.at("macs_bf16") * 1e12 == Approx(0.59 * ratio * ratio));
  CHECK(after.static_w.value() == Approx(0.14 * ratio * before.area_mm2));
  CHECK(after.area_mm2 == before.area_mm2);
  for (const char* off_chip : {"memory", "link"})
    CHECK(costs_with(off_chip, {"clock=" + clock}).joules == costs_with(off_chip).joules);
}

TEST_CASE("a given energy follows the voltage only from a given nominal clock") {
  Sets sets{"array.mac_energy={bf16: 1 pJ}", "leakage=1W", "array.area=1mm2", "clock=2GHz"};
  CHECK(costs_with("array", sets).joules.at("macs_bf16") == 1e-12);
  CHECK(costs_with("array", sets).static_w == 1);
  sets.emplace_back("nominal_clock=1GHz");
  CHECK(costs_with("array", sets).joules.at("macs_bf16") * 1e12 == Approx(2.56));
  CHECK(costs_with("array", sets).static_w.value() == Approx(1.6));
}

TEST_CASE("a process scales the default figures, and neither the given ones nor a time") {
  const Sets at_5_nm{"process=5 nm"};
  CHECK(costs_with("array", at_5_nm).joules.at("macs_bf16") * 1e12 == Approx(0.59 * 0.7));
  CHECK(costs_with("buffer", at_5_nm).area_mm2 == Approx(0.475525 * 0.78 + 0.003686 * 0.67));
  CHECK(costs_with("link", at_5_nm).area_mm2 == Approx(50 * (0.075 + 0.031 * 0.67)));
  CHECK(costs_with("memory", at_5_nm).joules == costs_with("memory").joules);
  // Halfway from 10 to 16 nm, on a logarithmic scale.
  CHECK(costs_with("array", {"process=12.6491nm"}).joules.at("macs_bf16") * 1e12 ==
        Approx(0.59 * std::sqrt(1.2 * 1.6)));

  const Machine given =
      machine(costed_chip, {"process=28nm", "array.pe_area=1000um2", "leakage=1W",
                            "array.mac_energy={int8: 1 pJ}", "buffer.mib_area=2mm2",
                            "buffer.byte_energy=3pJ", "noc.area=7mm2", "noc.static_power=2W"});
  CHECK(costs_in(given, "array").area_mm2 == Approx(1.024));
  CHECK(costs_in(given, "array").static_w.value() == Approx(1.024));
  CHECK(costs_in(given, "array").joules.at("macs_int8") == 1e-12);
  CHECK(costs_in(given, "array").joules.at("macs_bf16") > 2 * 0.59e-12);
  CHECK(costs_in(given, "buffer").area_mm2 == 1);
  CHECK(costs_in(given, "buffer").joules.at("load_bytes") * 1e12 == Approx(3));
  CHECK(costs_in(given, "noc").area_mm2 == 7);
  CHECK(costs_in(given, "noc").static_w == 2);

  const Workload matmul = one_op("op: matmul, m: 99, n: 99, k: 99");
  CHECK(cycles(run(given, matmul)) == cycles(run(machine(costed_chip), matmul)));
}

TEST_CASE("a bad process or voltage gets its place") {
  const auto [line, cause] = GENERATE(
      table<std::string, std::string>({{"process: 5", "no unit"},
                                       {"process: N5", "not a number"},
                                       {"process: 1 nm", "out of range: 2 nm to 65 nm"},
                                       {"nominal_voltage: 1 W", "wrong unit"},
                                       {"nominal_voltage: 0.5 V", "min_voltage, 0.55 V, must be"},
                                       {"threshold_voltage: 750 mV", "must be below"},
                                       {"min_voltage: 0.8 V", "must be below"}}));
  const std::string config = "extends: npu\n" + line;
  CHECK_THAT(error_of([&] { return machine(config); }), Contains(".yaml:2:") && Contains(cause));
}

TEST_CASE("a voltage or an area without effect gets a warning") {
  const auto warnings = [](const Sets& sets) { return machine(costed_chip, sets).caveats; };
  CHECK_THAT(warnings({"min_voltage=0.6V"}).at(0), Contains("min_voltage has no effect"));
  CHECK_THAT(warnings({"nominal_voltage=0.8V"}).at(0), Contains("runs at its nominal_clock"));
  CHECK_THAT(warnings({"clock=1MHz", "threshold_voltage=0.2V"}).at(0),
             Contains("runs at its min_voltage"));
  CHECK(warnings({"clock=1MHz", "min_voltage=0.6V", "nominal_voltage=0.8V"}).empty());
  CHECK(warnings({"noc.clock=2GHz", "threshold_voltage=0.2V"}).empty());
  CHECK_THAT(warnings({"memory.pin_area=1um2", "memory.channel_area=1mm2"}).at(0),
             Contains("pin_area has no effect"));
  CHECK(machine("cpu", {"dram.channel_area=1mm2"}).caveats.empty());
}

}  // namespace
}  // namespace xsim::test
