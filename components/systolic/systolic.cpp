#include "components/common/compute_unit.hpp"
#include "components/common/registry.hpp"

namespace xsim {
namespace {

struct SystolicConfig {
  Count rows;
  Count cols;
  Dataflow dataflow;
  bool overlap_folds;
  DtypeRates rates;
  Count accumulators;

  [[nodiscard]] ArrayShape shape() const { return {rows, cols, dataflow, overlap_folds, rates}; }
};

class SystolicArray final : public ComputeUnit {
 public:
  enum Counter { macs = first_own_counter, folds, input_reads, weight_reads, output_writes };

  SystolicArray(sc_core::sc_module_name name, const Placement& placement,
                const SystolicConfig& config)
      : ComputeUnit(name, placement, 5),
        shape_(config.shape()),
        accumulators_(config.accumulators) {}

 private:
  Use take(const Command& command, Count index, Count pieces,
           std::span<Count> counters) const override {
    const MatmulShape piece = shape_.piece(command.shape, index, pieces);
    const auto [m, n, k] = piece;
    if (m == 0 || n == 0) return {};
    const Folds cut = shape_.folds(piece, command.dtype);
    const bool holds_outputs = shape_.dataflow == Dataflow::output_stationary;
    const bool holds_inputs = shape_.dataflow == Dataflow::input_stationary;
    const Count inputs = m * k * (holds_inputs ? 1 : cut.along_cols);
    const Count weights = k * n *
                          (holds_outputs  ? cut.along_rows
                           : holds_inputs ? cut.along_cols
                                          : 1);
    const Count output_passes = holds_outputs ? 1 : cut.along_rows;
    counters[macs] = checked_add(counters[macs], m * n * k);
    counters[folds] += cut.along_rows * cut.along_cols;
    counters[input_reads] += inputs;
    counters[weight_reads] += weights;
    counters[output_writes] += m * n * output_passes;

    Count bytes = row_bytes(command.dtype, inputs + weights);
    for (const TileUse& result : command.tiles().subspan(2)) {
      const Count passes = result.reads && result.writes ? 2 : 1;
      bytes += passes * scaled(result.bytes, m * n, command.shape.m * command.shape.n);
    }
    // Partial sums beyond the accumulators' depth go out and come back between folds.
    if (cut.stream > accumulators_) {
      const Count spilled = m * n / cut.stream * (cut.stream - accumulators_);
      bytes += 2 * (output_passes - 1) * row_bytes(Dtype::fp32, spilled);
    }
    return {shape_.occupancy(piece, command.dtype), bytes};
  }

  ArrayShape shape_;
  Count accumulators_;
};

DtypeRates read_rates(const Node& map) {
  if (map.kind != Node::Kind::map) throw ValueError("must be a map such as {int8: 2, fp32: 0.25}");
  DtypeRates rates;
  for (const Node& rate : map.children) {
    const Dtype dtype = parse_dtype(rate.key);
    if (is_blocked(dtype)) {
      throw ValueError(rate.key + " is converted before it reaches the array, so it has no rate");
    }
    rates.by_dtype.at(static_cast<std::size_t>(dtype)) = accepts::number(1.0 / 64, 64).read(rate);
  }
  return rates;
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
          .derived("rates", &C::rates, Accepts<DtypeRates>{"a map of dtype to rate", read_rates},
                   "1 for each dtype", "Multiply-accumulates of a PE in one cycle.")
          .optional("accumulators", &C::accumulators, accepts::count(1, Count{1} << 32), "4096",
                    "Partial sums that each column holds between folds (ws and is).");
  return {.name = "systolic",
          .role = Role::matrix_unit,
          .summary = "A systolic array of multiply-accumulate PEs.",
          .parameters = schema.parameters(),
          .counters = ComputeUnit::counters_with(
              {{"macs", Growth::work, "Multiply-accumulates, masked scores included."},
               {"folds", Growth::work, "Array-sized pieces of work."},
               {"input_reads", Growth::work, "Input values fed in."},
               {"weight_reads", Growth::work, "Weights fed in."},
               {"output_writes", Growth::work, "Sums that left the array, partial ones too."}}),
          .configure = configure_with(schema, [](const C& config, const Node&, Configured& result) {
            result.can.array = config.shape();
          })};
}

const Registered<SystolicArray, SystolicConfig> registered(systolic_type());

}  // namespace
}  // namespace xsim
