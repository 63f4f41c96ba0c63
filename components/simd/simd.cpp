#include "components/common/compute_unit.hpp"
#include "components/common/power_area.hpp"
#include "components/common/rates.hpp"
#include "components/common/registry.hpp"
#include "sim/base/text.hpp"
#include "sim/machine/component/lane_matmul.hpp"

namespace xsim {
namespace {

constexpr Count lane_bytes = 4;

struct SimdConfig {
  std::optional<Clock> clock;
  std::vector<VectorFunction> functions;
  Count width = 0;
  Count alus = 0;
  Delay special_interval;
  Delay latency;
  Count load_ports = 0;
  Count store_ports = 0;
  Delay load_latency;
  Count vectors_per_load = 0;
  Count issue_width = 0;
  Count window = 0;
  Count registers = 0;
  DtypeRates rates = DtypeRates::only(Dtype::fp32);
  bool simt = false;
  Count register_file = 0;
  Count load_queue = 0;
  Cycles command_overhead = 0;
  double issue_share = 0;
  LoopCosts loops;
  VectorShape shape;
};

class VectorUnit final : public ComputeUnit {
 public:
  enum Counter { elements = first_own_counter, flops, macs };

  VectorUnit(sc_core::sc_module_name name, const Placement& placement, const SimdConfig& config)
      : ComputeUnit(name, placement, 3), shape_(config.shape), matmul_(config.shape) {}

 private:
  Use take(const Command& command, Count index, Count pieces,
           std::span<Count> counters) const override {
    const bool is_matmul = command.verb == Verb::matmul;
    const auto [all_rows, all_cols, depth] = command.padded;
    const auto [rows, cols] = shape_.piece(all_rows, all_cols, index, pieces);
    const Count values = rows * cols;
    if (values == 0) return {};
    Count bytes = 0;
    for (const TileUse& tile : command.tiles()) bytes += tile.scratchpad_bytes();
    bytes = scaled(bytes, values, all_rows * all_cols);
    counters[buffer_bytes] += bytes;
    if (is_matmul) {
      counters[macs_in(shape_.computes_in(command.dtype))] += values * depth;
      counters[macs] = checked_add(counters[macs], values * depth);
      return {shape_.in_core_cycles(matmul_.occupancy(
                  {rows, cols, depth}, {command.dtype, command.source_dtype, command.transposed})),
              bytes};
    }
    counters[elements] += values;
    counters[flops] += values * info(command.function).flops_per_element;
    if (command.function == VectorFunction::convert)
      return {shape_.conversion(command.source_dtype, command.dtype, rows, cols), bytes};
    return {shape_.occupancy(command.function, rows, cols, command.dtype, command.source_dtype),
            bytes};
  }

  [[nodiscard]] double issue_share() const override { return shape_.issue_share; }

