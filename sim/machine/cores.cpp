#include "sim/machine/cores.hpp"

#include <fmt/core.h>
#include <algorithm>

namespace xsim {
namespace {

void assign_functions(Machine& machine) {
  const auto unit_of = [&](std::size_t engine) -> Component& {
    return machine.components[machine.engines[engine]];
  };
  if (Component& first = unit_of(0); first.keys.find("functions") != nullptr)
    first.warnings.push_back(fmt::format(
        "{}: {}.functions has no effect, since the first vector unit runs all that no other does",
        first.place_of("functions").text(), first.name));
  for (std::size_t engine = 1; engine < machine.engines.size(); ++engine) {
    for (const VectorFunction function : unit_of(engine).can.functions) {
      std::size_t& runner = machine.engine_of.at(static_cast<std::size_t>(function));
      if (runner != 0 && runner != engine)
        reject(unit_of(engine).keys, "functions",
               fmt::format("{} runs {} already", unit_of(runner).name, info(function).name));
      runner = engine;
    }
  }
  for (std::size_t engine = 1; engine < machine.engines.size(); ++engine) {
    const Component& unit = unit_of(engine);
    for (std::size_t i = 0; unit.can.functions.empty() && i < vector_functions.size(); ++i) {
      if (vector_functions.at(i).special > 0 && machine.engine_of.at(i) == 0)
        machine.engine_of.at(i) = engine;
    }
    if (std::ranges::count(machine.engine_of, engine) == 0)
      throw InputError(unit.keys.where,
                       unit.name + ": it has nothing to run; list its `functions`");
  }
}

}  // namespace

void group_into_cores(Machine& machine) {
  if (std::ranges::none_of(machine.components, is_dma, &Component::role)) return;
  const Component& dma = machine.dma();
  machine.cores.assign(dma.count, {});
  for (const Component& unit : machine.components) {
    if (unit.role() > Role::vector_unit) continue;
    if (unit.role() == Role::vector_unit) machine.engines.push_back(machine.index_of(unit));
    const bool is_further = unit.role() == Role::vector_unit && machine.engines.size() > 1;
    if (is_further && unit.count < dma.count)
      throw InputError(unit.place_of("count"),
                       fmt::format("{}.count: each of the {} cores needs one, to run its functions",
                                   unit.name, dma.count));
    for (Core& core : machine.cores) {
      if (is_further) core.further_vectors.emplace_back();
    }
    for (Count i = 0; i < unit.count; ++i) {
      Core& core = machine.cores[unit.instance_behind(i, dma)];
      (is_further                         ? core.further_vectors.back()
       : unit.role() == Role::matrix_unit ? core.arrays
                                          : core.vectors)
          .push_back(i);
    }
  }
  assign_functions(machine);
  const Component* array = machine.find(Role::matrix_unit);
  machine.unit_kinds = {array != nullptr ? machine.index_of(*array) : SIZE_MAX};
  std::ranges::copy(machine.engines, std::back_inserter(machine.unit_kinds));
}

}  // namespace xsim
