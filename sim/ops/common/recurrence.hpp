#pragma once

#include "sim/compile/lowering/tiles.hpp"

// What the ops that carry a state from token to token share.
namespace xsim {

/// The operand for a state, which takes the dtype of a KV cache. Throws ValueError for a block
/// format.
TaskOperand state_operand(std::vector<Count> shape, const Precision& precision);
/// A fixed number of blocks take turns at the items: parts of the work that share no state.
struct ScanPlan {
  Count rows = 1;
  Count cols = 1;
  /// The heads of one item; 0 if the op has none.
  Count heads = 0;
  Count slots = 1;
  Count blocks = 1;

  [[nodiscard]] Tiling keys() const;
};

/// The estimate for one item, which takes `steps` tiles one after another.
struct ScanCost {
  Count items = 1;
  double steps = 1;
  double bytes = 0;
  double cycles = 0;
};

/// The sizes to try.
struct ScanSizes {
  std::vector<Count> rows;
  std::vector<Count> cols;
  std::vector<Count> heads{0};
};

/// `describe` declares a plan's buffers in the call, and returns its cost.
void rank_scan_plans(const ScanSizes& sizes,
                     const std::function<ScanCost(Call&, const ScanPlan&)>& describe,
                     const Target& target, Ranking& ranking);

/// A Kernel's constructor declares its buffers. It has `cost()` and `write()`.
template <class Kernel, class Kind>
Mapping map_scan(const Kind& task, const ScanSizes& sizes, const Target& target,
                 const TaskContext& context) {
  Mapping mapping = choose_plan(context, [&](Ranking& ranking) {
    const auto describe = [&](Call& call, const ScanPlan& plan) {
      return Kernel(call, task, plan, target, context).cost();
    };
    rank_scan_plans(sizes, describe, target, ranking);
  });
  const ScanPlan plan = *mapping.best<ScanPlan>();
  Kernel(mapping.calls.emplace_back(), task, plan, target, context).write();
  return mapping;
}

/// `extent`, up to `maximum`, and the powers of two below.
std::vector<Count> halvings(Count extent, Count maximum);

inline Operand in_slot(const Operand& buffer, const Expr& slot) { return {buffer.buffer, slot}; }

/// Gives each row of a command the value at `index` of its input.
inline View one_value(const Expr& index) { return {index, 1}; }
/// Gives each row of a command its value in one column of an input that is `width` wide.
inline View one_column(const Expr& column, const Expr& width) {
  return {KernelBuilder::row() * width + column, 1};
}

/// Slots for tiles of a state. They hold fp32, whatever the state's dtype in memory.
class StateTiles {
 public:
  StateTiles(KernelBuilder& kernel, Dtype stored, Count rows, Count cols, Count slots);

  [[nodiscard]] Operand at(const Expr& slot) const { return in_slot(wide_, slot); }
  void load(const Expr& slot, const Region& from) const;
  void store(const Expr& slot, const Region& into) const;

 private:
  KernelBuilder* kernel_;
  Operand wide_;
  std::optional<Operand> stored_;
};

}  // namespace xsim
