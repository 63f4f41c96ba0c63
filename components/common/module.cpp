#include "components/common/module.hpp"

namespace xsim {

Module::Module(const sc_core::sc_module_name& name, const Placement& placement,
               std::size_t counters)
    : sc_core::sc_module(name),
      context_(placement.context),
      label_(placement.label),
      clock_(placement.clock),
      counters_(counters),
      number_(context_->add(*this)) {}

void Module::schedule(Cycles cycle) {
  Time at = clock_.edge(cycle);
  if (at < time()) {
    cycle = now();
    at = clock_.edge(cycle);
  }
  wake_cycle_ = cycle;
  context_->wake(number_, at);
}

}  // namespace xsim
