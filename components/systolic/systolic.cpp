#include "components/common/compute_unit.hpp"
#include "components/common/power_area.hpp"
#include "components/common/rates.hpp"
#include "components/common/registry.hpp"

namespace xsim {
namespace {

struct SystolicConfig {
  Count rows = 0;
  Count cols = 0;
  Dataflow dataflow = Dataflow::weight_stationary;
  bool overlap_folds = false;
  DtypeRates rates;
  Count accumulators = 0;
  Count patch = 0;
  Delay call_cost;
  Cycles command_overhead = 0;
  SparseSupport sparsity = SparseSupport::none;
  bool resumes_folds = false;

  [[nodiscard]] ArrayShape shape() const {
    return {rows,     cols,         dataflow, overlap_folds, rates, patch, command_overhead,
            sparsity, resumes_folds};
  }
};

class SystolicArray final : public ComputeUnit {
 public:
  enum Counter {
    macs = first_own_counter,
    folds,
    input_reads,
    weight_reads,
    output_writes,
    mac_slots,
    accumulator_bytes
  };

  SystolicArray(sc_core::sc_module_name name, const Placement& placement,
                const SystolicConfig& config)
      : ComputeUnit(name, placement, 7), shape_(config.shape()), depth_(config.accumulators) {}

 private:
  Use take(const Command& command, Count index, Count pieces,
           std::span<Count> counters) const override {
    const MatmulShape piece = shape_.piece(command.padded, command.dtype, index, pieces);
    const auto [m, n, k] = piece;
    if (m == 0 || n == 0) return {};
    const Folds cut = shape_.folds(piece, command.dtype);
    const bool holds_outputs = shape_.dataflow == Dataflow::output_stationary;
    const bool holds_inputs = shape_.dataflow == Dataflow::input_stationary;
    // The stationary operand is loaded once for a whole stream.
    const bool is_resumed = command.resumes && shape_.resumes_folds;
    const Count stationary_passes = is_resumed ? 0 : 1;
    const Count inputs = m * k * (holds_inputs ? stationary_passes : cut.along_cols);
    const Count weights = k * n *
                          (holds_outputs  ? cut.along_rows
                           : holds_inputs ? cut.along_cols
                                          : stationary_passes);
    const Count output_passes = holds_outputs ? stationary_passes : cut.along_rows;
    counters[macs] = checked_add(counters[macs], m * n * k);
    counters[folds] += is_resumed ? 0 : cut.along_rows * cut.along_cols;
    counters[input_reads] += inputs;
    counters[weight_reads] += weights;
    counters[output_writes] += m * n * output_passes;

    // Within a patch of the result, operands stay in registers from fold to fold.
    const std::span<const TileUse> tiles = command.tiles();
    Count bytes = row_bytes(
        command.dtype,
        (tiles[0].in_registers ? 0 : std::min(inputs, m * k * ceil_div(n, shape_.patch))) +
            (tiles[1].in_registers ? 0 : std::min(weights, k * n * ceil_div(m, shape_.patch))));
    Count sum_bytes = 0;
    for (const TileUse& result : tiles.subspan(2)) {
      const Count all = command.padded.m * command.padded.n;
      bytes += scaled(result.scratchpad_bytes(), m * n, all);
      if (result.in_accumulators) sum_bytes += scaled(result.moved_bytes(), m * n, all);
    }
    // Partial sums beyond the accumulators' depth go out and come back between folds.
    if (cut.stream > depth_) {
      const Count spilled = m * n / cut.stream * (cut.stream - depth_);
      (sum_bytes > 0 ? sum_bytes : bytes) +=
          2 * std::max<Count>(0, output_passes - 1) * row_bytes(Dtype::fp32, spilled);
    }
    counters[buffer_bytes] += bytes;
    counters[accumulator_bytes] += sum_bytes;
    counters[macs_in(shape_.rates.has(command.dtype) ? command.dtype : unpacked(command.dtype))] +=
        m * n * k;
    const Occupancy occupancy = shape_.occupancy(piece, command.dtype, command.resumes);
    counters[mac_slots] = checked_add(
        counters[mac_slots], rounded(real(occupancy.busy) * real(shape_.rows * shape_.cols) *
                                     shape_.rate_for(command.dtype)));
    return {occupancy, bytes, sum_bytes};
  }

