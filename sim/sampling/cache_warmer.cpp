#include "sim/sampling/cache_warmer.hpp"

#include <algorithm>

#include "components/cache/cache_config.hpp"
#include "sim/sampling/traits.hpp"

namespace xsim {
namespace {

constexpr std::size_t remembered_tiles = 8192;
/// An omitted load does not update recency, so its tile may be evicted early by this share of the
/// home cache. That matters less if another cache lies behind.
constexpr double max_age_in_last = 0.0625;
constexpr double max_age_in_others = 0.25;

bool is_builtin_cache(const Component& level) {
  return std::any_cast<CacheConfig>(&level.config) != nullptr;
}

Count lines_entered(std::span<const Count> counters) {
  return counters[cache_counter::read_misses] + counters[cache_counter::write_misses] +
         counters[cache_counter::prefetches];
}

}  // namespace

CacheWarmer::Tile CacheWarmer::Tile::of(const Command& command) {
  if (command.verb != Verb::load || !command.row_addresses.empty()) return {};
  return {command.address, command.bytes(), command.stride};
}

CacheWarmer::CacheWarmer(const Machine& machine, const Chip& chip, const SliceSample& slices)
    : chip_(chip), slice_weight_(slices.weight()) {
  is_complete_ = !machine.caches().empty();
  for (const Component* level : machine.memory_path()) {
    if (level->role() == Role::cache) {
      last_ = is_builtin_cache(*level) ? level : nullptr;
      last_counters_ = counters_;
    }
    counters_ += level->type->counters.size();
    is_complete_ &=
        level->role() == Role::memory || chip.module<MemoryModule>(*level, 0).can_warm();
  }
  if (!is_complete_) return;
  const Component& dma = machine.dma();
  const Component& first = machine.first_level();
  for (Count core = 0; core < dma.count; ++core)
    cores_.push_back({&chip.module<MemoryModule>(first, dma.instance_behind(core, first))});
  for (std::size_t store = 1; store < machine.stores.size(); ++store)
    passes_by_[store] = !machine.leads_to(*machine.caches().front(), machine.store(store));
  const Count request_size = dma.can.request_bytes;
  if (request_size % machine.caches().front()->can.access_bytes != 0) store_piece_ = request_size;
  find_home(machine);
}

void CacheWarmer::find_home(const Machine& machine) {
  const std::vector<const Component*> caches = machine.caches();
  if (sampling_traits(machine).has_operand_cache && caches.size() > 1 &&
      caches[0] == &machine.first_level())
    inner_ = caches[0];
  const Component& home = *caches[inner_ != nullptr ? 1 : 0];
  bool is_interleaved = false;
  for (const Component* level = &machine.first_level(); level != &home;
       level = machine.behind(*level)) {
    home_counters_ += level->type->counters.size();
    is_interleaved |= level->role() == Role::interconnect;
  }
  filled_.resize(is_interleaved ? 1 : home.count);
  for (std::size_t core = 0; core < cores_.size(); ++core)
    cores_[core].home = core * filled_.size() / cores_.size();
  if (!is_builtin_cache(home) || !is_builtin_cache(*caches[0])) return;
  const double lines =
      real(home.can.capacity / home.can.access_bytes) * (is_interleaved ? real(home.count) : 1);
  stays_for_ = std::llround(lines * (&home == caches.back() ? max_age_in_last : max_age_in_others));
  tiles_.resize(remembered_tiles);
}

Flow CacheWarmer::memory_flow(std::span<const Count> counters) const {
  if (last_ == nullptr) return {};
  return {real(counters[last_counters_ + cache_counter::fill_bytes]),
          real(counters[last_counters_ + cache_counter::written_out_bytes])};
}

Flow CacheWarmer::simulated_memory_flow() const {
  if (last_ == nullptr || !is_complete_) return {};
  return {real(chip_.counter(*last_, cache_counter::fill_bytes)),
          real(chip_.counter(*last_, cache_counter::written_out_bytes))};
}

void CacheWarmer::forget_tiles() {
  for (Count& filled : filled_) filled += stays_for_;
}

void CacheWarmer::leave_to_core(const Tile& tile, std::size_t core) {
  if (inner_ != nullptr && stays_for_ > 0) is_at_home(tile, core);
}

void CacheWarmer::pass(const Command& transfer, std::size_t core, std::span<Count> counters) {
  if (!is_complete_ || passes_by_.test(store_at(transfer.address))) return;
  const CoreState& state = cores_[core];
  if (stays_for_ == 0) return send(transfer, core, counters);
  if (is_at_home(Tile::of(transfer), core)) return;
  const std::span<const Count> home = counters.subspan(home_counters_);
  const Count before = lines_entered(home);
  send(transfer, core, counters);
  filled_[state.home] += lines_entered(home) - before;
}

double CacheWarmer::fill(Count bytes, double dirty_share, std::span<const Extent> kept) {
  constexpr Count piece = 16 * KiB;
  if (!is_complete_) return 0;
  std::vector<Count> counters(counters_);
  std::uint64_t pieces = 0;
  double dirty = 0;
  const auto pass_all = [&](Extent rest, double written_share) {
    for (; rest.length > 0; rest = {rest.address + piece, rest.length - piece}) {
      const Count length = std::min(piece, rest.length);
      const bool is_write =
          real(static_cast<Count>(++pieces * golden_ratio >> 32)) < written_share * 0x1p32;
      cores_[pieces % cores_.size()].first_level->warm(
          {.is_write = is_write, .address = rest.address, .length = length}, counters);
      dirty += is_write ? real(length) : 0;
    }
  };
  pass_all({std::exchange(unused_address_, unused_address_ + round_up(bytes, piece)), bytes},
           dirty_share);
  for (const Extent& extent : kept) pass_all(extent, 0);
  return memory_flow(counters).writes - dirty / slice_weight_;
}

void CacheWarmer::add_write_backs(double bytes, std::span<double> counters) const {
  if (last_ == nullptr) return;
  double& written = counters[last_counters_ + cache_counter::written_out_bytes];
  double& lines = counters[last_counters_ + cache_counter::write_backs];
  written = std::max(0.0, written + bytes);
  lines = std::max(0.0, lines + bytes / real(last_->can.access_bytes));
}

bool CacheWarmer::is_at_home(const Tile& tile, std::size_t core) {
  if (tile.bytes == 0) return false;
  const CoreState& state = cores_[core];
  const std::size_t owner = inner_ != nullptr ? core : state.home;
  KnownTile& known = tiles_[scramble(tile.address + owner) % remembered_tiles];
  if (known.tile == tile && known.owner == owner && filled_[state.home] - known.filled < stays_for_)
    return true;
  known = {tile, owner, filled_[state.home]};
  return false;
}

void CacheWarmer::send(const Command& transfer, std::size_t core, std::span<Count> counters) {
  MemoryModule& level = *cores_[core].first_level;
  Request request{.is_write = transfer.verb == Verb::store,
                  .address = transfer.address,
                  .length = transfer.bytes()};
  if (!transfer.row_addresses.empty()) {
    gathered_.clear();
    for (const Count address : transfer.row_addresses)
      gathered_.push_back({address, transfer.row_bytes});
    request.rows = transfer.rows;
    request.extents = gathered_.data();
  } else if (transfer.stride != transfer.row_bytes) {
    request.length = transfer.row_bytes;
    request.rows = transfer.rows;
    request.stride = transfer.stride;
  }
  if (!request.is_write || store_piece_ == 0 || transfer.bytes() <= store_piece_ ||
      (request.rows > 1 && transfer.row_bytes <= store_piece_))
    return level.warm_from(core, request, counters);
  for (Count row = 0; row < request.rows; ++row) {
    for (Extent rest = request.run(row); rest.length > 0;) {
      const Count bytes = std::min(rest.length, store_piece_ - rest.address % store_piece_);
      level.warm_from(core, {.is_write = true, .address = rest.address, .length = bytes}, counters);
      rest = {rest.address + bytes, rest.length - bytes};
    }
  }
}

}  // namespace xsim
