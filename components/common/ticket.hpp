#pragma once

#include "sim/base/clock.hpp"

namespace xsim {

/// The interface through which units report finished commands.
class Issuer {
 public:
  virtual void finished(std::size_t block, std::size_t entry, Cycles cycle) = 0;

 protected:
  ~Issuer() = default;
};

/// Goes with a command, for the unit to hand back when it is done.
struct Ticket {
  Issuer* issuer = nullptr;
  std::size_t block = 0;
  std::size_t entry = 0;

  void hand_back(Cycles cycle) const { issuer->finished(block, entry, cycle); }
};

}  // namespace xsim
