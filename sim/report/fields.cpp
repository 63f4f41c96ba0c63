#include "sim/report/fields.hpp"

#include "sim/report/budget_report.hpp"

namespace xsim {
namespace {

FieldValue or_null(const std::optional<double>& value) {
  return value ? FieldValue(*value) : FieldValue();
}

void add_figures(const Figures& figures, Fields& fields) {
  const CyclesByCause& cycles = figures.cycles;
  fields.insert(fields.end(), {{"time_s", figures.time_s},
                               {"cycles", cycles.total()},
                               {"compute_cycles", cycles.compute()},
                               {"stall_cycles", cycles.total() - cycles.compute()}});
  for (std::size_t i = 0; i < cause_names.size(); ++i) {
    fields.emplace_back("cycles_by_cause." + std::string(cause_names.at(i)), cycles.spent.at(i));
  }
  fields.insert(fields.end(),
                {{"macs", figures.macs},
                 {"flops", figures.flops},
                 {"bytes", figures.bytes},
                 {"arithmetic_intensity", figures.arithmetic_intensity()},
                 {"dram_read_bytes", figures.dram_read_bytes},
                 {"dram_write_bytes", figures.dram_write_bytes},
                 {"tflop_s", figures.flops_per_second() / 1e12},
                 {"utilization", figures.utilization()},
                 {"bandwidth_utilization", figures.bandwidth_utilization()},
                 {"bottleneck",
                  std::string(bottleneck_names.at(static_cast<std::size_t>(figures.bottleneck)))},
                 {"roofline_time_s", figures.roofline_time_s},
                 {"roofline_tflop_s", share(real(figures.flops), figures.roofline_time_s) / 1e12},
                 {"energy_j", {}},
                 {"simulated_fraction", figures.simulated_fraction()}});
}

}  // namespace

void add_occupancy(const BlockOccupancy& occupancy, Fields& fields) {
  fields.insert(fields.end(), {{"blocks", occupancy.blocks},
                               {"resident_blocks", occupancy.resident},
                               {"waves", occupancy.waves()},
                               {"occupancy", occupancy.filled()}});
}

Fields op_fields(const OpResult& op) {
  Fields fields{{"name", op.name}, {"op", op.op}, {"count", op.count}};
  add_figures(op.figures, fields);
  fields.emplace_back("tiling", op.tiling.empty() ? FieldValue() : FieldValue(op.tiling));
  if (op.occupancy.blocks > 0) add_occupancy(op.occupancy, fields);
  add_budget(op.budget, fields);
  return fields;
}

Fields total_fields(const RunResult& result) {
  const Figures& total = result.total;
  Fields fields;
  if (result.ops.empty()) {
    fields = {{"time_s", total.time_s},
              {"cycles", total.cycles.total()},
              {"dram_read_bytes", total.dram_read_bytes},
              {"dram_write_bytes", total.dram_write_bytes},
              {"bandwidth_utilization", total.bandwidth_utilization()},
              {"energy_j", {}}};
  } else {
    add_figures(total, fields);
    fields.emplace_back("mean_utilization", result.mean_utilization());
    for (std::size_t i = 0; i < bottleneck_names.size(); ++i) {
      fields.emplace_back("time_by_bottleneck_s." + std::string(bottleneck_names.at(i)),
                          result.time_bound_by(static_cast<Bottleneck>(i)));
    }
  }
  if (result.replay) {
    fields.insert(fields.end(),
                  {{"requests", result.replay->requests},
                   {"bandwidth_gb_s", share(real(result.replay->bytes), total.time_s) / 1e9},
                   {"mean_read_latency_ns", or_null(result.replay->mean_read_latency_ns)}});
  }
  add_budget(result.budget, fields);
  return fields;
}

Fields llm_fields(const LlmResult& llm) {
  return {{"parameters", llm.parameters},
          {"kv_bytes_per_token", llm.kv_bytes_per_token},
          {"memory_bytes", llm.memory_bytes},
          {"fits", llm.fits},
          {"ttft_s", llm.ttft_s},
          {"tpot_s", or_null(llm.tpot_s)},
          {"tokens_per_s", llm.tokens_per_s}};
}

Fields component_fields(const ComponentResult& component) {
  Fields fields{{"type", component.type}};
  fields.insert(fields.end(), component.counters.begin(), component.counters.end());
  fields.insert(fields.end(), component.ratios.begin(), component.ratios.end());
  return fields;
}

}  // namespace xsim
