#pragma once

#include <functional>
#include <memory>

#include "components/common/memory_protocol.hpp"
#include "components/dram/command_log.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// The addresses that reach each instance of `component`, if all paths to it share one interleave.
std::vector<AddressShare> address_shares(const Machine& machine, const Component& component);

struct ChipOverrides {
  /// A module to take the place of a component's own, or null. The function may be empty.
  std::function<std::unique_ptr<Module>(const Component&, const Placement&)> substitute;
  /// For a chip that runs together with others: their SystemC kernel.
  SystemcContext* context = nullptr;
};

/// The SystemC modules of a machine's components, made and wired.
class Chip {
 public:
  /// Each of `entries` gets one more input on its first instance, for a module of the caller's.
  Chip(const Machine& machine, std::ostream* dram_log,
       const std::vector<const Component*>& entries = {}, const ChipOverrides& overrides = {});
  Chip(const Chip&) = delete;
  Chip& operator=(const Chip&) = delete;
  ~Chip();

  /// For a module that is not a component. It must be destroyed before the chip.
  [[nodiscard]] Placement placement(std::string label, const Clock& clock);

  template <class Kind>
  [[nodiscard]] Kind& module(const Component& component, Count instance) const {
    return dynamic_cast<Kind&>(*modules_[index_of(component)][instance]);
  }

  void run() { context_->run(); }
  [[nodiscard]] Count steps() const { return context_->steps(); }
  /// A counter's current sum over all instances. A lazily updated counter may lag.
  [[nodiscard]] Count counter(const Component& component, std::size_t index) const;
  /// Each component's counters up to `until`, summed over its instances.
  std::vector<std::vector<Count>> counters(Time until);
  /// By component: what the caches have yet to write back.
  [[nodiscard]] std::vector<Count> dirty_bytes() const;
  [[nodiscard]] Time busy_until() const;
  void flush_log();

  /// Throws the error for a simulation that has work left and no event. `lines` says who waits.
  [[noreturn]] void report_stuck(const Location& where, std::vector<std::string> lines) const;

 private:
  /// Returns the module, and what sends its requests on: itself, or its address decoder.
  std::pair<MemoryModule*, MemoryModule*> add_instance(const Component& component, Count instance,
                                                       Placement place,
                                                       const ChipOverrides& overrides);
  [[nodiscard]] std::unique_ptr<Module> module_for(const Component& component, Count instance,
                                                   const Placement& place) const;
  [[nodiscard]] std::size_t index_of(const Component& component) const {
    return static_cast<std::size_t>(&component - machine_->components.data());
  }

  const Machine* machine_;
  std::optional<SystemcContext> own_context_;
  SystemcContext* context_;
  std::optional<CommandLog> log_;
  std::vector<std::unique_ptr<MemoryModule>> decoders_;
  /// The instances, by component.
  std::vector<std::vector<std::unique_ptr<Module>>> modules_;
};

}  // namespace xsim
