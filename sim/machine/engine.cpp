#include "sim/machine/engine.hpp"

#include "sim/base/text.hpp"
#include "sim/input/bundled.hpp"
#include "sim/input/yaml_reader.hpp"

namespace xsim {
namespace {

const Schema<EngineFile>& engine_schema() {
  static const auto schema =
      Schema<EngineFile>()
          .derived("stack", &EngineFile::stack, accepts::node("a map"), "none",
                   "The host's costs, as defaults for the keys of a machine's `stack`.")
          .derived("serving", &EngineFile::serving, accepts::node("a map"), "none",
                   "How it schedules, as defaults for the keys of a workload's `serving`.");
  return schema;
}

}  // namespace

const std::vector<Parameter>& engine_parameters() { return engine_schema().parameters(); }

EngineFile read_engine(const std::string& path) {
  Node document = read_yaml_file(path);
  document.expect_map("an engine");
  take_format_version(document);
  EngineFile engine = engine_schema().parse(document, "");
  engine.stack.expect_map("stack");
  engine.serving.expect_map("serving");
  return engine;
}

std::string add_engine_keys(Node& stack) {
  const Node* named = stack.find("engine");
  if (named == nullptr) return "";
  const std::string name = located(named->where, "engine", [&] { return named->value(); });
  if (lower(name) == "none") return "";
  std::string path = find_file(engine_search_path(), name, named->where);
  for (EngineFile engine = read_engine(path); Node & key : engine.stack.children) {
    if (stack.find(key.key) == nullptr) stack.children.push_back(std::move(key));
  }
  return path;
}

}  // namespace xsim
