#include "sim/studies/plan/layouts.hpp"

#include "sim/base/text.hpp"
#include "sim/machine/component/network_shape.hpp"
#include "sim/ops/common/op_kinds.hpp"

namespace xsim {

Override planned(const std::string& key, const std::string& value) {
  return VariedKey{key, {key + '=' + value}}.set_to(value);
}

bool is_given(const ServingCase& served, const std::string& key) {
  const std::vector<std::string> path = split(key, ".");
  if (path.front() == "serving") return served.settings.keys.find(path.back()) != nullptr;
  return served.llm.document.find("llm")->find(path.back()) != nullptr;
}

std::vector<Choice> grid_of(const std::vector<GridAxis>& axes) {
  constexpr std::size_t max_points = 1024;
  std::vector<Choice> grid{{}};
  for (const GridAxis& axis : axes) {
    if (grid.size() * axis.values.size() > max_points)
      throw InputError(axis.where, "the axes have over 1,024 combinations");
    for (const Choice& before : std::exchange(grid, {})) {
      for (const Node& value : axis.values)
        std::ranges::move(axis.changes_to(value), std::back_inserter(grid.emplace_back(before)));
    }
  }
  return grid;
}

std::vector<Choice> precisions_for(const ServingCase& served) {
  const LlmSource& llm = served.llm;
  const bool is_stated = llm.precision.base || llm.precision.weights || llm.request.linear_dtype ||
                         llm.model.quantization || llm.model.checkpoint;
  if (is_stated || served.machine.peak_flops(Dtype::fp8) == 0) return {{}};
  Choice fp8{planned("llm.linear_dtype", "fp8")};
  if (!llm.precision.kv && llm.model.has(Model::Mixer::full))
    fp8.push_back(planned("kv_dtype", "fp8"));
  return {{}, fp8};
}

Count node_chips(const Machine& machine) {
  constexpr Count usual = 8;
  const Component* link = machine.find(Role::link);
  if (link == nullptr) return 1;
  const Count size = std::any_cast<const LinkConfig&>(link->config).node_size;
  return size > 0 ? std::min(size, 2 * usual) : usual;
}

std::vector<Choice> layouts_for(const ServingCase& served, Count chip_limit) {
  for (const char* degree : {"tensor", "pipeline", "data", "expert"}) {
    if (is_given(served, std::string("llm.") + degree + "_parallel")) return {{}};
  }
  if (served.machine.find(Role::link) == nullptr) return {{}};
  const auto degree = [](const char* key, Count chips) {
    return planned(key, std::to_string(chips));
  };
  const auto in_node = std::bit_floor(static_cast<std::uint64_t>(node_chips(served.machine)));
  std::vector<Choice> layouts;
  for (Count chips = 1; chips <= std::min(chip_limit, max_chips); chips *= 2) {
    // A model whose heads do not divide further takes a pipeline too.
    Count tensor = std::min(chips, static_cast<Count>(in_node));
    while (served.llm.model.heads % tensor != 0) tensor /= 2;
    Choice& split = layouts.emplace_back(Choice{degree("llm.tensor_parallel", tensor)});
    if (chips > tensor) split.push_back(degree("llm.pipeline_parallel", chips / tensor));
    if (chips > 1 && served.llm.model.has(Model::Ffn::experts))
      layouts.push_back({degree("llm.data_parallel", chips), degree("llm.expert_parallel", chips)});
  }
  return layouts;
}

std::vector<Choice> step_limits_for(const ServingCase& served) {
  const auto smaller = [&](const char* key, Count usual, std::initializer_list<Count> values) {
    std::vector<Choice> choices{{}};
    for (const Count value : values) {
      if (value < usual && !is_given(served, key))
        choices.push_back({planned(key, std::to_string(value))});
    }
    return choices;
  };
  const serving::Policy& policy = served.settings.policy;
  std::vector<Choice> all;
  for (const Choice& sequences :
       smaller("serving.max_sequences", policy.max_sequences, {128, 32})) {
    for (Choice tokens : smaller("serving.max_step_tokens", policy.max_step_tokens, {2048, 512})) {
      tokens.insert(tokens.end(), sequences.begin(), sequences.end());
      all.push_back(std::move(tokens));
    }
  }
  return all;
}

}  // namespace xsim