  VectorShape shape_;
  LaneMatmul matmul_;
};

void complete_simd(SimdConfig& config, const Node& keys, Configured& result) {
  constexpr Cycles longest_latency = 10'000;
  const Clock clock = config.clock.value_or(result.clock);
  if (config.width % lane_bytes != 0) reject(keys, "width", "must be a multiple of 32 bit");
  if (!config.rates.has(Dtype::fp32))
    reject(keys, "rates", "fp32 cannot be 0: other dtypes fall back on it");
  if (clock.cycles(config.latency) > longest_latency)
    reject(keys, "latency", "is over 10000 cycles");
  if (clock.cycles(config.load_latency) > longest_latency)
    reject(keys, "load_latency", "is over 10000 cycles");
  const Count load_ports = config.load_ports > 0 ? config.load_ports : 2 * config.alus;
  const Count store_ports = config.store_ports > 0 ? config.store_ports : config.alus;
  const Count issue_width =
      config.issue_width > 0 ? config.issue_width : config.alus + load_ports + store_ports + 1;
  const Cycles latency = clock.cycles(config.latency);
  config.shape = {.lanes = config.width / lane_bytes,
                  .alus = config.alus,
                  .special_interval = clock.cycles(config.special_interval),
                  .latency = latency,
                  .pipeline = {issue_width,
                               config.window,
                               {config.alus, load_ports, store_ports},
                               {std::max<Cycles>(1, latency),
                                std::max<Cycles>(1, clock.cycles(config.load_latency)), 1}},
                  .vectors_per_load = config.vectors_per_load,
                  .registers = config.registers,
                  .rates = config.rates,
                  .simt = config.simt,
                  .command_overhead = config.command_overhead,
                  .issue_share = config.issue_share,
                  .cycle_length = result.clock.hertz() / clock.hertz(),
                  .loops = config.loops};
  result.clock = clock;
  result.can.functions = config.functions;
  result.can.vector = config.shape;
  result.can.capacity = config.register_file;
  result.can.bytes_in_flight = config.load_queue * config.width;
}

Accepts<std::vector<VectorFunction>> accepts_functions() {
  const Accepts<std::size_t> word = accepts::word(names_in(vector_functions));
  return {"a list of vector functions", [word](const Node& list) {
            std::vector<VectorFunction> functions;
            for (const std::string& name : list.values())
              functions.push_back(
                  static_cast<VectorFunction>(word.read(Node::scalar("", name, list.where))));
            if (functions.empty()) throw ValueError("name at least one, or leave the key out");
            return functions;
          }};
}

Schema<LoopCosts> loop_schema() {
  const Accepts<double> instructions = accepts::number(0, 256);
  return Schema<LoopCosts>()
      .optional("exp_instructions", &LoopCosts::exp_instructions, instructions, "0",
                "If not 0, an exp is so many instructions on the ALUs, and only divisions take "
                "`special_interval`.")
      .optional("convert_instructions", &LoopCosts::convert_instructions, instructions, "0",
                "For each vector that a function loads or stores in another dtype than fp32.")
      .optional("dot_overhead", &LoopCosts::dot_overhead, instructions, "0",
                "Cycles lost for each row of weights in dot products, to start its loop and store "
                "its sums.")
      .optional("split_overhead", &LoopCosts::split_overhead, instructions, "0",
                "Cycles lost for each vector of such a row, if its length is no whole number of "
                "vectors: most of its loads then cross a line.")
      .derived("sum_instructions", &LoopCosts::sum_instructions, accepts::number(0.1, 256),
               "one for each bit of a lane's number", "To add up the lanes of a dot product.")
      .optional("reduction_overhead", &LoopCosts::reduction_overhead, accepts::cycles(100'000),
                "0 cycles",
                "Lost for each row and reduction, while the next loop waits for its result.")
      .optional(
          "block_instructions", &LoopCosts::block_instructions, instructions, "0",
          "In integer dot products with a block format: to unpack a vector of weights and its "
          "scales. The dtype's own count is the least.")
      .optional("block_product_instructions", &LoopCosts::block_product_instructions, instructions,
                "0", "The same to multiply it by a row of the input, and scale the sums.");
}

ComponentType simd_type() {
  using C = SimdConfig;
  using accepts::count;
  const auto schema =
      Schema<C>()
          .derived("clock", &C::clock, accepts::clock(), "the machine's", "Its own clock.")
          .derived("functions", &C::functions, accepts_functions(), "those with exp or reciprocal",
                   "The vector functions that it runs, if it is not the first vector unit. The "
                   "first runs the rest.")
          .optional("width", &C::width, accepts::bytes(lane_bytes, 1 * MiB), "4096 bit",
                    "Of a vector. A lane has 32 bits.")
          .optional("alus", &C::alus, count(1, 64), "2", "Ports for arithmetic, FMAs included.")
          .optional("special_interval", &C::special_interval, accepts::delay(), "1 cycle",
                    "Between two vectors in the unit for exp and reciprocal.")
          .optional("latency", &C::latency, accepts::delay(), "4 cycles",
                    "Of an arithmetic instruction.")
          .derived("load_ports", &C::load_ports, count(1, 128), "2 * alus",
                   "Loads that issue in a cycle.")
          .derived("store_ports", &C::store_ports, count(1, 128), "alus",
                   "Stores that issue in a cycle.")
          .optional("load_latency", &C::load_latency, accepts::delay(), "4 cycles",
                    "From a load of data that is near to its use.")
          .optional("vectors_per_load", &C::vectors_per_load, count(1, 16), "1",
                    "Registers that one load or store moves.")
          .derived("issue_width", &C::issue_width, count(1, 512), "all ports",
                   "Instructions that enter the window in a cycle.")
          .optional("window", &C::window, count(1, 4096), "128",
                    "Instructions among which ready ones may overtake.")
          .optional("registers", &C::registers, count(3, 256), "32",
                    "Vector registers that a micro-kernel may use.")
          .derived("rates", &C::rates, accepts_rates(C{}.rates), "fp32 alone",
                   "Multiply-accumulates of a lane in one instruction: int8: 4 is VNNI or DP4A. "
                   "Other dtypes are converted to fp32.")
          .optional("command_overhead", &C::command_overhead, accepts::cycles(100'000), "0 cycles",
                    "Lost after each matmul command: a loop's set-up, its exit and a barrier.")
          .include(&C::loops, loop_schema())
          .optional("issue_share", &C::issue_share, accepts::number(0, 1), "0",
                    "The share of its busy cycles in which the core's arrays cannot issue, as on a "
                    "GPU, where both are fed by the same warps.")
          .optional(
              "simt", &C::simt, accepts::flag(), "false",
              "The lanes are threads, as on a GPU. Ops are then mapped to grids of thread blocks.")
          .derived("register_file", &C::register_file, accepts::bytes(1, 1 * GiB), "none",
                   "Room for tiles that blocks keep in registers; without it they lie in the "
                   "scratchpad.")
          .optional("load_queue", &C::load_queue, count(1, 4096), "64",
                    "When `next` is a cache: loads and stores that may be unanswered.");
  return {.name = "simd",
          .role = Role::vector_unit,
          .summary = "A CPU's core, a GPU's lanes or an NPU's vector unit.",
          .parameters = schema.parameters(),
          .counters = ComputeUnit::counters_with(
              {{"elements", Growth::work, "Values that vector functions processed."},
               {"flops", Growth::work, "Floating-point operations on them."},
               {"macs", Growth::work, "Multiply-accumulates of matmuls."}}),
          .configure = configure_with(schema, complete_simd),
          .pricing = lanes_costs()};
}

const Registered<VectorUnit, SimdConfig> simd_entry(simd_type());

}  // namespace
}  // namespace xsim
