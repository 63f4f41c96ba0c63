#pragma once

#include <cstdint>
#include <exception>

namespace sc_core {
class sc_simcontext;
}

namespace xsim {

/// A fresh SystemC kernel for one simulation. It must outlive every module made under it.
class SystemcContext {
 public:
  SystemcContext();
  SystemcContext(const SystemcContext&) = delete;
  SystemcContext& operator=(const SystemcContext&) = delete;
  ~SystemcContext();

  /// Runs until a module pauses or no event is left, and rethrows what a module threw.
  void run();
  /// Keeps the exception being handled: SystemC would wrap it and lose its type.
  void fail();

  /// How often its modules have woken, which is much of what a simulation costs the host.
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  void count_step() { ++steps_; }

 private:
  std::int64_t steps_ = 0;
  sc_core::sc_simcontext* previous_;
  std::exception_ptr failure_;
};

}  // namespace xsim
