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

Count Ranking::resident(const Target& target, Count scratchpad_use, Count register_use) {
  min_bytes_ = std::min(min_bytes_, checked_add(scratchpad_use, register_use));
  return target.resident(scratchpad_use, register_use);
}

bool Ranking::insert(Candidate candidate) {
  const auto is_same = [&](const Candidate& other) {
    return other.tiling.keys == candidate.tiling.keys;
  };
  if (!candidate.tiling.agrees_with(context_->pins) || std::ranges::any_of(ranked_, is_same))
    return false;
  const auto place = std::ranges::upper_bound(ranked_, candidate.cycles, {}, &Candidate::cycles);
  const bool is_best = place == ranked_.begin();
  ranked_.insert(place, std::move(candidate));
  if (std::ssize(ranked_) > context_->candidates) ranked_.pop_back();
  return is_best;
}

const std::vector<Candidate>& Ranking::ranked(const Target& target) const {
  const Tiling& pins = context_->pins;
  if (ranked_.empty() && pins.keys.empty()) target.refuse(context_->op->name, min_bytes_);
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
  return ranked_;
}

}  // namespace xsim
