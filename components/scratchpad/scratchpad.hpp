#pragma once

#include "components/dma/dma_engine.hpp"

namespace xsim {

struct ScratchpadConfig {
  Count size = 0;
  Count banks = 0;
  Count bank_width = 0;
  Count ports = 0;
  Delay latency;
  Count request_size = 0;
  Count requests_in_flight = 0;
};

/// Banked memory, with a DMA engine that gets the bandwidth that the units leave.
class Scratchpad final : public DmaEngine {
 public:
  Scratchpad(sc_core::sc_module_name name, const Placement& placement,
             const ScratchpadConfig& config);

  ScratchpadBanks* banks() override { return &banks_; }

 private:
  void step(Cycles cycle) override;
  Cycles pass(Piece& piece, Cycles start) override;
  [[nodiscard]] std::optional<Cycles> delayed_until(const Piece& piece) const override;

  ScratchpadBanks banks_;
  Cycles latency_;
};

/// Banks that only a core's arrays use, for their sums.
class AccumulatorMemory final : public Module {
 public:
  AccumulatorMemory(sc_core::sc_module_name name, const Placement& placement,
                    const ScratchpadConfig& config)
      : Module(name, placement, 0), banks_(config.banks, config.bank_width, config.ports) {}

  ScratchpadBanks& banks() { return banks_; }

 private:
  void step(Cycles /*cycle*/) override {}

  ScratchpadBanks banks_;
};

}  // namespace xsim
