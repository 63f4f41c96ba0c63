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

/// Each dtype goes to the arrays with the highest peak for it. A block format that none has goes
/// where its values do.
void assign_dtypes(Machine& machine) {
  const auto peak = [&](std::size_t kind, Dtype dtype) {
    const Component& unit = machine.components[machine.unit_kinds[kind]];
    const bool has_it = unit.role() == Role::matrix_unit && unit.can.array.rates.has(dtype);
    return has_it ? real(unit.count) * unit.can.array.macs_per_cycle(dtype) : 0;
  };
  const auto best_for = [&](Dtype dtype) {
    std::size_t best = 0;
    for (std::size_t kind = 1; kind < machine.unit_kinds.size(); ++kind)
      best = peak(kind, dtype) > peak(best, dtype) ? kind : best;
    return best;
  };
  std::vector<bool> has_work(machine.unit_kinds.size());
  for (const Dtype dtype : all_dtypes) {
    const Dtype taken = peak(best_for(dtype), dtype) > 0 ? dtype : unpacked(dtype);
    const std::size_t kind = machine.array_of.at(static_cast<std::size_t>(dtype)) = best_for(taken);
    if (peak(kind, taken) > 0) has_work[kind] = true;
  }
  const auto kinds = std::ranges::count(machine.components, Role::matrix_unit, &Component::role);
  for (std::size_t kind = 0; kinds > 1 && kind < has_work.size(); ++kind) {
    const Component& unit = machine.components[machine.unit_kinds[kind]];
    if (unit.role() == Role::matrix_unit && !has_work[kind])
      throw InputError(unit.keys.where,
                       unit.name +
                           ": it has nothing to run, since each dtype goes to the arrays "
                           "with the highest peak for it; set the others' `rates` for one to 0");
  }
}

bool works_in_memory(const Machine& machine, const Component& unit) {
  return machine.behind(unit)->role() == Role::memory;
}

void check_units_in_memory(const Machine& machine, const Component& units) {
  const auto refuse = [&](const char* key, const std::string& cause) {
    throw InputError(units.place_of(key), fmt::format("{}: {}", units.name, cause));
  };
  const Component& memory = *machine.behind(units);
  const Component& lanes = machine.require(Role::vector_unit);
  if (&lanes == &units) refuse("next", "list the cores' own vector unit before it");
  if (machine.kind_in_memory)
    refuse("next", machine.units_in_memory()->name + " works in a memory already");
  if (machine.find(Role::cache) != nullptr || lanes.can.vector.simt || units.can.vector.simt)
    refuse("next", "units can work in a memory only on a machine without caches or `simt` lanes");
  const BankAccess& banks = memory.can.bank_access;
  const Count channels = memory.count * banks.channels;
  if (units.count % channels != 0 || units.count > channels * banks.banks_per_channel)
    refuse("count", fmt::format("each of the {} channels of {} takes 1 to {} units, so the count "
                                "is a multiple of {} up to {}",
                                channels, memory.name, banks.banks_per_channel, channels,
                                channels * banks.banks_per_channel));
}

void list_unit_kinds(Machine& machine) {
  const Component* first_array = machine.find(Role::matrix_unit);
  std::vector<std::size_t>& kinds = machine.unit_kinds;
  kinds = {first_array != nullptr ? machine.index_of(*first_array) : SIZE_MAX};
  for (const Component& unit : machine.components) {
    if (unit.role() == Role::vector_unit && !works_in_memory(machine, unit))
      kinds.push_back(machine.engines.emplace_back(machine.index_of(unit)));
  }
  for (Component& unit : machine.components) {
    if (unit.role() == Role::matrix_unit && &unit != first_array)
      kinds.push_back(machine.index_of(unit));
    if (unit.role() != Role::vector_unit || !works_in_memory(machine, unit)) continue;
    check_units_in_memory(machine, unit);
    machine.kind_in_memory = kinds.size();
    kinds.push_back(machine.index_of(unit));
    if (unit.keys.find("functions") != nullptr)
      unit.warnings.push_back(
          fmt::format("{}: {}.functions has no effect, since units in a memory only multiply",
                      unit.place_of("functions").text(), unit.name));
  }
}

}  // namespace

void group_into_cores(Machine& machine) {
  if (std::ranges::none_of(machine.components, is_dma, &Component::role)) return;
  const Component& dma = machine.dma();
  machine.cores.assign(dma.count, {});
  list_unit_kinds(machine);
  const bool has_arrays = machine.find(Role::matrix_unit) != nullptr;
  for (std::size_t kind = has_arrays ? 0 : 1; kind < machine.unit_kinds.size(); ++kind) {
    const Component& unit = machine.components[machine.unit_kinds[kind]];
    if (kind > 1 && unit.count < dma.count)
      throw InputError(
          unit.place_of("count"),
          fmt::format("{}.count: each of the {} cores needs one, to run its {}", unit.name,
                      dma.count, kind <= machine.engines.size() ? "functions" : "matmuls"));
    for (Core& core : machine.cores) {
      if (kind > 1) core.further_units.emplace_back();
    }
    for (Count i = 0; i < unit.count; ++i) {
      Core& core = machine.cores[unit.instance_behind(i, dma)];
      (kind > 1 ? core.further_units.back() : kind == 0 ? core.arrays : core.vectors).push_back(i);
    }
  }
  assign_functions(machine);
  if (has_arrays) assign_dtypes(machine);
}

}  // namespace xsim
