#include <fmt/format.h>

#include <iostream>

#include "sim/cli/command.hpp"
#include "sim/cli/topics.hpp"
#include "sim/config/bundled.hpp"
#include "sim/core/text.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

std::vector<Dtype> array_dtypes(const Machine& machine) {
  std::vector<Dtype> plain;
  for (std::size_t i = 0; i < dtypes.size() && machine.find(Role::matrix_unit) != nullptr; ++i) {
    if (!is_blocked(static_cast<Dtype>(i))) plain.push_back(static_cast<Dtype>(i));
  }
  return plain;
}

Fields peak_fields(const Machine& machine) {
  Fields fields{{"name", machine.name},
                {"clock_hz", machine.clock.hertz()},
                {"cores", Count{std::ssize(machine.cores)}}};
  for (const Dtype dtype : array_dtypes(machine)) {
    fields.emplace_back("peak_tflop_s." + std::string(info(dtype).name),
                        machine.peak_flops(dtype) / 1e12);
  }
  fields.insert(fields.end(), {{"vector_tflop_s", machine.peak_vector_flops() / 1e12},
                               {"bandwidth_gb_s", machine.peak_bandwidth() / 1e9},
                               {"memory_bytes", machine.memory_capacity()}});
  return fields;
}

Json settings_json(const std::vector<Setting>& settings) {
  Json result{{"set", Json::object()}, {"defaults", Json::object()}};
  for (const Setting& setting : settings)
    result[setting.is_default ? "defaults" : "set"][setting.name] = setting.text;
  return result;
}

void write_machine_json(const Machine& machine) {
  Json document = to_json(peak_fields(machine));
  document.update(settings_json(machine.settings));
  for (const Component& component : machine.components) {
    Json entry{{"type", component.type->name},
               {"count", component.count},
               {"added_by_default", component.is_default}};
    entry.update(settings_json(component.settings));
    document["components"][component.name] = entry;
  }
  write_document(document, std::cout);
}

void write_settings(const std::vector<Setting>& settings) {
  for (const bool defaults : {false, true}) {
    std::vector<std::string> items;
    for (const Setting& setting : settings) {
      if (setting.is_default == defaults)
        items.push_back(setting.name + ": " + printable(setting.text));
    }
    write_wrapped(defaults ? "  defaults  " : "  set       ", items, std::cout);
  }
}

void write_machine_text(const Machine& machine) {
  std::cout << fmt::format("{}: {}, {} cores\n\n", printable(machine.name),
                           format_si(machine.clock.hertz(), "Hz"), machine.cores.size());
  std::vector<TextRow> peaks;
  for (const Dtype dtype : array_dtypes(machine)) {
    const double flops = machine.peak_flops(dtype);
    peaks.push_back({fmt::format("arrays, {}", info(dtype).name),
                     fmt::format("{:.5g} TFLOP/s", flops / 1e12),
                     fmt::format("ridge at {:.1f} flop/B", flops / machine.peak_bandwidth())});
  }
  if (!machine.cores.empty()) {
    peaks.push_back(
        {"vector units", fmt::format("{:.5g} TFLOP/s", machine.peak_vector_flops() / 1e12)});
  }
  for (const Component& level : machine.components) {
    if (level.role() < Role::scratchpad) continue;
    const Count capacity = level.can.capacity;
    peaks.push_back(
        {level.name, format_si(machine.bandwidth_of(level), "B/s"),
         capacity == 0 ? "" : fmt::format("{} x {}", level.count, format_bytes(capacity))});
  }
  write_columns(peaks, "lrl", std::cout);
  std::cout << "\nmachine\n";
  write_settings(machine.settings);
  for (const Component& component : machine.components) {
    std::cout << fmt::format("{} ({}{})\n", printable(component.name), component.type->name,
                             component.is_default ? ", added by default" : "");
    write_settings(component.settings);
  }
}

void describe_machine(const Arguments& arguments) {
  const Machine machine = machine_from(arguments.subject, arguments);
  switch (arguments.format) {
    case Format::table: write_machine_text(machine); break;
    case Format::json: write_machine_json(machine); break;
    case Format::csv: write_csv_rows({peak_fields(machine)}, std::cout); break;
  }
}

}  // namespace

void describe_command(const Arguments& arguments) {
  const std::vector<Topic> topics = all_topics();
  const auto topic = std::ranges::find(topics, lower(arguments.subject), &Topic::name);
  if (!arguments.subject.empty() && topic == topics.end()) {
    const bool may_be_topic =
        arguments.subject.find_first_of("./") == std::string::npos && arguments.subject != "-";
    std::error_code ignored;
    if (may_be_topic && !find_bundled(machine_shelf(), arguments.subject) &&
        !std::filesystem::exists(arguments.subject, ignored) &&
        !std::filesystem::exists(arguments.subject + ".yaml", ignored)) {
      std::vector<std::string> choices = names_in(topics);
      std::ranges::copy(bundled_names(machine_shelf()), std::back_inserter(choices));
      throw InputError({}, unknown_name("type or machine", arguments.subject, choices));
    }
    return describe_machine(arguments);
  }
  if (!arguments.assignments.empty())
    throw InputError({"--set"}, "this changes a machine; name one");
  if (arguments.reference) return write_reference(std::cout);
  if (topic == topics.end()) return write_topic_list(arguments.format, std::cout);
  write_topic(*topic, arguments.format, std::cout);
}

}  // namespace xsim
