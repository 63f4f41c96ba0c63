#include "components/common/module.hpp"

#include <utility>

namespace xsim {

Module::Module(const sc_core::sc_module_name& name, const Placement& placement,
               std::size_t counters)
    : sc_core::sc_module(name),
      context_(placement.context),
      label_(placement.label),
      clock_(placement.clock),
      counters_(counters) {
  SC_METHOD(on_wake);
  sensitive << wake_;
  dont_initialize();
}

void Module::schedule(Cycles cycle) {
  Time delay = clock_.edge(cycle) - time();
  if (delay.count() < 0) {
    cycle = now();
    delay = clock_.edge(cycle) - time();
  }
  wake_cycle_ = cycle;
  wake_.notify(to_sc_time(delay));
}

void Module::on_wake() {
  context_->count_step();
  try {
    step(std::exchange(wake_cycle_, never));
  } catch (...) {
    context_->fail();
  }
}

}  // namespace xsim
