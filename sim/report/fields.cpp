#include "sim/report/fields.hpp"

#include "sim/base/text.hpp"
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
                 {"bottleneck", name_in(bottleneck_names, figures.bottleneck)},
                 {"roofline_time_s", figures.roofline_time_s},
                 {"roofline_tflop_s", share(real(figures.flops), figures.roofline_time_s) / 1e12},
                 {"energy_j", figures.energy_j},
                 {"power_w", figures.power_w()},
                 {"simulated_fraction", figures.simulated_fraction()},
                 {"time_low_s", figures.time_low_s()},
                 {"time_high_s", figures.time_high_s()},
                 {"host_time_s", figures.host_s}});
}

std::string placement_of(const OpResult& op) {
  std::string text;
  for (const auto& task : op.placement) {
    for (const auto& operand : task) {
      if (!text.empty()) text += &operand == task.data() ? "; " : ", ";
      text += operand.first + ": " + operand.second;
    }
  }
  return text;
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
  fields.emplace_back("tiling",
                      op.tilings.empty() ? FieldValue() : FieldValue(text_of(op.tilings)));
  if (op.occupancy.blocks > 0) add_occupancy(op.occupancy, fields);
  fields.emplace_back("limited_by", op.limited_by);
  fields.emplace_back("placement",
                      op.placement.empty() ? FieldValue() : FieldValue(placement_of(op)));
  if (op.throttled_hz) fields.emplace_back("throttled_clock_hz", *op.throttled_hz);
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
              {"energy_j", total.energy_j},
              {"power_w", total.power_w()}};
  } else {
    add_figures(total, fields);
    fields.insert(fields.end(), {{"chips", result.chips}, {"overlapped_s", result.overlapped_s}});
    fields.emplace_back("mean_utilization", result.mean_utilization());
    for (std::size_t i = 0; i < bottleneck_names.size(); ++i) {
      fields.emplace_back("time_by_bottleneck_s." + std::string(bottleneck_names.at(i)),
                          result.time_bound_by(static_cast<Bottleneck>(i)));
    }
    fields.emplace_back("limited_by", result.limited_by());
  }
  fields.emplace_back("area_mm2", result.area_mm2);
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
          {"tokens_per_s", llm.tokens_per_s},
          {"joules_per_token", llm.joules_per_token},
          {"active_parameters", llm.active_parameters},
          {"weight_bytes", llm.weight_bytes},
          {"kv_bytes", llm.kv_bytes},
          {"activation_bytes", llm.activation_bytes},
          {"memory_bytes_per_chip", llm.memory_bytes_per_chip},
          {"expert_bytes_per_step", llm.expert_bytes_per_step},
          {"state_bytes_per_sequence", llm.state_bytes_per_sequence},
          {"indexer_bytes_per_token", llm.indexer_bytes_per_token}};
}

Fields llm_interval_fields(const LlmResult& llm) {
  const auto tpot_s = [&](double shift_s) {
    return llm.tpot_s ? FieldValue(*llm.tpot_s + shift_s) : FieldValue();
  };
  return {{"ttft_low_s", llm.ttft_s - llm.ttft_margin_s},
          {"ttft_high_s", llm.ttft_s + llm.ttft_margin_s},
          {"tpot_low_s", tpot_s(-llm.tpot_margin_s)},
          {"tpot_high_s", tpot_s(llm.tpot_margin_s)}};
}

Fields component_fields(const ComponentResult& component, double time_s) {
  Fields fields{{"type", component.type}};
  fields.insert(fields.end(), component.counters.begin(), component.counters.end());
  fields.insert(fields.end(), component.ratios.begin(), component.ratios.end());
  fields.insert(fields.end(), {{"instances", component.instances},
                               {"load", component.load},
                               {"energy_j", component.energy_j},
                               {"power_w", share(component.energy_j, time_s)},
                               {"area_mm2", component.area_mm2}});
  if (component.dirty_bytes) fields.emplace_back("dirty_bytes", *component.dirty_bytes);
  if (!component.next.empty()) fields.emplace_back("next", component.next);
  if (component.peak_bytes_per_second > 0)
    fields.insert(fields.end(), {{"traffic_bytes", component.traffic_bytes},
                                 {"peak_gb_s", component.peak_bytes_per_second / 1e9}});
  return fields;
}

}  // namespace xsim
