#pragma once

#include "components/common/module.hpp"
#include "sim/ir/tile/cursor.hpp"

namespace xsim {

/// Is notified of each command, for a timeline.
class CommandObserver {
 public:
  /// `unit` worked on the command from one cycle up to the other. `core` issued it.
  virtual void ran(const Module& core, const Module& unit, const Command& command, Cycles from,
                   Cycles to) = 0;

 protected:
  ~CommandObserver() = default;
};

}  // namespace xsim
