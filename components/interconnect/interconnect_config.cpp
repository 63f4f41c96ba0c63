#include "components/interconnect/interconnect_config.hpp"

namespace xsim {
namespace {

void complete_interconnect(const InterconnectConfig& config, const Node& keys, Configured& result) {
  const auto warn_of = [&](std::initializer_list<const char*> unused, const char* reason) {
    for (const char* key : unused) {
      if (const Node* given = keys.find(key))
        result.warnings.push_back(given->where.text() + ": " + keys.key + '.' + key +
                                  " has no effect, since " + reason);
    }
  };
  if (config.topology == Topology::crossbar)
    warn_of({"mesh_columns", "hop_latency"}, "the topology is a crossbar");
  if (config.dies == 1) warn_of({"die_link_width", "die_latency"}, "`dies` is 1");
  result.can.dies = config.dies;
  result.clock = config.clock.value_or(result.clock);
  result.can.link_bytes_per_second = real(config.link_width) * result.clock.hertz();
  result.can.bytes_per_second = real(config.target_link_width) * result.clock.hertz();
  result.can.latency = result.clock.edge(2 * (result.clock.cycles(config.latency) + 2));
  result.can.interleave = config.interleave;
  result.can.is_hashed = config.address_hash;
  result.can.is_crossbar = config.topology == Topology::crossbar;
  result.can.follows_routes = true;
  result.can.multicast = config.multicast;
}

}  // namespace

ComponentType interconnect_type() {
  using C = InterconnectConfig;
  const auto schema =
      Schema<C>()
          .derived("clock", &C::clock, accepts::clock(), "the machine's", "Its own clock.")
          .optional("topology", &C::topology,
                    accepts::choice<Topology>({"crossbar", "mesh", "torus"}), "crossbar",
                    "A crossbar contends only at its ports; a mesh on every link. A torus is a "
                    "mesh whose rows and columns are rings.")
          .optional("link_width", &C::link_width, accepts::bytes(1, 1 * MiB), "512 B",
                    "What a sender's link, or one between two routers, moves each way in a cycle.")
          .derived("target_link_width", &C::target_link_width, accepts::bytes(1, 1024 * MiB),
                   "link_width * senders / targets, at least link_width",
                   "The same for the link to each instance behind.")
          .optional("latency", &C::latency, accepts::delay(), "8 cycles",
                    "Added to each crossing, in each direction.")
          .optional("queue_depth", &C::queue_depth, accepts::count(1, 65536), "32",
                    "Requests of one sender that may be on their way before it is held back.")
          .optional("interleave", &C::interleave, accepts::bytes(1, 1024 * GiB), "4 KiB",
                    "Consecutive addresses that go to one instance behind.")
          .optional("address_hash", &C::address_hash, accepts::flag(), "false",
                    "Starts each round of the interleave at another instance, to spread strides.")
          .optional("multicast", &C::multicast, accepts::flag(), "true",
                    "Serves a load that several cores share with one read.")
          .derived("mesh_columns", &C::mesh_columns, accepts::count(1, 1024),
                   "as near a square as can be", "Routers in a row of the mesh.")
          .optional("hop_latency", &C::hop_latency, accepts::delay(), "2 cycles",
                    "From one router of the mesh to the next.")
          .optional("dies", &C::dies, accepts::count(1, 64), "1",
                    "Chiplets or sockets. Each has this topology and an equal share of the senders "
                    "and the targets, and a link to each other one.")
          .optional("die_link_width", &C::die_link_width, accepts::bytes(1, 1 * MiB), "128 B",
                    "What the link between two dies moves each way in a cycle.")
          .optional("die_latency", &C::die_latency, accepts::delay(), "20 cycles",
                    "From one die to another.");
  return {
      .name = "interconnect",
      .role = Role::interconnect,
      .summary = "A crossbar, a mesh or a torus that interleaves addresses over the level behind.",
      .parameters = schema.parameters(),
      .counters = {{"requests", Growth::traffic, "Requests taken from senders."},
                   {"read_bytes", Growth::reads, "Bytes read from the level behind."},
                   {"write_bytes", Growth::writes, "Bytes written to it."},
                   {"multicast_bytes", Growth::multicast_copies,
                    "Further copies delivered by multicast."},
                   {"hops", Growth::traffic, "Links crossed by packets."},
                   {"contention_cycles", Growth::traffic, "Cycles that packets waited for a link."},
                   {"busiest_link_cycles", Growth::traffic,
                    "Cycles for which the busiest link between two routers or dies of each launch "
                    "was taken."},
                   {"die_bytes", Growth::traffic, "Bytes that crossed from one die to another."}},
      .configure = configure_with(schema, complete_interconnect),
      .pricing = interconnect_costs()};
}

}  // namespace xsim
