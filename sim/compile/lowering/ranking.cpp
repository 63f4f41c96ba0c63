#include "sim/compile/lowering/ranking.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"

namespace xsim {

std::vector<Count> Ranking::choices(std::string_view key, std::vector<Count> usual, Count grain,
                                    Count maximum) const {
  const Tiling::Choice* pinned = context_->pins.find(key);
  if (pinned == nullptr) return usual;
  return located(context_->pins.where, fmt::format("tiling.{}", key), [&] {
    if (!std::holds_alternative<Count>(*pinned))
      throw ValueError(quote(text_of(*pinned)) + " is not a number");
    const Count value = std::get<Count>(*pinned);
    if (value < 1 || value > maximum)
      throw ValueError(fmt::format("{} is out of range: 1 to {}", value, maximum));
    if (value % grain != 0 && std::ranges::find(usual, value) == usual.end())
      throw ValueError(fmt::format("{} must be a multiple of {}", value, grain));
    return std::vector{value};
  });
}

std::vector<Count> Ranking::stages(Count maximum) const {
  std::vector<Count> usual;
  for (Count stages = maximum > 0 ? maximum : context_->machine->stack.library.buffering;
       stages > 0; --stages)
    usual.push_back(stages);
  return choices("stages", std::move(usual), 1, 16);
}

bool Ranking::allows(std::string_view key, std::string_view word) const {
  const Tiling::Choice* pinned = context_->pins.find(key);
  return pinned == nullptr || *pinned == Tiling::Choice(std::string(word));
}

bool Ranking::pins(std::string_view key, const Tiling::Choice& choice) const {
  const Tiling::Choice* pinned = context_->pins.find(key);
  return pinned != nullptr && *pinned == choice;
}

bool Ranking::pins_any(std::initializer_list<std::string_view> keys) const {
  return std::ranges::any_of(
      keys, [&](std::string_view key) { return context_->pins.find(key) != nullptr; });
}

Count Ranking::resident(const Target& target, Count scratchpad_use, Count register_use) {
  min_bytes_ = std::min(min_bytes_, checked_add(scratchpad_use, register_use));
  return target.resident(scratchpad_use, register_use);
}

void Ranking::insert(Plan plan) {
  const auto is_same = [&](const Plan& other) { return other.tiling.keys == plan.tiling.keys; };
  if (!plan.tiling.agrees_with(context_->pins) || std::ranges::any_of(ranked_, is_same)) return;
  const auto place = std::ranges::upper_bound(ranked_, plan.cycles, {}, &Plan::cycles);
  ranked_.insert(place, std::move(plan));
  if (std::ssize(ranked_) > context_->candidates) ranked_.pop_back();
}

void Ranking::refuse_as_too_large() const {
  const Machine& machine = *context_->machine;
  const Component& store = machine.tile_store();
  const Count registers = machine.register_file();
  throw InputError(
      store.place_of("size"),
      fmt::format("{}: {}{} is too small for any tile of op {}, which needs {}",
                  store.role() == Role::cache ? "size" : store.name + ".size",
                  format_bytes(machine.tile_capacity() - context_->op->resident_bytes),
                  registers > 0 ? " with " + format_bytes(registers) + " of registers" : "",
                  quote(context_->op->name), format_bytes(min_bytes_)));
}

std::vector<Plan> Ranking::ranked() && {
  const Tiling& pins = context_->pins;
  if (ranked_.empty() && pins.keys.empty()) refuse_as_too_large();
  if (ranked_.empty()) {
    throw InputError(pins.where, fmt::format("tiling: no tiling of op {} with {{{}}} fits this "
                                             "machine and shape; `xsim tune` lists some that do",
                                             quote(context_->op->name), printable(pins.text())));
  }
  const Tiling& best = ranked_.front().tiling;
  for (const auto& pin : pins.keys) {
    if (best.find(pin.first) != nullptr) continue;
    std::vector<std::string> known;
    known.reserve(best.keys.size());
    for (const auto& key : best.keys) known.push_back(key.first);
    throw InputError(pins.where, "tiling: " + unknown_name("key", pin.first, known));
  }
  return std::move(ranked_);
}

Mapping choose_plan(const TaskContext& context, const std::function<void(Ranking&)>& rank) {
  if (context.plan != nullptr) return {{*context.plan}};
  Ranking ranking(context);
  rank(ranking);
  return {std::move(ranking).ranked()};
}

}  // namespace xsim
