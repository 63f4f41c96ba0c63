#include "sim/studies/describe/topics.hpp"

#include <fmt/format.h>

#include <ostream>

#include "sim/frontend/import/importers.hpp"
#include "sim/frontend/llm/family.hpp"
#include "sim/frontend/llm/model.hpp"
#include "sim/frontend/workload_loader.hpp"
#include "sim/input/bundled.hpp"
#include "sim/machine/engine.hpp"
#include "sim/machine/machine_loader.hpp"
#include "sim/ops/common/op_kinds.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"
#include "sim/serving/settings.hpp"
#include "sim/studies/crossover/offload.hpp"
#include "sim/studies/sweep/sweep_file.hpp"

namespace xsim {
namespace {

std::string fallback_of(const Parameter& parameter) {
  if (parameter.absent == Parameter::Absent::is_error) return "required";
  return parameter.absent == Parameter::Absent::is_derived ? '(' + parameter.fallback + ')'
                                                           : parameter.fallback;
}

Json to_list(const std::vector<Fields>& rows) {
  Json list = Json::array();
  for (const Fields& row : rows) list.push_back(to_json(row));
  return list;
}

}  // namespace

std::vector<Topic> all_topics() {
  std::vector<Topic> topics{
      {"machine", "Machines",
       "The top level of a config. It may also have `extends` and `version`.",
       machine_parameters()},
      {"stack", "Machines", "The software that drives the chip.", stack_parameters()},
      {"engine", "Machines", "A serving engine's file. It may also have `version`.",
       engine_parameters()},
      {"calibration", "Machines", "The errors of a fitted config.",
       calibration_schema().parameters()},
      {"host_link", "Machines", "The way to an accelerator, for `xsim dispatch --link`.",
       host_link_schema().parameters()},
      {"component", "Machines", "What every component may have, besides `extends`.",
       common_component_parameters()}};
  for (const ComponentType* type : component_types()) {
    Topic& topic =
        topics.emplace_back(Topic{type->name, "Component types", type->summary, type->parameters});
    std::ranges::copy(type->pricing.parameters, std::back_inserter(topic.parameters));
    for (const CounterInfo& counter : type->counters)
      topic.counters.emplace_back(counter.name, counter.doc);
    for (const RatioInfo& ratio : type->ratios) topic.counters.emplace_back(ratio.name, ratio.doc);
  }
  topics.push_back({"workload", "Workloads",
                    "The top level of a workload. It may also have `version`.",
                    workload_parameters()});
  topics.push_back(
      {"precision", "Workloads", "What a workload, or any op, may have.", precision_parameters()});
  topics.push_back({"llm", "Workloads", "A whole model's prefill and decoding.", llm_parameters()});
  topics.push_back(
      {"serving", "Workloads", "How an `llm` is served.", serving::serving_parameters()});
  topics.push_back(
      {"prefill", "Workloads", "The prefill workers of `serving`.", serving::prefill_parameters()});
  topics.push_back({"model", "Workloads", "A model, in Hugging Face's words where it has any.",
                    model_parameters()});
  topics.push_back({"family", "Workloads", "A family of models. It may also have `version`.",
                    Family::parameters()});
  topics.push_back({"onnx", "Workloads", "An ONNX graph.", onnx_parameters()});
  topics.push_back({"scalesim", "Workloads", "A SCALE-Sim topology.", topology_parameters()});
  topics.push_back(
      {"sweep", "Workloads", "A sweep's file. It may also have `version`.", sweep_parameters()});
  topics.push_back({"op", "Workloads", "What every op may have.", common_op_parameters()});
  for (const OpKind& kind : op_kinds())
    topics.push_back({kind.name, "Ops", kind.summary, kind.parameters});
  return topics;
}

void write_topic(const Topic& topic, Format format, std::ostream& out) {
  std::vector<Fields> rows;
  std::vector<TextRow> table{{"key", "default", "accepts", "meaning"}};
  for (const Parameter& parameter : topic.parameters) {
    rows.push_back({{"name", parameter.name},
                    {"default", fallback_of(parameter)},
                    {"accepts", parameter.accepts},
                    {"doc", parameter.doc}});
    table.push_back({parameter.name, fallback_of(parameter), parameter.accepts, parameter.doc});
  }
  if (format == Format::csv) return write_csv_rows(rows, out);
  std::vector<Fields> counters;
  std::vector<TextRow> counter_table{{"counter", "meaning"}};
  for (const auto& [name, doc] : topic.counters) {
    counters.push_back({{"name", name}, {"doc", doc}});
    counter_table.push_back({name, doc});
  }
  if (format == Format::json) {
    return write_document({{"name", topic.name},
                           {"summary", topic.summary},
                           {"parameters", to_list(rows)},
                           {"counters", to_list(counters)}},
                          out);
  }
  out << topic.name << ": " << topic.summary << "\n\n";
  write_columns(table, "llll", out);
  if (counters.empty()) return;
  out << '\n';
  write_columns(counter_table, "ll", out);
}

void write_topic_list(Format format, std::ostream& out) {
  std::vector<Fields> rows;
  std::vector<TextRow> table;
  std::string group;
  for (const Topic& topic : all_topics()) {
    rows.push_back({{"name", topic.name}, {"group", topic.group}, {"summary", topic.summary}});
    table.push_back(
        {std::exchange(group, topic.group) == topic.group ? "" : group, topic.name, topic.summary});
  }
  if (format == Format::csv) return write_csv_rows(rows, out);
  const std::vector<std::string> machines = bundled_names(machine_search_path());
  const std::vector<std::string> workloads = bundled_names(workload_search_path());
  if (format == Format::json) {
    return write_document(
        {{"topics", to_list(rows)}, {"machines", machines}, {"workloads", workloads}}, out);
  }
  write_columns(table, "lll", out);
  out << fmt::format(
      "\nBundled machines and parts: {}\nBundled workloads and models: {}\n"
      "\n`xsim describe NAME` shows a topic's keys, or a machine's peaks and settings.\n",
      fmt::join(machines, ", "), fmt::join(workloads, ", "));
}

void write_reference(std::ostream& out) {
  out << "# Reference\n\nEvery key and counter. `xsim describe --reference` writes this page from "
         "the "
         "declarations in the\nsource. A default in brackets is derived from other keys.\n";
  std::string group;
  for (const Topic& topic : all_topics()) {
    if (std::exchange(group, topic.group) != topic.group) out << "\n## " << group << '\n';
    out << fmt::format(
        "\n### {}\n\n{}\n\n| Key | Default | Accepts | Meaning |\n|---|---|---|---|\n", topic.name,
        topic.summary);
    for (const Parameter& parameter : topic.parameters) {
      out << fmt::format("| `{}` | {} | {} | {} |\n", parameter.name, fallback_of(parameter),
                         parameter.accepts, parameter.doc);
    }
    if (!topic.counters.empty()) out << "\n| Counter | Meaning |\n|---|---|\n";
    for (const auto& [name, doc] : topic.counters) out << fmt::format("| `{}` | {} |\n", name, doc);
  }
}

}  // namespace xsim
