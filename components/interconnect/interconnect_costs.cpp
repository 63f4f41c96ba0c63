#include <algorithm>
#include <cmath>

#include "components/common/circuit.hpp"
#include "components/interconnect/interconnect_config.hpp"

namespace xsim {
namespace {

struct InterconnectKeys {
  std::optional<double> byte_energy;
  std::optional<double> die_byte_energy;
};

Circuit network_circuit(const InterconnectConfig& config, const Surroundings& around) {
  // The wires, repeaters and registers of a byte of a link, both ways.
  constexpr Circuit link_byte = Circuit::logic_um2(2000);
  constexpr double router_ports = 5;
  const double width = real(config.link_width);
  const double target_width = real(config.target_width(around.senders, around.targets));
  const double senders = real(around.senders);
  const double targets = real(around.targets);
  const double routers = config.topology != Topology::crossbar ? std::max(senders, targets) : 0;
  // A folded torus has links of twice the length.
  const double links_per_router = config.topology == Topology::torus ? 4 : 2;
  const double crosspoint_bytes =
      routers > 0 ? routers * router_ports * router_ports * width
                  : senders * targets * std::min(width, target_width) / real(config.dies);
  // Each end of a link between dies has drivers and bumps.
  const double die_link_bytes = real(config.dies * (config.dies - 1) * config.die_link_width);
  return link_byte * (4 * die_link_bytes) +
         link_byte * ((senders + links_per_router * routers) * width + targets * target_width) +
         Circuit::flip_flops(16 * crosspoint_bytes) * (config.multicast ? 1.25 : 1) +
         (Circuit::entries(1) + Circuit::memory(width)) * (senders * real(config.queue_depth));
}

Costs network_costs(const InterconnectKeys& given, const Configured& network) {
  const Circuit circuit = network_circuit(std::any_cast<const InterconnectConfig&>(network.config),
                                          network.surroundings);
  // The way across the chip, and then across the network itself, whose side is in millimetres.
  const double millimetres = 4 + std::sqrt(circuit.mm2()) / 2;
  const double joules = network.scaling.of_wires(given.byte_energy, 0.8e-12 * millimetres);
  return {{{"read_bytes", joules},
           {"write_bytes", joules},
           {"multicast_bytes", joules},
           {"die_bytes", given.die_byte_energy.value_or(4e-12)}},
          {},
          circuit.mm2(network.scaling)};
}

}  // namespace

PowerAreaModel interconnect_costs() {
  PowerAreaModel model = power_area_model(
      Schema<InterconnectKeys>()
          .derived("byte_energy", &InterconnectKeys::byte_energy, accepts::energy(), "by its area",
                   "To carry a byte.")
          .derived("die_byte_energy", &InterconnectKeys::die_byte_energy, accepts::energy(), "4 pJ",
                   "Added to that from one die to another."),
      network_costs);
  model.price = [costs = model.price](const Node& keys, Configured& network) {
    if (const Node* key = keys.find("die_byte_energy"); key != nullptr && network.can.dies == 1)
      network.warnings.push_back(key->where.text() + ": " + keys.key +
                                 ".die_byte_energy has no effect, since `dies` is 1");
    return costs(keys, network);
  };
  return model;
}

}  // namespace xsim
