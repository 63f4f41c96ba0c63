#include "sim/studies/describe/machine_description.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

/// The peak of each dtype that the machine has arithmetic for, at the boost clock.
struct Peak {
  Dtype dtype;
  bool on_lanes;
  double flops;
};

double at_boost(const Machine& machine, double flops) {
  return flops * machine.boost_clock.hertz() / machine.clock.hertz();
}

std::vector<Peak> peaks_of(const Machine& machine) {
  std::vector<Peak> peaks;
  for (std::size_t i = 0; i < dtypes.size(); ++i) {
    const auto dtype = static_cast<Dtype>(i);
    if (!is_multiplied(dtype)) continue;
    const double arrays = machine.peak_flops(dtype);
    const double flops = arrays > 0 ? arrays : machine.peak_vector_flops(dtype);
    if (flops > 0) peaks.push_back({dtype, arrays == 0, at_boost(machine, flops)});
  }
  return peaks;
}

Fields peak_fields(const Machine& machine) {
  Fields fields{{"name", machine.name},
                {"clock_hz", machine.clock.hertz()},
                {"boost_clock_hz", machine.boost_clock.hertz()},
                {"cores", Count{std::ssize(machine.cores)}}};
  for (const Peak& peak : peaks_of(machine))
    fields.emplace_back("peak_tflop_s." + std::string(info(peak.dtype).name), peak.flops / 1e12);
  fields.insert(fields.end(),
                {{"vector_tflop_s", at_boost(machine, machine.peak_vector_flops()) / 1e12},
                 {"bandwidth_gb_s", machine.peak_bandwidth() / 1e9},
                 {"memory_bytes", machine.memory_capacity()}});
  if (const std::optional<Calibration>& errors = machine.calibration) {
    fields.insert(fields.end(), {{"calibration.median_error_pct", errors->median_error_pct},
                                 {"calibration.low_error_pct", errors->low_error_pct},
                                 {"calibration.high_error_pct", errors->high_error_pct},
                                 {"calibration.rows", errors->rows},
                                 {"calibration.is_prediction", !errors->relative.empty()}});
  }
  return fields;
}

std::string accuracy_of(const Machine& machine) {
  if (!machine.calibration) return "Its times are a prediction, whose error is not known.";
  const Calibration& errors = *machine.calibration;
  return fmt::format(
      "{} median error is {:.1f}% on {} measured rows; four in five lie from {:+.0f}% to {:+.0f}%.",
      errors.relative.empty()
          ? "Its"
          : "Its times are a prediction. For " + printable(errors.relative) + ", the",
      errors.median_error_pct, errors.rows, errors.low_error_pct, errors.high_error_pct);
}

Json settings_json(const std::vector<Setting>& settings) {
  Json result{{"set", Json::object()}, {"defaults", Json::object()}};
  for (const Setting& setting : settings)
    result[setting.is_default ? "defaults" : "set"][setting.name] = setting.text;
  return result;
}

void write_machine_json(const Machine& machine, std::ostream& out) {
  Json document = to_json(peak_fields(machine));
  document.update(settings_json(machine.settings));
  for (const Component& component : machine.components) {
    if (&component == machine.core_store()) continue;
    Json entry{{"type", component.type->name},
               {"count", component.count},
               {"added_by_default", component.is_default}};
    entry.update(settings_json(component.settings));
    document["components"][component.name] = entry;
  }
  for (std::size_t number = 0; number < machine.stores.size(); ++number)
    document["components"][machine.store(number).name]["base_address"] = base_of_store(number);
  write_document(document, out);
}

void write_settings(const std::vector<Setting>& settings, std::ostream& out) {
  for (const bool defaults : {false, true}) {
    std::vector<std::string> items;
    for (const Setting& setting : settings) {
      if (setting.is_default == defaults)
        items.push_back(setting.name + ": " + printable(setting.text));
    }
    write_wrapped(defaults ? "  defaults  " : "  set       ", items, out);
  }
}

void write_machine_text(const Machine& machine, std::ostream& out) {
  const bool boosts = machine.boost_clock.hertz() != machine.clock.hertz();
  out << fmt::format("{}: {} cores at {}{}\n", printable(machine.name), machine.cores.size(),
                     format_si(machine.clock.hertz(), "Hz"),
                     boosts ? " sustained; arithmetic peaks at the boost clock, " +
                                  format_si(machine.boost_clock.hertz(), "Hz")
                            : "");
  if (machine.throttles)
    out << fmt::format("The clock falls to keep the power within {}.\n",
                       format_si(machine.tdp_w, "W"));
  if (!machine.cores.empty()) out << accuracy_of(machine) << '\n';
  out << '\n';
  std::vector<TextRow> peaks;
  bool has_fp32_lanes = false;
  for (const Peak& peak : peaks_of(machine)) {
    has_fp32_lanes |= peak.on_lanes && peak.dtype == Dtype::fp32;
    peaks.push_back(
        {fmt::format("{}, {}", peak.on_lanes ? "lanes" : "arrays", info(peak.dtype).name),
         fmt::format("{:.5g} TFLOP/s", peak.flops / 1e12),
         fmt::format("ridge at {:.1f} flop/B", peak.flops / machine.peak_bandwidth())});
  }
  if (!machine.cores.empty() && !has_fp32_lanes)
    peaks.push_back(
        {"lanes, fp32",
         fmt::format("{:.5g} TFLOP/s", at_boost(machine, machine.peak_vector_flops()) / 1e12)});
  for (std::size_t engine = 1; engine < machine.engines.size(); ++engine) {
    const Component& unit = machine.components[machine.engines[engine]];
    const double flops = machine.flops_of(unit, Dtype::fp32);
    peaks.push_back({unit.name + ", fp32", fmt::format("{:.5g} TFLOP/s", flops / 1e12)});
  }
  if (const Component* units = machine.units_in_memory()) {
    for (const Dtype dtype : all_dtypes) {
      if (!is_multiplied(dtype) || !units->can.vector.rates.has(dtype)) continue;
      const double flops = machine.flops_of(*units, dtype);
      peaks.push_back({fmt::format("{}, {}", units->name, info(dtype).name),
                       fmt::format("{:.5g} TFLOP/s", flops / 1e12),
                       format_si(machine.bank_bandwidth(), "B/s") + " from its banks"});
    }
  }
  for (const Component& level : machine.components) {
    if (level.role() <= Role::vector_unit || level.is_default) continue;
    const Count capacity = level.can.capacity;
    peaks.push_back(
        {level.name, format_si(machine.bandwidth_of(level), "B/s"),
         capacity == 0 ? "" : fmt::format("{} x {}", level.count, format_bytes(capacity))});
  }
  write_columns(peaks, "lrl", out);
  for (std::size_t number = 1; number < machine.stores.size(); ++number)
    out << fmt::format("{}the addresses of {} start at {:#x}\n", number == 1 ? "\n" : "",
                       printable(machine.store(number).name), base_of_store(number));
  out << "\nmachine\n";
  write_settings(machine.settings, out);
  for (const Component& component : machine.components) {
    if (&component == machine.core_store()) continue;
    out << fmt::format("{} ({}{})\n", printable(component.name), component.type->name,
                       component.is_default ? ", added by default" : "");
    write_settings(component.settings, out);
  }
}

}  // namespace

void write_machine(const Machine& machine, Format format, std::ostream& out) {
  switch (format) {
    case Format::table: write_machine_text(machine, out); break;
    case Format::json: write_machine_json(machine, out); break;
    case Format::csv: write_csv_rows({peak_fields(machine)}, out); break;
  }
}

}  // namespace xsim
