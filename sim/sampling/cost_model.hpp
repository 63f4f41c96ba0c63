#pragma once

#include <optional>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// How a stretch of a launch uses the main memory. Statements cost more where it is busier.
struct MemoryLoad {
  /// Bytes for each that the cores ask for.
  double reads = 0;
  double writes = 0;
  /// Traffic of this much for each byte would hardly hold the cores up.
  double slight = 1;

  /// From 0 for a like load to about 1.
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
  /// A class gets a new rate once it has `enough` measurements. Its first may come from fewer,
  /// unless some of its commands are under way: those that end first are the quick ones.
  void close_window(Count enough, const MemoryLoad& load);

  /// The latest; nothing for a class that was never measured.
  [[nodiscard]] const std::optional<double>& rate(std::size_t index) const {
    return classes_[index].rate;
  }
  /// Whether any window from `window` on measured the class.
  [[nodiscard]] bool is_measured_since(std::size_t index, std::size_t window) const {
    return classes_[index].last_window >= window;
  }
  /// To the most like window.
  [[nodiscard]] double distance(const MemoryLoad& load) const;

  /// Notes that a skip passed over this much work.
  void use(std::size_t index, double work) { classes_[index].used += work; }
  /// Ends a skip that stands for `cycles` at the latest rates.
  void close_skip(double cycles, const MemoryLoad& load);
  /// What all skips stand for, each at the rates of the windows that are near it in time, before
  /// or after, and like it in their load.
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
    /// By window.
    std::vector<Measured> windows;
    Measured open;
    /// Since its rate was last set.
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

  /// Of a window's cycles, those of classes that the skip did not pass. Commands end in the shadow
  /// of others, so among other neighbours they cost otherwise.
  [[nodiscard]] double foreign_share(std::size_t window, const Skip& skip) const;
  [[nodiscard]] double weight_of(std::size_t window, const Skip& skip) const;

  std::vector<Class> classes_;
  bool has_phases_;
  std::vector<MemoryLoad> windows_;
  std::vector<Skip> skips_;
};

}  // namespace xsim
