#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

#include "components/common/wake_queue.hpp"

namespace sc_core {
class sc_simcontext;
}

namespace xsim {

class Module;

/// A fresh SystemC kernel for one simulation. It must outlive every module made under it.
///
/// One SystemC process wakes all modules, and runs ahead of the kernel's time unless told not to.
/// An event and a process for each module would take a fifth longer.
class SystemcContext {
 public:
  SystemcContext();
  SystemcContext(const SystemcContext&) = delete;
  SystemcContext& operator=(const SystemcContext&) = delete;
  ~SystemcContext();

  /// Runs until a module pauses or no event is left, and rethrows what a module threw.
  void run();
  /// Ends `run` once this delta cycle is over.
  void pause();
  /// Keeps the exception being handled: SystemC would wrap it and lose its type.
  void fail();

  /// For a module that has SystemC processes or events of its own, or reads the kernel's time. Call
  /// it before the first run.
  void keep_in_step() { runs_ahead_ = false; }

  /// Returns the module's number.
  std::uint32_t add(Module& module) {
    modules_.push_back(&module);
    return wakes_.add_sleeper();
  }
  void wake(std::uint32_t module, Time at) {
    wakes_.add(module, at, time());
    if (!is_waking_) set_alarm(at);
  }
  void cancel(std::uint32_t module) { wakes_.cancel(module); }
  [[nodiscard]] Time time() const { return runs_ahead_ ? time_ : systemc_time(); }

  /// How often its modules have woken, which is much of what a simulation costs the host.
  [[nodiscard]] std::int64_t steps() const { return steps_; }

 private:
  class Alarm;
  [[nodiscard]] Time systemc_time() const;
  void set_alarm(Time at);
  void wake_modules();

  std::int64_t steps_ = 0;
  sc_core::sc_simcontext* previous_;
  std::unique_ptr<Alarm> alarm_;
  std::vector<Module*> modules_;
  WakeQueue wakes_;
  Time time_{0};
  bool runs_ahead_ = true;
  bool is_waking_ = false;
  bool is_paused_ = false;
  std::exception_ptr failure_;
};

}  // namespace xsim
