#include "sim/studies/describe/json_schema.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ostream>

#include "sim/base/text.hpp"
#include "sim/frontend/llm/family.hpp"
#include "sim/input/bundled.hpp"
#include "sim/input/yaml_reader.hpp"
#include "sim/machine/extends.hpp"
#include "sim/ops/common/op_kinds.hpp"
#include "sim/report/json.hpp"
#include "sim/studies/describe/topics.hpp"

namespace xsim {
namespace {

Json reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }
Json having(const std::string& key) { return {{"required", {key}}}; }
Json having(const std::string& key, const Json& value) {
  return {{"required", {key}}, {"properties", {{key, value}}}};
}
Json any_of(std::initializer_list<Json> choices) { return {{"anyOf", std::vector(choices)}}; }
Json types(const std::vector<std::string>& names) { return {{"type", names}}; }

/// Parses `text` as a JSON number, or else returns it as a string.
Json literal(const std::string& text) {
  const Json value = Json::parse(text, nullptr, false);
  return value.is_number() || value.is_boolean() ? value : Json(text);
}

/// A whole number is written without a fraction.
Json bound(double value) {
  const bool is_whole = std::abs(value) <= 0x1p53 && value == std::floor(value);
  return is_whole ? Json(static_cast<Count>(value)) : Json(value);
}

Json values_of(const Parameter& parameter) {
  if (!parameter.words.empty()) return {{"enum", parameter.words}};
  const Domain& domain = parameter.domain;
  // A number may be text, as "64 KiB" and "1e6" are.
  Json numeric{{"type", {"number", "string"}}, {"pattern", "^[-+.0-9]"}};
  switch (domain.kind) {
    case Domain::Kind::flag: return {{"type", "boolean"}};
    case Domain::Kind::integer:
    case Domain::Kind::number:
      numeric.update({{"minimum", bound(domain.min)}, {"maximum", bound(domain.max)}});
      return numeric;
    case Domain::Kind::quantity: return numeric;
    case Domain::Kind::other: break;
  }
  return Json::object();
}

/// A map with the keys of these topics and no others.
Json map_of(const std::vector<std::string>& names) {
  Json map{{"type", {"object", "null"}}, {"additionalProperties", false}};
  static const std::vector<Topic> topics = all_topics();
  for (const std::string& name : names) {
    for (const Parameter& parameter : std::ranges::find(topics, name, &Topic::name)->parameters) {
      Json key{{"description", fmt::format("{} Accepts: {}.", parameter.doc, parameter.accepts)}};
      key.update(values_of(parameter));
      if (parameter.absent == Parameter::Absent::takes_default)
        key["default"] = literal(parameter.fallback);
      map["properties"][parameter.name] = key;
    }
  }
  return map;
}

Json versioned(Json map) {
  map["properties"]["version"] = {{"description", "Of the file's format."}, {"const", 1}};
  return map;
}

Json extensible(Json map, const SearchPath& search_path) {
  map["properties"]["extends"] = {{"description", "A file or a bundled name to start from."},
                                  {"type", "string"},
                                  {"examples", bundled_names(search_path)}};
  return versioned(std::move(map));
}

void constrain(Json& map, const std::string& key, const Json& rule) {
  map["properties"][key]["allOf"] = Json::array({rule});
}

Json name_or(const Json& map, const SearchPath& search_path) {
  return {{"if", types({"object"})},
          {"then", map},
          {"else", {{"type", {"string", "null"}}, {"examples", bundled_names(search_path)}}}};
}

/// The keys of a component are those of its type, which it may also take from a bundled part. If
/// it inherits its type from some other file, they must all be those of one type.
void define_components(Json& definitions) {
  std::map<std::string, std::vector<std::string>> parts;
  for (const std::string& part : bundled_names(part_search_path())) {
    const Node keys = expand_component(read_yaml_file(*find_bundled(part_search_path(), part)));
    if (const Node* type = keys.find("type")) parts[type->text].push_back(part);
  }
  Json component{{"type", {"object", "null"}}};
  for (const std::string& type : component_type_names()) {
    definitions["type_" + type] = extensible(map_of({"component", type}), part_search_path());
    std::vector<std::string> names = parts[type];
    const std::string part = fmt::format("^(components/)?({})([.]yaml)?$", fmt::join(names, "|"));
    names.insert(names.begin(), type);
    const Json is_of_type =
        any_of({having("type", {{"enum", names}}), having("extends", {{"pattern", part}})});
    component["allOf"].push_back({{"if", is_of_type}, {"then", reference("type_" + type)}});
    component["else"]["anyOf"].push_back(reference("type_" + type));
    for (const std::string& name : names) component["properties"]["type"]["enum"].push_back(name);
  }
  component["if"] = having("type");
  definitions["component"] = component;
}

Json config_schema() {
  Json definitions;
  Json machine = extensible(map_of({"machine"}), machine_search_path());
  constrain(machine, "stack", name_or(reference("stack"), stack_search_path()));
  constrain(machine, "calibration", map_of({"calibration"}));
  constrain(machine, "components",
            {{"type", {"object", "null"}}, {"additionalProperties", reference("component")}});
  definitions["machine"] = machine;
  definitions["stack"] = extensible(map_of({"stack"}), stack_search_path());
  definitions["host_link"] = versioned(map_of({"host_link"}));
  Json& engine = definitions["engine"] = versioned(map_of({"engine"}));
  constrain(engine, "stack", reference("stack"));
  constrain(engine, "serving", map_of({"serving"}));
  define_components(definitions);
  const Json otherwise{
      {"if", having("type")},
      {"then", reference("component")},
      {"else", any_of({reference("machine"), reference("component"), reference("stack"),
                       reference("host_link"), reference("engine")})}};
  return {{"title", "An xsim machine, or a component, a stack, an engine or a host link of one"},
          {"if", having("components")},
          {"then", reference("machine")},
          {"else", otherwise},
          {"definitions", definitions}};
}

Json model_map() {
  Json model = extensible(map_of({"model"}), model_search_path());
  model["properties"]["model_type"]["examples"] = Family::names();
  for (const auto& [key, meaning] : Family::own_keys()) {
    if (!model["properties"].contains(key))
      model["properties"][key] = {{"description", "Some families' " + meaning + '.'}};
  }
  // A config.json that was pasted whole has keys that xsim ignores.
  return {{"if", any_of({having("architectures"), having("transformers_version"),
                         having("text_config")})},
          {"else", model}};
}

Json workload_schema() {
  Json op = having("op", {{"enum", names_in(op_kinds())}});
  op["type"] = "object";
  for (const OpKind& kind : op_kinds()) {
    Json keys = map_of({"op", kind.name, "precision"});
    for (const Parameter& parameter : kind.parameters) {
      if (parameter.absent == Parameter::Absent::is_error)
        keys["required"].push_back(parameter.name);
    }
    op["allOf"].push_back({{"if", having("op", {{"const", kind.name}})}, {"then", keys}});
  }
  Json llm = map_of({"llm", "model"});
  constrain(llm, "model", name_or(reference("model"), model_search_path()));
  Json workload = versioned(map_of({"workload", "precision"}));
  constrain(workload, "llm", llm);
  Json serving = map_of({"serving"});
  constrain(serving, "prefill", map_of({"prefill"}));
  constrain(workload, "serving", serving);
  constrain(workload, "ops", {{"type", "array"}, {"minItems", 1}, {"items", op}});
  for (const char* section : {"onnx", "scalesim"}) constrain(workload, section, map_of({section}));
  Json is_family;
  for (const Parameter& section : Family::parameters()) {
    if (section.name != "extends") is_family["anyOf"].push_back(having(section.name));
  }
  return {
      {"title", "An xsim workload, a model, or a family of models"},
      {"if",
       any_of({having("model_type"), having("hidden_size"), having("extends"), having("reads")})},
      {"then", {{"if", is_family}, {"then", reference("family")}, {"else", reference("model")}}},
      {"else", reference("workload")},
      {"definitions",
       {{"workload", workload},
        {"model", model_map()},
        {"family", versioned(map_of({"family"}))}}}};
}

}  // namespace

void write_json_schema(FileKind kind, std::ostream& out) {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"type", "object"}};
  schema.update(kind == FileKind::config ? config_schema() : workload_schema());
  out << json_text(schema, 1, '\t') << '\n';
}

}  // namespace xsim
