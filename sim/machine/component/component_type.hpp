#pragma once

#include <any>
#include <map>
#include <optional>
#include <span>

#include "sim/base/parameters.hpp"
#include "sim/machine/component/vector_shape.hpp"

namespace xsim {

/// What a component is to its neighbours, from the compute units outwards.
enum class Role {
  matrix_unit,
  vector_unit,
  scratchpad,
  /// A CPU core's unanswered loads and stores.
  load_queue,
  cache,
  interconnect,
  memory,
  link,
  /// A core's SRAM for the sums of its arrays.
  accumulators
};

/// Whether such a component moves a core's tiles to and from the memory system.
constexpr bool is_dma(Role role) { return role == Role::scratchpad || role == Role::load_queue; }

/// What a counter grows with, so that `fast` can add the share of what it left out.
enum class Growth {
  time,
  /// A compute unit's cycles of one cause, and what it counts of its commands.
  cause,
  work,
  /// Bytes that reach the memory system. Loads are reads and their multicast copies.
  reads,
  multicast_copies,
  loads,
  writes,
  traffic,
  /// Bytes sent to other chips.
  messages,
  /// Bytes that units in a memory read from its banks.
  bank_reads
};

struct CounterInfo {
  std::string name;
  Growth growth;
  std::string doc;
};

/// A figure that reports derive from a component's counters.
struct RatioInfo {
  std::string name;
  double (*of)(std::span<const Count> counters);
  std::string doc;
};

/// What a DRAM offers to units that work beside its banks.
struct BankAccess {
  Count channels = 0;
  Count banks_per_channel = 0;
  /// Of one bank: its peak, and what it keeps up from row to row.
  double bytes_per_second = 0;
  double sustained_bytes_per_second = 0;
};

/// What the mapper, the roofline and the topology checks may know about one instance.
struct Capabilities {
  ArrayShape array;
  VectorShape vector;
  Count capacity = 0;
  /// Peak bandwidth. For an interconnect: that of one target's link, or 0 if it matches the
  /// senders.
  double bytes_per_second = 0;
  /// The minimum access size: a burst or a line.
  Count access_bytes = 1;
  /// A memory spends at least as long on a row as moving this many bytes takes.
  Count efficient_bytes = 1;
  /// The maximum bytes outstanding to the level behind.
  Count bytes_in_flight = 0;
  /// What it adds to the round trip of an unloaded read.
  Time latency{0};
  Time refresh_period{0};
  /// An interconnect's granule of addresses, and the bandwidth of a sender's link.
  Count interleave = 0;
  double link_bytes_per_second = 0;
  bool is_hashed = false;
  bool is_crossbar = false;
  /// For a matrix unit: the startup cost of each kernel that uses it.
  Delay call_cost;
  bool multicast = false;
  bool holds_instructions = false;
  /// For a link: a chip reaches only its neighbours.
  bool is_ring = false;
  /// For a scratchpad: each port moves `bytes_per_second`, and a unit or the DMA engine uses one.
  Count ports = 1;
  /// For a memory: the parts of `bytes_per_second` that serve only writes, and only weights.
  double write_port = 0;
  double weight_port = 0;
  /// For a scratchpad or a load queue: the maximum size of a request.
  Count request_bytes = 1;
  /// For a memory: it is a scratchpad's SRAM.
  bool is_on_chip = false;
  /// For an interconnect: it sends each request along the one of its Placement's routes that has
  /// the address.
  bool follows_routes = false;
  /// For a vector unit: the functions that its config gives it.
  std::vector<VectorFunction> functions;
  BankAccess bank_access;
  /// For an interconnect: the dies that its senders and targets are divided among.
  Count dies = 1;

  [[nodiscard]] Count requests_in_flight() const { return bytes_in_flight / request_bytes; }
};

/// The energy and the area of one instance.
struct Costs {
  /// Joules for each count of a counter, by its name.
  std::map<std::string, double, std::less<>> joules;
  /// If absent, static power is the area times the machine's leakage.
  std::optional<double> static_w;
  double area_mm2 = 0;
};

/// What the process and the voltage make of figures that are for 7 nm and the nominal voltage.
struct Scaling {
  double logic_area = 1;
  double sram_area = 1;
  double logic_energy = 1;
  /// Also of SRAM, most of whose energy goes into wires.
  double wire_energy = 1;
  /// Of an energy that the config gives.
  double given_energy = 1;

  [[nodiscard]] double of_logic(std::optional<double> given, double usual) const {
    return given ? *given * given_energy : usual * logic_energy;
  }
  [[nodiscard]] double of_wires(std::optional<double> given, double usual) const {
    return given ? *given * given_energy : usual * wire_energy;
  }
};

/// What the rest of the machine adds to the costs of one instance.
struct Surroundings {
  /// The instances that send to it, and those of the level behind.
  Count senders = 1;
  Count targets = 0;
  Count command_window = 0;
  bool is_in_cpu = false;
  /// A memory or a link: the chip's process and voltage do not change its energy.
  bool is_off_chip = false;
};

/// The result of parsing a component's keys.
struct Configured {
  std::any config;
  Clock clock;
  Capabilities can;
  std::vector<Setting> settings;
  /// Each names a key that the other keys leave without effect.
  std::vector<std::string> warnings{};
  /// Set once the machine is connected, for the power and area model.
  Scaling scaling{};
  Surroundings surroundings{};
};

/// A type's keys for energy and area. They change no timing, so they are declared separately.
struct PowerAreaModel {
  std::vector<Parameter> parameters;
  std::function<Costs(const Node& keys, Configured& component)> price;
};

/// Reads keys by `schema`, and leaves the rest to `costs(given, component)`.
template <class Keys, class CostsOf>
PowerAreaModel power_area_model(const Schema<Keys>& schema, const CostsOf& costs) {
  return {schema.parameters(), [schema, costs](const Node& keys, Configured& component) {
            Keys given{};
            for (Setting& setting : schema.assign(given, keys, keys.key))
              component.settings.push_back(std::move(setting));
            return costs(given, component);
          }};
}

struct ComponentType {
  std::string name;
  Role role = Role::memory;
  std::string summary;
  /// The bundled part that fills in for a component that gives no timings of its own.
  std::string default_part{};
  std::vector<Parameter> parameters;
  std::vector<CounterInfo> counters;
  std::vector<RatioInfo> ratios{};
  std::function<Configured(const Node& keys, const Clock& machine_clock)> configure;
  PowerAreaModel pricing{};
};

/// A `configure` that reads keys by `schema`. Then `complete(config, keys, result)` checks the
/// rules between them and fills in the capabilities, and the clock if the component has its own.
template <class Config, class Complete>
auto configure_with(const Schema<Config>& schema, Complete complete) {
  return [schema, complete](const Node& keys, const Clock& machine_clock) {
    Config config{};
    Configured result;
    result.clock = machine_clock;
    result.settings = schema.assign(config, keys, keys.key);
    complete(config, keys, result);
    result.config = std::move(config);
    return result;
  };
}

void register_component_type(ComponentType type);
const ComponentType* find_component_type(std::string_view name);
/// In the order of their roles.
std::vector<const ComponentType*> component_types();
std::vector<std::string> component_type_names();

}  // namespace xsim
