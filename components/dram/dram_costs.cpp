#include "components/common/power_area.hpp"
#include "components/dram/dram_config.hpp"

namespace xsim {
namespace {

struct DramCosts {
  double read = 0;
  std::optional<double> write, activate, refresh, bank_read;
  double idle_w = 0;
  double open_w = 0;
  double pin_area = 0;
  std::optional<double> channel_area;
};

double channel_area_of(const DramCosts& given, const Configured& memory) {
  if (given.channel_area) return *given.channel_area;
  const auto& config = std::any_cast<const DramConfig&>(memory.config);
  const Count banks = config.ranks * config.banks_per_rank();
  const Circuit controller =
      hbm_area.controller * (memory.can.bytes_per_second / 1e9 / real(config.channels)) +
      Circuit::entries(real(config.read_queue + config.write_buffer + banks * config.bank_queue)) +
      Circuit::memory(real(config.write_buffer * config.longest_run * config.burst_bytes()));
  return given.pin_area * real(8 * config.bus_width) + controller.mm2(memory.scaling);
}

Costs costs_of(const DramCosts& given, const Configured& memory) {
  constexpr double activate_j_per_byte = 909e-12 / 1024;
  // Every row is refreshed once in this many commands.
  constexpr double refreshes_per_round = 8192;
  const auto& config = std::any_cast<const DramConfig&>(memory.config);
  const double banks = real(config.banks_per_rank());
  const double activate = given.activate.value_or(activate_j_per_byte * real(config.row_size));
  const double refresh =
      given.refresh.value_or(activate * banks * real(config.rows) / refreshes_per_round);
  return {{{"read_bytes", given.read},
           {"write_bytes", given.write.value_or(given.read)},
           {"bank_bytes", given.bank_read.value_or(given.read / 2)},
           {"activates", activate},
           {"refreshes", config.refresh == RefreshMode::per_bank ? refresh / banks : refresh},
           {"open_cycles", given.open_w / config.clock.hertz()}},
          given.idle_w * real(config.channels * config.ranks),
          channel_area_of(given, memory) * real(config.channels)};
}

/// A device's file gives `pin_area`, and a config that extends it may well replace that.
void warn_of_unused_pin_area(const Node& keys, Configured& memory) {
  const Node* pin = keys.find("pin_area");
  const Node* idle = keys.find("idle_power");
  if (pin == nullptr || keys.find("channel_area") == nullptr) return;
  if (idle != nullptr && idle->where.source == pin->where.source) return;
  memory.warnings.push_back(pin->where.text() + ": " + keys.key +
                            ".pin_area has no effect, since channel_area is given");
}

}  // namespace

PowerAreaModel dram_costs() {
  using P = DramCosts;
  PowerAreaModel model = power_area_model(
      Schema<P>()
          .optional("read_energy", &P::read, accepts::energy(), "28 pJ",
                    "For each byte of a READ, the wires to the chip included.")
          .derived("write_energy", &P::write, accepts::energy(), "read_energy",
                   "The same for a WRITE.")
          .derived("bank_read_energy", &P::bank_read, accepts::energy(), "half of read_energy",
                   "For each byte that a unit in the memory reads from its bank.")
          .derived("activate_energy", &P::activate, accepts::energy(),
                   "909 pJ for each KiB of a row", "Of an ACT with its PRE.")
          .derived("refresh_energy", &P::refresh, accepts::energy(), "that of activating its rows",
                   "Of refreshing all banks of a rank.")
          .optional("idle_power", &P::idle_w, accepts::power(), "24 mW",
                    "Of a rank whose rows are all closed.")
          .optional("open_power", &P::open_w, accepts::power(), "9 mW",
                    "Added to that while a row is open.")
          .optional("pin_area", &P::pin_area, accepts::area(), "0.01 mm2",
                    "Of the PHY, for each bit of the data bus. `channel_area` takes its place.")
          .derived(
              "channel_area", &P::channel_area, accepts::area(),
              "by its pins, bandwidth and queues",
              "Of a channel's controller and PHY on the chip. The DRAM's own dies are left out."),
      costs_of);
  model.price = [costs = model.price](const Node& keys, Configured& memory) {
    warn_of_unused_pin_area(keys, memory);
    return costs(keys, memory);
  };
  return model;
}

}  // namespace xsim
