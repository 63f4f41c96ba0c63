#include "components/common/systemc_context.hpp"

#include <iostream>
#include <systemc>
#include <utility>

#include "components/common/module.hpp"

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

class SystemcContext::Alarm : public sc_core::sc_module {
 public:
  Alarm(sc_core::sc_module_name name, SystemcContext& context)
      : sc_core::sc_module(name), context_(&context) {
    SC_METHOD(ring);
    sensitive << due;
    dont_initialize();
  }

  sc_core::sc_event due;

 private:
  SC_HAS_PROCESS(Alarm);
  void ring() { context_->wake_modules(); }

  SystemcContext* context_;
};

// A context elaborates only once, and SystemC has no standard way to make another.
SystemcContext::SystemcContext() : previous_(sc_core::sc_curr_simcontext) {
  sc_core::sc_curr_simcontext = new sc_core::sc_simcontext;
  sc_core::sc_report_handler::set_handler(report_to_stderr);
  sc_core::sc_report_handler::set_actions(sc_core::SC_ID_NO_SC_START_ACTIVITY_,
                                          sc_core::SC_DO_NOTHING);
  alarm_ = std::make_unique<Alarm>("alarm", *this);
}

SystemcContext::~SystemcContext() {
  alarm_.reset();
  sc_core::sc_time unused;
  // This frees the cancelled notifications.
  sc_core::sc_curr_simcontext->next_time(unused);
  delete sc_core::sc_curr_simcontext;
  sc_core::sc_curr_simcontext = previous_;
}

void SystemcContext::run() {
  is_paused_ = false;
  sc_core::sc_start();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void SystemcContext::fail() {
  if (!failure_) failure_ = std::current_exception();
  pause();
}

void SystemcContext::pause() {
  is_paused_ = true;
  sc_core::sc_pause();
}

Time SystemcContext::systemc_time() const {
  return Time{static_cast<Count>(alarm_->simcontext()->time_stamp().value())};
}

void SystemcContext::set_alarm(Time at) {
  if (at.count() != never) alarm_->due.notify(to_sc_time(at - systemc_time()));
}

void SystemcContext::wake_modules() {
  is_waking_ = true;
  time_ = time();
  while (!is_paused_) {
    const Time due = wakes_.next_due();
    if (due.count() == never || (due > time_ && !runs_ahead_)) break;
    time_ = due;
    wakes_.run_delta([this](std::uint32_t module) {
      ++steps_;
      try {
        modules_[module]->wake();
      } catch (...) {
        fail();
      }
    });
  }
  is_waking_ = false;
  set_alarm(is_paused_ ? time_ : wakes_.next_due());
}

}  // namespace xsim
