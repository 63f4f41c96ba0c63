#pragma once

#include <algorithm>

#include "components/dma/dma_engine.hpp"

namespace xsim {

/// A CPU core's unanswered loads and stores. It stores no tiles, and passes one request a cycle;
/// the core's own ports limit the rest.
class LoadQueue final : public DmaEngine {
 public:
  LoadQueue(sc_core::sc_module_name name, const Placement& placement, Count request_size,
            Count max_in_flight)
      : DmaEngine(name, placement, request_size, max_in_flight) {}

 private:
  Cycles pass(Piece& /*piece*/, Cycles start) override {
    free_at_ = std::max(free_at_, start) + 1;
    return free_at_;
  }

  Cycles free_at_ = 0;
};

}  // namespace xsim
