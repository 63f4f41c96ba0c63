#pragma once

#include <optional>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// How a stretch of a launch uses the main memory. Statements cost more where it is busier.
struct MemoryLoad {
  /// Memory bytes per byte that the cores request.
  double reads = 0;
  double writes = 0;
  /// The level of `reads` plus `writes` below which memory hardly stalls the cores.
  double slight = 1;

  /// 0 for equal loads, up to about 1 for very different ones.
  [[nodiscard]] double distance(const MemoryLoad& other) const;
};

/// What each class of commands costs a block, as the detailed windows of a launch measure it: the
/// cycles by which a command delays the block's retirement, for each unit of its work.
class CostModel {
 public:
  /// With `has_phases`, all blocks run one part of the kernel at a time, and a window sees only
  /// that.
  explicit CostModel(std::size_t classes, bool has_phases = false)
      : classes_(classes), has_phases_(has_phases) {}

  void issued(std::size_t index) { ++classes_[index].in_flight; }
  void retired(std::size_t index) { --classes_[index].in_flight; }
  void measure(std::size_t index, double work, double cycles) {
    classes_[index].open.add({work, cycles, 1});
  }
  /// A class gets a new rate once it has `enough` measurements. Its first rate may come from fewer,
  /// unless some of its commands are in flight, which would bias it towards the quick ones.
  void close_window(Count enough, const MemoryLoad& load);

  /// The latest cycles per unit of work; nothing for a class that was never measured.
  [[nodiscard]] const std::optional<double>& rate(std::size_t index) const {
    return classes_[index].rate;
  }
  /// Whether any window from `window` on measured the class.
  [[nodiscard]] bool is_measured_since(std::size_t index, std::size_t window) const {
    return classes_[index].last_window >= window;
  }
  /// The distance from `load` to the most similar window's.
  [[nodiscard]] double distance(const MemoryLoad& load) const;

  /// Notes that a skip passed over this much work.
  void use(std::size_t index, double work) { classes_[index].used += work; }
  /// Ends a skip that stands for `cycles` at the latest rates.
  void close_skip(double cycles, const MemoryLoad& load);
  /// The cycles of all skips, each at the rates of windows near it in time and in memory load.
  [[nodiscard]] double skipped_cycles() const;

 private:
  struct Measured {
    double work = 0;
    double cycles = 0;
    Count commands = 0;

    void add(const Measured& other, double weight = 1) {
      work += weight * other.work;
      cycles += weight * other.cycles;
      commands += other.commands;
    }
  };

  struct Class {
    /// Measurements by window.
    std::vector<Measured> windows;
    Measured open;
    /// Measurements since the rate was last set.
    Measured fresh;
    std::optional<double> rate;
    std::size_t last_window = 0;
    double used = 0;
    Count in_flight = 0;
  };

  struct Use {
    std::size_t index;
    double work;
    double rate;
  };

  struct Skip {
    double cycles;
    MemoryLoad load;
    std::size_t windows_before;
    std::vector<Use> uses;
  };

  /// The share of a window's cycles in classes that the skip did not contain. Commands overlap, so
  /// their costs depend on the mix.
  [[nodiscard]] double foreign_share(std::size_t window, const Skip& skip) const;
  [[nodiscard]] double weight_of(std::size_t window, const Skip& skip) const;

  std::vector<Class> classes_;
  bool has_phases_;
  std::vector<MemoryLoad> windows_;
  std::vector<Skip> skips_;
};

}  // namespace xsim
