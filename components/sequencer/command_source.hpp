#pragma once

#include "sim/ir/tile/cursor.hpp"

namespace xsim {

/// Where the cores get a launch's blocks and their commands. A place is where a core holds a
/// block: the core's number times the kernel's resident blocks, plus its number in the core.
class CommandSource {
 public:
  struct Block {
    Count index = 0;
    double weight = 1;
  };

  [[nodiscard]] virtual bool has_blocks() const = 0;
  virtual Block start(std::size_t place, Cycles cycle) = 0;
  /// False at the block's end.
  virtual bool next(std::size_t place, Command& command) = 0;
  virtual void finished(std::size_t /*place*/, const Command& /*command*/, Cycles /*cycle*/) {}

 protected:
  ~CommandSource() = default;
};

/// The blocks of a launch's grid, in order.
class GridSource final : public CommandSource {
 public:
  GridSource(const Launch& launch, Count cores)
      : launch_(&launch),
        unstarted_(launch.blocks(), launch.thinning),
        cursors_(cores * launch.kernel->resident) {}

  [[nodiscard]] bool has_blocks() const override { return !unstarted_.is_over(); }
  Block start(std::size_t place, Cycles /*cycle*/) override {
    const Block block{unstarted_.block(), unstarted_.weight()};
    unstarted_.advance();
    cursors_[place].start(*launch_, block.index, block.weight);
    return block;
  }
  bool next(std::size_t place, Command& command) override { return cursors_[place].next(command); }

 private:
  const Launch* launch_;
  Blocks unstarted_;
  std::vector<Cursor> cursors_;
};

}  // namespace xsim
