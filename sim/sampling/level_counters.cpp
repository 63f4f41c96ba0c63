#include "sim/sampling/level_counters.hpp"

#include <algorithm>

#include "components/cache/cache_config.hpp"

namespace xsim {
namespace {

/// One component's counters in a tally.
class Counters {
 public:
  Counters(const Machine& machine, const Component& component, Tally& tally)
      : declared_(component.type->counters),
        values_(tally.counters[&component - machine.components.data()]) {}

  /// Null if a plug-in has none of that name.
  [[nodiscard]] Count* find(std::string_view name) const {
    const auto found = std::ranges::find(declared_, name, &CounterInfo::name);
    return found == declared_.end() ? nullptr : &values_[found - declared_.begin()];
  }
  [[nodiscard]] double operator[](std::string_view name) const {
    const Count* value = find(name);
    return value != nullptr ? real(*value) : 0;
  }
  [[nodiscard]] Flow taken_in() const { return {(*this)["read_bytes"], (*this)["write_bytes"]}; }
  [[nodiscard]] Flow sent_on() const {
    return {(*this)["fill_bytes"], (*this)["written_out_bytes"]};
  }

  /// Sets each counter to `change(value, growth, index)`.
  template <class Change>
  void change(Change change) const {
    for (std::size_t i = 0; i < values_.size(); ++i)
      values_[i] = rounded(change(real(values_[i]), declared_[i].growth, i));
  }

  /// Scales a cache's accesses to the bytes that reach it. Misses stay, so added accesses are hits.
  void take_in(const Flow& flow) const {
    const auto adjust = [&](const char* accesses, const char* misses, const char* bytes,
                            double wanted) {
      if (Count* count = find(accesses); count != nullptr && (*this)[bytes] > 0)
        *count = rounded(std::max(real(*count) * wanted / (*this)[bytes], (*this)[misses]));
      if (Count* count = find(bytes)) *count = rounded(wanted);
    };
    adjust("reads", "read_misses", "read_bytes", flow.reads);
    adjust("writes", "write_misses", "write_bytes", flow.writes);
  }

 private:
  const std::vector<CounterInfo>& declared_;
  std::vector<Count>& values_;
};

/// By how much each kind of counter grows at one level.
struct Growths {
  Flow simulated;
  Flow skipped;
  double time = 1;
  double copies = 1;
  double loads = 1;
  double messages = 1;

