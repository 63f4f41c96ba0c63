#include "sim/engine/sampling/sampled_caches.hpp"

#include "sim/engine/chip.hpp"

namespace xsim {
namespace {

constexpr Count most_set_classes = 32;
/// The last level's sample holds at least this many lines, or all.
constexpr Count least_sampled_lines = 2048;

/// A loop, since few bits are set and the baseline x86-64 has no instruction for it.
double count_of(Mask sectors) {
  int count = 0;
  for (; sectors != 0; sectors &= sectors - 1) ++count;
  return count;
}

}  // namespace

void LevelCounts::add(const LevelCounts& other, double times) {
  for (auto field :
       {&LevelCounts::accesses, &LevelCounts::misses, &LevelCounts::bytes, &LevelCounts::fetchable,
        &LevelCounts::fetched, &LevelCounts::installed, &LevelCounts::dirtied}) {
    for (const std::size_t kind : {0, 1}) (this->*field)[kind] += (other.*field)[kind] * times;
  }
  for (auto field :
       {&LevelCounts::write_backs, &LevelCounts::written_back, &LevelCounts::written_through})
    this->*field += other.*field * times;
}

SampledCaches::SampledCaches(const Machine& machine) : cores_(std::ssize(machine.cores)) {
  const Component* front = nullptr;
  for (const Component* level : machine.memory_path()) {
    if (level->role() == Role::cache) {
      const auto& config = std::any_cast<const CacheConfig&>(level->config);
      levels_.push_back({&config,
                         LineCutter(config),
                         level->count,
                         {},
                         address_shares(machine, *level),
                         std::vector<std::optional<TagArray>>(level->count)});
      if (front != nullptr && front->role() == Role::interconnect && level->count > 1)
        levels_.back().interleave.emplace(front->can.interleave, level->count,
                                          front->can.is_hashed);
    }
    front = level;
  }
  choose_sample();
}

void SampledCaches::choose_sample() {
  const Level& last = levels_.back();
  const Count lines = last.instances * last.config->size / last.config->line;
  const Count thinnest = std::max<Count>(1, lines / least_sampled_lines);
  if (levels_.size() == 1 && last.interleave) {
    sample_ = *last.interleave;
    sampled_targets_ = ceil_div(last.instances, thinnest);
  } else {
    // A class of lines must keep to the same class of sets at every level.
    const Count line = levels_.front().config->line;
    const auto suits = [&](Count classes) {
      return classes <= thinnest && std::ranges::all_of(levels_, [&](const Level& level) {
               return level.config->line == line && level.config->sets() % classes == 0 &&
                      (level.shares[0].is_whole() ||
                       level.shares[0].interleave.granule().value() % (classes * line) == 0);
             });
    };
    Count classes = most_set_classes;
    while (classes > 1 && !suits(classes)) classes /= 2;
    sample_ = {classes > 1 ? line : 1 * GiB, classes, false};
    set_classes_ = Divisor(classes);
  }
  sampled_share_ = real(sampled_targets_) / real(sample_.targets());
  period_ =
      sampled_share_ < 1 ? sample_.granule().value() * sample_.targets() / sampled_targets_ : 1;
}

void SampledCaches::transfer(Count core, const Command& command, double companions,
                             std::span<LevelCounts> counts) {
  companions_ = companions;
  counts_ = counts;
  weight_ = command.weight;
  const bool is_write = command.verb == Verb::store;
  if (command.row_addresses.empty() && command.stride == command.row_bytes) {
    take_run(core, command.address, command.bytes(), is_write);
  } else {
    for (const Count address :
         command.row_addresses.empty() ? sampled_rows(command) : command.row_addresses)
      take_run(core, address, command.row_bytes, is_write);
  }
}

const std::vector<Count>& SampledCaches::sampled_rows(const Command& command) {
  SampledRows& known = known_tiles_[scramble(command.address) & (known_tiles_.size() - 1)];
  const std::array tile{command.address, command.rows, command.row_bytes, command.stride};
  if (std::exchange(known.tile, tile) == tile) return known.addresses;
  known.addresses.clear();
  // This is the hot loop. Most rows lie in one granule, which is not sampled.
  const Interleave sample = sample_;
  const Count room = sample.granule().value() - command.row_bytes;
  for (Count address = command.address, row = 0; row < command.rows;
       ++row, address += command.stride) {
    if (sample.granule().remainder(address) > room ||
        sample.place_of(address).target < sampled_targets_)
      known.addresses.push_back(address);
  }
  return known.addresses;
}

double SampledCaches::capacity() const {
  return real(levels_.back().instances * levels_.back().config->size) * sampled_share_;
}

void SampledCaches::displace(double bytes, LevelCounts& counts) {
  Level& cache = levels_.back();
  const Count instances =
      levels_.size() == 1 && cache.interleave ? sampled_targets_ : cache.instances;
  const double line_bytes = real(cache.config->line);
  for (owed_lines_ = std::min(owed_lines_ + bytes / line_bytes, capacity() / line_bytes);
       owed_lines_ >= 1; --owed_lines_) {
    const auto [turn, instance] = std::div(displacing_lines_++, instances);
    const Count number = address_limit / 2 + turn;
    TagArray& tags = tags_of(cache, instance);
    CacheLine& line = tags.victim(number);
    counts.write_backs += line.dirty != 0 ? 1 : 0;
    counts.written_back += count_of(line.dirty) * real(cache.config->sector);
    tags.install(line, number);
  }
}

TagArray& SampledCaches::tags_of(Level& cache, Count instance) {
  std::optional<TagArray>& made = cache.tags[instance];
  return made ? *made : made.emplace(*cache.config, set_classes_.quotient(cache.config->sets()));
}

void SampledCaches::take_run(Count core, Count address, Count bytes, bool is_write) {
  const Count end = address + bytes;
  const Count granule = sample_.granule().value();
  const Count last = sample_.place_of(end - 1).stripe;
  for (Count stripe = sample_.place_of(address).stripe; stripe <= last; ++stripe) {
    for (Count target = 0; target < sampled_targets_; ++target) {
      const Count start = sample_.address_of({stripe, target});
      const Count from = std::max(start, address);
      const Count to = std::min(start + granule, end);
      if (from < to) access(0, core, from, to - from, is_write);
    }
  }
}

void SampledCaches::access(std::size_t level, Count sender, Count address, Count bytes,
                           bool is_write) {
  if (level == levels_.size()) return;
  const Level& cache = levels_[level];
  const Count senders = level == 0 ? cores_ : levels_[level - 1].instances;
  for (const Count end = address + bytes; address < end;) {
    const Count instance = cache.interleave             ? cache.interleave->place_of(address).target
                           : senders == cache.instances ? sender
                                                        : sender * cache.instances / senders;
    const LineAccess part =
        cache.lines.first(cache.shares[instance].compact(address), end - address, is_write);
    look_up(level, instance, part);
    address += part.bytes;
  }
}

/// The rules are those of Cache::look_up.
void SampledCaches::look_up(std::size_t level, Count instance, const LineAccess& part) {
  Level& cache = levels_[level];
  const CacheConfig& config = *cache.config;
  TagArray& tags = tags_of(cache, instance);
  const bool is_last = level + 1 == levels_.size();
  LevelCounts& counts = counts_[level];
  const std::size_t kind = part.is_write ? 1 : 0;
  const Count number = set_classes_.quotient(part.number);
  const auto pass_on = [&](bool is_write, double& moved) {
    return [&, is_write](Count address, Count bytes) {
      moved += weight_ * real(bytes);
      if (level + 1 < levels_.size())
        access(level + 1, instance, cache.shares[instance].expand(address), bytes, is_write);
    };
  };

  CacheLine* line = tags.find(number);
  const Mask missing = part.touched & ~(line != nullptr ? line->valid : 0);
  const bool passes_by = part.is_write && missing != 0 && !config.write_allocate;
  counts.accesses[kind] += weight_;
  counts.misses[kind] += missing != 0 ? weight_ : 0;
  counts.bytes[kind] += weight_ * real(part.bytes);
  counts.fetchable[kind] +=
      weight_ * count_of(part.touched & ~part.overwritten) * real(config.sector);
  if (!passes_by) {
    if (line == nullptr) {
      line = &tags.victim(number);
      if (is_last) {
        // The pass makes up for the turns that it leaves out, by what they would have dirtied.
        counts.write_backs += line->dirty != 0 ? 1 : 0;
        counts.written_back += count_of(line->dirty) * real(config.sector);
        counts.installed[0] += real(config.line) * (1 + companions_);
        counts.installed[1] += real(config.line) * (weight_ - 1 - companions_);
        owed_lines_ += companions_;
      } else {
        counts.write_backs += line->dirty != 0 ? weight_ : 0;
        cache.lines.for_each_run(line->number * set_classes_.value(), line->dirty,
                                 pass_on(true, counts.written_back));
      }
      tags.install(*line, number);
    } else {
      tags.note_hit(*line);
    }
    cache.lines.for_each_run(part.number, missing & ~part.overwritten,
                             pass_on(false, counts.fetched[kind]));
    line->valid |= part.touched;
  }
  if (passes_by || (part.is_write && config.write_policy == WritePolicy::write_through)) {
    pass_on(true, counts.written_through)(part.number * config.line + part.offset, part.bytes);
  } else if (part.is_write) {
    const double bytes = count_of(part.touched & ~line->dirty) * real(config.sector);
    counts.dirtied[0] += bytes;
    counts.dirtied[1] += bytes * (weight_ - 1);
    line->dirty |= part.touched;
  }
}

}  // namespace xsim