  ArrayShape shape_;
  Count depth_;
};

/// An output-stationary array keeps its sums in the PEs.
Count depth_of(const Configured& unit) {
  const auto& config = std::any_cast<const SystolicConfig&>(unit.config);
  return config.dataflow == Dataflow::output_stationary ? 0 : config.accumulators;
}

ComponentType systolic_type() {
  using C = SystolicConfig;
  const auto schema =
      Schema<C>()
          .optional("rows", &C::rows, accepts::count(1, 65536), "128", "Rows of PEs.")
          .optional("cols", &C::cols, accepts::count(1, 65536), "128", "Columns of PEs.")
          .optional("dataflow", &C::dataflow, accepts::choice<Dataflow>({"os", "ws", "is"}), "ws",
                    "What stays in the PEs: outputs, weights or inputs.")
          .optional("overlap_folds", &C::overlap_folds, accepts::flag(), "false",
                    "Shadow registers let a fold load, and the last one drain, while another runs.")
          .derived("rates", &C::rates, accepts_rates({}), "1 for each dtype",
                   "Multiply-accumulates of a PE in one cycle; 0 for a dtype that it lacks.")
          .optional("accumulators", &C::accumulators, accepts::count(1, Count{1} << 32), "4096",
                    "Partial sums that each column holds between folds (ws and is).")
          .optional("patch", &C::patch, accepts::count(1, 65536), "1",
                    "The side of a square of results whose operands are read from the scratchpad "
                    "only once: a GPU's warp tile.")
          .optional("command_overhead", &C::command_overhead, accepts::cycles(100'000), "0 cycles",
                    "Lost between two commands, as at a GPU's barrier between steps along k.")
          .optional("sparsity", &C::sparsity,
                    accepts::choice<SparseSupport>({"none", "2:4", "any"}), "none",
                    "The N:M weights whose zeros it skips.")
          .optional("resumes_folds", &C::resumes_folds, accepts::flag(), "false",
                    "A fold fills and drains once, even if the scratchpad cuts its stream into "
                    "tiles, as SCALE-Sim counts it.")
          .optional("call_cost", &C::call_cost, accepts::delay(), "0 cycles",
                    "Added to the launch of each kernel that uses it.");
  return {.name = "systolic",
          .role = Role::matrix_unit,
          .summary = "A systolic array; also a GPU's tensor cores and a CPU's matrix unit.",
          .parameters = schema.parameters(),
          .counters = ComputeUnit::counters_with(
              {{"macs", Growth::work,
                "Multiply-accumulates of its commands, a library's padding and masked scores "
                "included."},
               {"folds", Growth::work, "Array-sized pieces of work."},
               {"input_reads", Growth::work, "Input values fed in."},
               {"weight_reads", Growth::work, "Weights fed in."},
               {"output_writes", Growth::work, "Sums that left the array, partial ones too."},
               {"mac_slots", Growth::work,
                "Multiply-accumulates that its busy cycles had room for. Beyond `macs`, they are "
                "PEs that a fold left idle."},
               {"accumulator_bytes", Growth::work,
                "Bytes that it read and wrote in an accumulator memory."}}),
          .configure = configure_with(schema,
                                      [](const C& config, const Node&, Configured& result) {
                                        result.can.array = config.shape();
                                        result.can.call_cost = config.call_cost;
                                      }),
          .pricing = array_costs(depth_of)};
}

const Registered<SystolicArray, SystolicConfig> systolic_entry(systolic_type());

}  // namespace
}  // namespace xsim