  [[nodiscard]] double of(Growth growth) const {
    const double reads = 1 + share(skipped.reads, simulated.reads);
    const double writes = 1 + share(skipped.writes, simulated.writes);
    switch (growth) {
      case Growth::time: return time;
      case Growth::reads: return reads;
      case Growth::writes: return writes;
      case Growth::multicast_copies: return copies;
      case Growth::loads: return loads;
      case Growth::messages: return messages;
      case Growth::traffic:
        return std::max(1.0, share(simulated.reads * reads + simulated.writes * writes,
                                   simulated.reads + simulated.writes));
      default: return 1;
    }
  }
  void apply(const Counters& counters) const {
    counters.change([&](double value, Growth growth, std::size_t) { return value * of(growth); });
  }
};

/// The growth factor of misses in a cache that warming bypasses. A miss in the `home` cache behind
/// it also missed here; other accesses have the miss ratio that the windows measured.
double growth_of_misses(const Counters& inner, const Counters& home, double skipped_reads,
                        double skipped_home_fills) {
  const double fills = inner.sent_on().reads;
  const double home_fills = std::min(fills, home.sent_on().reads);
  // The home may also fill for stores that pass this cache by, or ahead of their use.
  if (home.sent_on().reads > fills) skipped_home_fills *= fills / home.sent_on().reads;
  const double miss_ratio =
      std::min(1.0, share(fills - home_fills, std::max(0.0, inner.taken_in().reads - home_fills)));
  return 1 +
         share(skipped_home_fills + miss_ratio * std::max(0.0, skipped_reads - skipped_home_fills),
               fills);
}

/// Scales a level that is not on the way to the main memory, and all behind it.
void grow_branch(const Machine& machine, const Component& level, const Growths& growths,
                 Tally& tally) {
  growths.apply(Counters(machine, level, tally));
  for (const std::size_t back : level.next)
    grow_branch(machine, machine.components[back], growths, tally);
}

/// Where `level` sends to several others, the skipped bytes divide as the simulated ones did. This
/// scales the branches, and leaves the main memory's share in `growths`.
void split_at(const Machine& machine, const Component& level, Growths& growths, Tally& tally) {
  Flow aside;
  for (const std::size_t back : std::span(level.next).subspan(level.next.empty() ? 0 : 1)) {
    const Flow own = Counters(machine, machine.components[back], tally).taken_in();
    aside = {aside.reads + own.reads, aside.writes + own.writes};
    grow_branch(machine, machine.components[back], growths, tally);
  }
  for (const auto direction : {&Flow::reads, &Flow::writes}) {
    const double kept = 1 - std::min(1.0, share(aside.*direction, growths.simulated.*direction));
    growths.simulated.*direction *= kept;
    growths.skipped.*direction *= kept;
  }
}

}  // namespace

void scale_slices(const Machine& machine, const SliceSample& slices, Tally& tally) {
  if (slices.is_whole()) return;
  for (const Component* level : machine.memory_path()) {
    if (!slices.samples(machine, *level)) continue;
    Counters(machine, *level, tally).change([&](double value, Growth, std::size_t) {
      return value * slices.weight();
    });
  }
  const Component& crossbar = machine.first_level();
  Counters(machine, *machine.behind(crossbar), tally)
      .take_in(Counters(machine, crossbar, tally).taken_in());
}

void extend_levels(const Machine& machine, const SliceSample& slices, const SkippedTraffic& skipped,
                   Tally& tally) {
  const Counters dma(machine, machine.dma(), tally);
  const double copies = Counters(machine, machine.first_level(), tally)["multicast_bytes"];
  const double launch = real(tally.cycles[Cause::launch]);
  const double simulated = real(tally.host_cycles + tally.simulated_cycles);
  Growths growths{.simulated = {dma["load_bytes"] - copies, dma["store_bytes"]},
                  .skipped = skipped.flow,
                  // No transfer is under way while a kernel is being launched.
                  .time = share(real(tally.cycles.total()) - launch, simulated - launch),
                  .copies = 1 + share(skipped.copied_bytes, copies),
                  .loads = 1 + share(skipped.flow.reads + skipped.copied_bytes, dma["load_bytes"]),
                  .messages = 1 + share(skipped.message_bytes, dma["message_bytes"])};
  tally.transfer_cycles = rounded(real(tally.transfer_cycles) * growths.time);
  growths.apply(dma);
  growths.time = share(real(tally.cycles.total()), simulated);
  if (const Component* link = machine.find(Role::link))
    growths.apply(Counters(machine, *link, tally));

  split_at(machine, machine.dma(), growths, tally);

  std::span<const double> functional = skipped.functional;
  for (const Component* level : machine.memory_path()) {
    const Counters counters(machine, *level, tally);
    const bool is_cache = level->role() == Role::cache;
    const Flow before = counters.taken_in();
    const Flow sent_before = counters.sent_on();
    if (is_cache && !functional.empty() && level != skipped.bypassed) {
      const double weight = slices.samples(machine, *level) ? slices.weight() : 1;
      counters.change([&](double value, Growth growth, std::size_t i) {
        // Waits and merges take time, so functional accesses count none.
        const bool is_timed = growth == Growth::time || growth == Growth::traffic;
        return is_timed ? value * growths.of(growth) : value + weight * functional[i];
      });
    } else if (is_cache && !functional.empty() &&
               std::any_cast<CacheConfig>(&level->config) != nullptr &&
               machine.behind(*level)->type == level->type) {
      const Counters home(machine, *machine.behind(*level), tally);
      const std::size_t own = level->type->counters.size();
      const double misses = growth_of_misses(counters, home, growths.skipped.reads,
                                             functional[own + cache_counter::fill_bytes]);
      counters.change([&](double value, Growth growth, std::size_t i) {
        const bool is_of_misses = i == cache_counter::read_misses || i == cache_counter::fill_bytes;
        return value * (is_of_misses ? misses : growths.of(growth));
      });
    } else {
      growths.apply(counters);
    }
    const Flow whole{before.reads + growths.skipped.reads, before.writes + growths.skipped.writes};
    if (is_cache || before.reads == 0 || before.writes == 0) counters.take_in(whole);
    if (is_cache) {
      const Flow sent = counters.sent_on();
      growths.simulated = sent_before;
      growths.skipped = {sent.reads - sent_before.reads, sent.writes - sent_before.writes};
    }
    split_at(machine, *level, growths, tally);
    if (!functional.empty()) functional = functional.subspan(level->type->counters.size());
  }
}

}  // namespace xsim
