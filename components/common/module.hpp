#pragma once

#include <array>
#include <span>
#include <string>
#include <systemc>
#include <utility>
#include <vector>

#include "components/common/address_share.hpp"
#include "components/common/systemc_context.hpp"
#include "sim/base/address_space.hpp"
#include "sim/base/clock.hpp"

namespace xsim {

class CommandLog;

/// The outputs of a module that lead to one level.
struct Route {
  Count targets = 1;
  /// A bit for each store that lies that way.
  std::uint32_t stores = 1;
  bool ends_on_chip = false;
};

/// By store: the index of the route that leads there. The first route takes all other addresses.
class RouteTable {
 public:
  explicit RouteTable(std::span<const Route> routes) {
    for (std::size_t route = 0; route < routes.size(); ++route) {
      for (std::size_t store = 0; store < max_stores; ++store) {
        if ((routes[route].stores >> store & 1) != 0) by_store_.at(store) = route;
      }
    }
  }
  [[nodiscard]] std::size_t route_of(Count address) const { return by_store_[store_at(address)]; }

 private:
  std::array<std::size_t, max_stores> by_store_{};
};

/// What a module is told of its place in the machine.
struct Placement {
  SystemcContext* context = nullptr;
  /// For messages: "buffer[2]".
  std::string label;
  Clock clock;
  /// The number of incoming links, and of outgoing ones.
  Count senders = 0;
  Count targets = 0;
  AddressShare share{};
  CommandLog* command_log = nullptr;
  /// The outgoing links in their order, by the level that they lead to.
  std::vector<Route> routes{};
  /// For a memory: the compute units that work in this instance.
  Count units = 0;
};

/// An event-driven component: it sleeps until a requested cycle, and has no clock process.
class Module : public sc_core::sc_module {
 public:
  ~Module() override { context_->cancel(number_); }

  [[nodiscard]] const std::string& label() const { return label_; }
  [[nodiscard]] const Clock& clock() const { return clock_; }
  [[nodiscard]] std::span<const Count> counters() const { return counters_; }
  [[nodiscard]] Time time() const { return context_->time(); }
  /// The cycle that begins now, or else the next one.
  [[nodiscard]] Cycles now() const { return clock_.cycle_at(time()); }

  /// Brings counters that are kept lazily up to `until`.
  virtual void settle(Time /*until*/) {}
  /// When the module's last outstanding work ends.
  [[nodiscard]] virtual Time busy_until() const { return Time{0}; }
  /// Adds a line for each thing that it waits for, when the simulation is stuck.
  virtual void explain_waits(std::vector<std::string>& /*lines*/) const {}

 protected:
  /// A subclass takes its name by value and passes it on; SystemC nests what is built meanwhile.
  Module(const sc_core::sc_module_name& name, const Placement& placement, std::size_t counters);

  /// Does what has fallen due by `cycle`.
  virtual void step(Cycles cycle) = 0;
  /// Asks for a step at `cycle`. Only the earliest request is kept, so a step asks anew.
  void wake_at(Cycles cycle) {
    if (cycle < wake_cycle_) schedule(cycle);
  }
  void pause_simulation() { context_->pause(); }
  Count& counter(std::size_t index) { return counters_[index]; }
  std::span<Count> own_counters() { return counters_; }

 private:
  friend SystemcContext;
  void schedule(Cycles cycle);
  void wake() { step(std::exchange(wake_cycle_, never)); }

  SystemcContext* context_;
  std::string label_;
  Clock clock_;
  std::vector<Count> counters_;
  std::uint32_t number_;
  Cycles wake_cycle_ = never;
};

inline sc_core::sc_time to_sc_time(Time time) {
  return sc_core::sc_time::from_value(static_cast<sc_core::sc_time::value_type>(time.count()));
}

}  // namespace xsim
