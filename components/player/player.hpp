#pragma once

#include <functional>

#include "components/common/containers.hpp"
#include "components/common/memory_protocol.hpp"
#include "sim/base/result.hpp"
#include "sim/ir/tile/address_trace.hpp"

namespace xsim {

/// Offers an address trace to the memory system: in order, each line no earlier than its cycle,
/// any number in a cycle. A line that is refused holds back all later ones.
class Player final : public MemoryModule {
 public:
  /// The player's outputs, in the order in which they are connected.
  enum Output { data, instructions };

  struct Sizes {
    /// The size of an access for which the trace gives none: one aligned burst or cache line.
    Count whole = 1;
    /// Longer accesses are cut to this, as cachegrind does.
    Count longest = 1;
  };

  Player(sc_core::sc_module_name name, const Placement& placement, AddressTrace& trace,
         Sizes sizes);

  /// Called now and then while the trace plays.
  std::function<void()> heartbeat;

  [[nodiscard]] bool is_done() const { return is_exhausted_ && accesses_.in_use() == 0; }
  [[nodiscard]] Time busy_until() const override { return last_answer_; }
  [[nodiscard]] RequestResult result() const;
  void explain_waits(std::vector<std::string>& lines) const override;

 private:
  void step(Cycles cycle) override;
  void on_accepted(Time at) override;
  void on_response(Request& request, Time at) override;
  void start_of_simulation() override { wake_at(0); }
  void offer_next();
  void note_acceptance(Time at);

  AddressTrace* trace_;
  Divisor whole_;
  Count longest_;
  Pool<Request> accesses_;
  TracedAccess next_;
  bool is_exhausted_;
  bool is_held_ = false;
  bool last_was_read_ = false;
  Time last_accepted_{0};
  Time last_answer_{0};
  Count requests_ = 0;
  Count bytes_ = 0;
  Count reads_ = 0;
  /// The sum of all reads' latencies, from acceptance to response.
  WideCount read_picoseconds_ = 0;
};

}  // namespace xsim
