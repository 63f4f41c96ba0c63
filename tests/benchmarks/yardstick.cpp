#include <fmt/core.h>

#include <ctime>
#include <deque>
#include <iostream>
#include <systemc>

#include "components/common/systemc_context.hpp"
#include "sim/base/arithmetic.hpp"
#include "tests/benchmarks/benchmarks.hpp"

namespace xsim::test {
namespace {

/// Does nothing but wake itself, at a period of its own.
class Sleeper : public sc_core::sc_module {
 public:
  Sleeper(sc_core::sc_module_name name, Count period_ps, Count& wakes_left)
      : sc_core::sc_module(name),
        period_(real(period_ps), sc_core::SC_PS),
        wakes_left_(&wakes_left) {
    SC_METHOD(wake);
    sensitive << alarm_;
  }

 private:
  SC_HAS_PROCESS(Sleeper);
  void wake() {
    if (--*wakes_left_ > 0) alarm_.notify(period_);
  }

  sc_core::sc_event alarm_;
  sc_core::sc_time period_;
  Count* wakes_left_;
};

double events_per_second(Count modules) {
  constexpr Count events = 5'000'000;
  Count wakes_left = events;
  SystemcContext context;
  std::deque<Sleeper> sleepers;
  for (Count i = 0; i < modules; ++i)
    sleepers.emplace_back(sc_core::sc_gen_unique_name("sleeper"), 1000 + 37 * i, wakes_left);
  const std::clock_t start = std::clock();
  context.run();
  return real(events) * CLOCKS_PER_SEC / real(std::clock() - start);
}

}  // namespace

void benchmark_yardstick() {
  std::cout << fmt::format(
      "A bare SystemC event loop here: {:.1f} million timed events a CPU-second with one module, "
      "{:.1f} with 64\n",
      events_per_second(1) / 1e6, events_per_second(64) / 1e6);
}

}  // namespace xsim::test
