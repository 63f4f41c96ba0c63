#include "components/common/power_area.hpp"
#include "components/common/registry.hpp"
#include "components/link/link.hpp"
#include "sim/base/text.hpp"
#include "sim/input/bundled.hpp"

namespace xsim {
namespace {

constexpr OffChipArea serdes_area{0.075, {.logic = 0.031}};
constexpr Count max_node_size = 1 << 16;

std::vector<Count> read_torus_shape(const Node& node) {
  constexpr std::size_t max_dimensions = 4;
  std::vector<Count> shape;
  for (const std::string& text : node.values()) {
    for (const std::string& extent : split(lower(text), "x, "))
      shape.push_back(accepts::count(2, 1024).read(Node::scalar("", extent, node.where)));
  }
  if (shape.empty() || shape.size() > max_dimensions)
    throw ValueError("takes one to four extents, such as 4x4x4");
  return shape;
}

/// A config that changes a bundled link's topology cannot take that link's other keys away.
bool is_of_bundled_part(const Node& key) {
  const std::filesystem::path parts = data_root() / part_search_path().folders.front();
  return std::filesystem::path(key.where.source).parent_path() == parts.lexically_normal();
}

void complete_link(const LinkConfig& config, const Node& keys, Configured& result) {
  const auto warn_of = [&](std::initializer_list<const char*> unused, const char* reason) {
    for (const char* key : unused) {
      if (const Node* given = keys.find(key); given != nullptr && !is_of_bundled_part(*given))
        result.warnings.push_back(given->where.text() + ": " + keys.key + '.' + key +
                                  " has no effect, since " + reason);
    }
  };
  const bool is_torus = config.topology == LinkTopology::torus;
  const bool is_switched = config.topology == LinkTopology::switched;
  if (is_torus && config.shape.empty())
    reject(keys, "topology", "a torus needs a shape, such as `shape: 4x4x4`");
  if (is_torus) warn_of({"node_size"}, "a node is the whole torus");
  if (!is_torus) warn_of({"shape"}, "the topology is not a torus");
  if (!is_switched) warn_of({"switch_size", "reduction_bandwidth"}, "a node has no switch");
  const bool has_uplinks = is_switched && config.switch_size > 0;
  if (!has_uplinks) warn_of({"uplink_bandwidth"}, "a node has at most one switch");
  if (config.adapter_bandwidth == 0)
    warn_of({"adapters", "network_latency", "leaf_size"}, "there is no adapter_bandwidth");
  if (config.leaf_size == 0) warn_of({"oversubscription"}, "there is no leaf_size");
  if (!has_uplinks && config.leaf_size == 0)
    warn_of({"uplink_latency"}, "there is no switch_size or leaf_size");
  result.can.bytes_per_second = config.bandwidth;
  result.can.is_ring = config.topology == LinkTopology::ring;
}

Schema<LinkConfig> link_schema() {
  using C = LinkConfig;
  const Accepts<double> rate = accepts::bandwidth(1e6, 1e15);
  const Accepts<Count> size = accepts::count(1, max_node_size);
  return Schema<C>()
      .required("bandwidth", &C::bandwidth, rate,
                "Out of one chip, over all of its lanes, and as much into it.")
      .optional("latency", &C::latency, accepts::delay(), "1 us",
                "From a packet's leaving a chip until it has reached the next.")
      .optional("topology", &C::topology,
                accepts::choice<LinkTopology>({"switch", "ring", "torus"}), "switch",
                "In a node, a chip reaches every other, only the next one, or its two neighbours "
                "along each dimension.")
      .optional("packet_payload", &C::packet_payload, accepts::bytes(1, MiB), "256 B",
                "The most data in a packet.")
      .optional("packet_header", &C::packet_header, accepts::bytes(0, MiB), "16 B",
                "What each packet adds to that.")
      .derived("core_bandwidth", &C::core_bandwidth, rate, "unlimited",
               "The most that one core sends: its stores in flight, over their round trip.")
      .derived("shape", &C::shape,
               Accepts<std::vector<Count>>{"extents such as 4x4x4", read_torus_shape}, "none",
               "Of a torus, whose ports share `bandwidth` equally.")
      .derived("node_size", &C::node_size, size, "unlimited", "The chips of a node.")
      .derived("switch_size", &C::switch_size, size, "node_size",
               "The chips on one switch. A node's switches are joined by uplinks.")
      .derived("uplink_bandwidth", &C::uplink_bandwidth, rate, "bandwidth",
               "Out of such a switch, for all its chips, and as much into it.")
      .optional("uplink_latency", &C::uplink_latency, accepts::delay(), "500 ns",
                "What the way to another switch adds, in a node or between leaf switches.")
      .derived("reduction_bandwidth", &C::reduction_bandwidth, rate, "none",
               "The switch can add and multicast, and takes in this much from each chip for that.")
      .derived("adapter_bandwidth", &C::adapter_bandwidth, rate, "none",
               "Of an adapter to the network between nodes, each way.")
      .optional("adapters", &C::adapters, size, "1", "Those of a node, which its chips share.")
      .optional("network_latency", &C::network_latency, accepts::delay(), "5 us",
                "What two adapters, their driver and a leaf switch add to `latency`.")
      .derived("leaf_size", &C::leaf_size, size, "unlimited",
               "The nodes under one leaf switch. A spine joins the leaves.")
      .optional("oversubscription", &C::oversubscription, accepts::number(1, 1024), "1",
                "A leaf switch's bandwidth to its nodes, over that to the spine.");
}

ComponentType link_type() {
  const Schema<LinkConfig> schema = link_schema();
  return {.name = "link",
          .role = Role::link,
          .summary =
              "From one chip to the others: NVLink, PCIe, a ring or a torus, and the "
              "network between nodes.",
          .parameters = schema.parameters(),
          .counters = {{"sent_bytes", Growth::messages, "Data that the chip sent."},
                       {"wire_bytes", Growth::messages,
                        "The same with headers and flags, and with what it passed on."},
                       {"messages", Growth::messages, "Tiles that it sent."}},
          .configure = configure_with(schema, complete_link),
          .pricing = wire_costs({"wire_bytes"}, "40 pJ", serdes_area)};
}

const Registered<Link, LinkConfig> link_entry(link_type());

}  // namespace
}  // namespace xsim
