#include "sim/report/json.hpp"

#include <ostream>

#include "sim/base/text.hpp"
#include "sim/report/report.hpp"

namespace xsim {

Json to_json(const Fields& fields) {
  Json object = Json::object();
  for (const auto& [name, value] : fields) {
    const std::size_t dot = name.find('.');
    Json& place =
        dot == std::string::npos ? object[name] : object[name.substr(0, dot)][name.substr(dot + 1)];
    std::visit(
        [&](const auto& held) {
          if constexpr (!std::is_same_v<decltype(held), const std::monostate&>) place = held;
        },
        value);
  }
  return object;
}

FieldValue field_at(const Json& entry, const std::string& path) {
  const Json* found = &entry;
  for (const std::string& key : split(path, ".")) {
    if (!found->contains(key)) return {};
    found = &found->at(key);
  }
  const Json& value = *found;
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_integer()) return value.get<Count>();
  if (value.is_number()) return value.get<double>();
  return value.is_string() ? FieldValue(value.get<std::string>()) : FieldValue();
}

std::string json_text(const Json& value, int indent, char blank) {
  return value.dump(indent, blank, false, Json::error_handler_t::replace);
}

void write_document(const Json& document, std::ostream& out) {
  Json whole{{"schema", 1}};
  whole.update(document);
  out << json_text(whole, 2) << '\n';
}

Json to_json(const RunResult& result) {
  Json document{{"machine", result.machine},
                {"workload", result.workload},
                {"fidelity", name_in(fidelity_names, result.fidelity)},
                {"total", to_json(total_fields(result))}};
  if (result.llm) {
    document["llm"] = to_json(llm_fields(*result.llm));
    document["llm"].update(to_json(llm_interval_fields(*result.llm)));
    for (const WeightPart& part : result.llm->weights) {
      document["llm"]["weights"].push_back({{"part", part.part},
                                            {"dtype", part.dtype},
                                            {"input_dtype", part.input_dtype},
                                            {"layers", part.layers},
                                            {"bytes", part.bytes}});
    }
  }
  for (const OpResult& op : result.ops) document["ops"].push_back(to_json(op_fields(op)));
  document["components"] = Json::object();
  for (const ComponentResult& component : result.components) {
    document["components"][component.name] =
        to_json(component_fields(component, result.total.time_s));
  }
  document["notes"] = result.notes;
  document["warnings"] = result.warnings;
  return document;
}

void write_json(const RunResult& result, std::ostream& out) {
  write_document(to_json(result), out);
}

}  // namespace xsim
