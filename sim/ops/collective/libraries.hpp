#pragma once

#include "sim/compile/lowering/ranking.hpp"
#include "sim/ops/collective/algorithms.hpp"

namespace xsim {

/// How a receiver learns that a message is there.
enum class CollectiveProtocol { plain, ll, ll128, simple, lamport, pull };
constexpr std::array<std::string_view, 6> collective_protocol_names{"plain",  "ll",      "ll128",
                                                                    "simple", "lamport", "pull"};

struct ProtocolCosts {
  /// A line has so many bytes of data, and of flags.
  Count line_data = 1;
  Count line_flags = 0;
  /// What it adds to each message, and further to those of the last round.
  Cycles delay = 0;
  Cycles drain = 0;
  /// The ranks meet at a barrier before and after.
  bool has_barriers = false;
  /// NCCL's: a block takes a chunk of several pieces through all rounds, and then the next.
  bool has_chunks = false;
  std::optional<HostWork> overhead{};
};

ProtocolCosts costs_of(CollectiveProtocol protocol, const CollectiveTask& task,
                       const Machine& machine);
const LinkConfig& link_of(const Machine& machine);

struct ExchangePlan {
  CollectiveAlgorithm algorithm = CollectiveAlgorithm::ring;
  CollectiveProtocol protocol = CollectiveProtocol::plain;
  /// The values of each part in a message, and the messages of a chunk.
  Count piece = 1;
  Count depth = 1;
  /// The pieces by which a round trails the one before it.
  Count lag = 1;
  Count blocks = 1;
  Count slots = 1;
  Count resident = 1;

  [[nodiscard]] Tiling keys() const;
};

/// Offers the plan that the task's library would take, within the user's pins.
void rank_exchanges(const CollectiveTask& task, const TaskContext& context, Ranking& ranking);

}  // namespace xsim
