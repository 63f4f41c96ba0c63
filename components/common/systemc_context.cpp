#include "components/common/systemc_context.hpp"

#include <iostream>
#include <systemc>
#include <utility>

// The library links against this even though xsim has its own main.
extern "C" [[gnu::visibility("default")]] int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace xsim {
namespace {

/// Standard output is for results alone.
void report_to_stderr(const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
  constexpr sc_core::sc_actions display = sc_core::SC_DISPLAY;
  if ((actions & display) != 0) std::cerr << report.what() << '\n';
  sc_core::sc_report_handler::default_handler(report, actions & ~display);
}

}  // namespace

// A context elaborates only once, and SystemC has no standard way to make another.
SystemcContext::SystemcContext() : previous_(sc_core::sc_curr_simcontext) {
  sc_core::sc_curr_simcontext = new sc_core::sc_simcontext;
  sc_core::sc_report_handler::set_handler(report_to_stderr);
  sc_core::sc_report_handler::set_actions(sc_core::SC_ID_NO_SC_START_ACTIVITY_,
                                          sc_core::SC_DO_NOTHING);
}

SystemcContext::~SystemcContext() {
  sc_core::sc_time unused;
  // This frees the cancelled notifications.
  sc_core::sc_curr_simcontext->next_time(unused);
  delete sc_core::sc_curr_simcontext;
  sc_core::sc_curr_simcontext = previous_;
}

void SystemcContext::run() {
  sc_core::sc_start();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void SystemcContext::fail() {
  if (!failure_) failure_ = std::current_exception();
  sc_core::sc_pause();
}

}  // namespace xsim
