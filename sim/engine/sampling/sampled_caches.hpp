#pragma once

#include "components/cache/line_access.hpp"
#include "components/cache/tag_array.hpp"
#include "components/common/address_share.hpp"
#include "sim/config/machine.hpp"
#include "sim/trace/cursor.hpp"

namespace xsim {

/// What some transfers did at one cache level. Pairs are for reads and for writes.
struct LevelCounts {
  std::array<double, 2> accesses{};
  std::array<double, 2> misses{};
  std::array<double, 2> bytes{};
  /// Bytes of the sectors that a miss would have had to fetch, and of those that were fetched.
  std::array<double, 2> fetchable{};
  std::array<double, 2> fetched{};
  double write_backs = 0;
  double written_back = 0;
  double written_through = 0;
  /// Of the last level: the bytes of the lines that came in, and of the sectors that turned dirty.
  /// Pairs are for those that were seen, and for those that the weights add.
  std::array<double, 2> installed{};
  std::array<double, 2> dirtied{};

  void add(const LevelCounts& other, double times);
  [[nodiscard]] double bytes_in() const { return bytes[0] + bytes[1]; }
  [[nodiscard]] double fill_bytes() const { return fetched[0] + fetched[1]; }
  [[nodiscard]] double written_out() const { return written_back + written_through; }
};

/// The tags of a machine's caches, without timing, for a share of the addresses: those of a few
/// slices if the first level is interleaved, or else those of some sets of every level.
class SampledCaches {
 public:
  explicit SampledCaches(const Machine& machine);

  [[nodiscard]] std::size_t levels() const { return levels_.size(); }
  /// It sees one part of this size in every `period` bytes.
  [[nodiscard]] Count period() const { return period_; }
  [[nodiscard]] double sampled_share() const { return sampled_share_; }
  /// Passes a core's transfer through, and adds what became of it to `counts`, one for each level.
  /// Each line that it brings to the last level is joined by `companions` that stand for turns left
  /// out.
  void transfer(Count core, const Command& command, double companions,
                std::span<LevelCounts> counts);
  /// The companions so far, and `bytes` more, take their room in the last level.
  void displace(double bytes, LevelCounts& counts);
  /// Of the last level's sample.
  [[nodiscard]] double capacity() const;

 private:
  struct Level {
    const CacheConfig* config;
    LineCutter lines;
    Count instances;
    /// Set if an interconnect picks the instance.
    std::optional<Interleave> interleave;
    std::vector<AddressShare> shares;
    /// Made when first touched.
    std::vector<std::optional<TagArray>> tags;
  };
  /// The rows of a tile that are in the sample. Blocks that run together load the same tiles.
  struct SampledRows {
    std::array<Count, 4> tile{};
    std::vector<Count> addresses;
  };

  void choose_sample();
  const std::vector<Count>& sampled_rows(const Command& command);
  TagArray& tags_of(Level& cache, Count instance);
  void take_run(Count core, Count address, Count bytes, bool is_write);
  void access(std::size_t level, Count sender, Count address, Count bytes, bool is_write);
  void look_up(std::size_t level, Count instance, const LineAccess& part);

  Count cores_;
  std::vector<Level> levels_;
  /// An address is sampled if it belongs to one of the first `sampled_targets_` of this.
  Interleave sample_;
  Count sampled_targets_ = 1;
  /// Sampled sets are packed, so a level's line numbers are divided by this.
  Divisor set_classes_;
  Count period_ = 1;
  double sampled_share_ = 1;
  std::span<LevelCounts> counts_;
  double weight_ = 1;
  double companions_ = 0;
  double owed_lines_ = 0;
  Count displacing_lines_ = 0;
  std::vector<SampledRows> known_tiles_{1024};
};

}  // namespace xsim
