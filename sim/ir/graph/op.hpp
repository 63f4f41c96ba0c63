#pragma once

#include <optional>

#include "sim/ir/graph/task.hpp"

namespace xsim {

/// How software may run an op. `inline_lanes` and `library` are ways of a matmul, `dots` and
/// `matmuls` of attention.
enum class Strategy { automatic, inline_lanes, library, dots, matmuls };
constexpr std::array<std::string_view, 5> strategy_names{"auto", "inline", "library", "dots",
                                                         "matmuls"};

/// What must follow an op once it is sharded, since each chip then has only partial sums or a slice
/// of its result.
struct Exchange {
  enum class Of { partial_sums, slices };

  std::string name;
  Of of = Of::partial_sums;
  Precision precision;
};

/// A copy of a storage into a scratchpad, once, before the first run of an op.
struct Preload {
  TensorRef from;
  TensorRef to;
  Count bytes = 0;
};

/// An op's place among neighbours that run on streams.
struct StreamSlot {
  /// It is the first of them, or the last.
  bool opens = false;
  bool closes = false;
  Count stream = 0;
  /// The other streams that it waits for.
  std::vector<Count> awaits{};
  /// Its weights may be loaded while the ops that it waits for run.
  bool prefetches = false;
  /// Neighbours with the same number may work at once.
  Count fork = 0;
  /// The bytes of each core's scratchpad that tensors take, and that the op may fill with its
  /// prefetch.
  Count held_bytes = 0;
  Count room_bytes = 0;
};

/// One line of the report: tasks that run in order.
struct Op {
  std::string name;
  std::string kind;
  Precision precision;
  std::vector<Task> tasks;
  /// Bytes that only pass between the op's tasks, and so are not compulsory traffic.
  Count internal_bytes = 0;
  Location where;
  /// Bytes that two of its tasks read, which are compulsory once.
  Count shared_bytes = 0;
  /// The maximum number of cores to use; 0 for as many as help.
  Count threads = 0;
  Strategy strategy = Strategy::automatic;
  /// For an op in a list of `ops`: its kind's own keys, and its budget, as written.
  std::optional<Node> keys{};
  std::optional<Node> expect{};
  /// Untimed tasks that run first, to leave the caches as a timing loop does.
  std::vector<Task> warmup{};
  std::optional<Exchange> exchange{};
  /// The placement pass sets these. The bytes of each core's scratchpad that tensors take from the
  /// op's tiles, and the weights that it is the first to use in a scratchpad.
  Count resident_bytes = 0;
  std::vector<Preload> preloads{};
  /// The streams pass sets this. It adds to `resident_bytes` what other ops' tiles take.
  std::optional<StreamSlot> slot{};
  /// Where chips differ, the op is the busiest one's. The mean chip has this share of its work.
  double mean_share = 1;
  /// In a model: its work depends on each sequence's length, and not only on all tokens together.
  bool is_per_sequence = false;
};

struct WeightMatrix {
  TensorRef tensor;
  Count bytes = 0;
};

/// What one run of `op` multiplies by.
std::vector<WeightMatrix> weights_of(const Op& op);
/// Whether any of its operands takes the dtype of its weights, or that of its keys and values.
bool has_weights(const Op& op);
bool has_kv_cache(const Op& op);
/// The work of one run of `op`, at one step of its phase.
Work work_of(const Op& op, Count step);
/// Its kind, shape and dtypes, as text: tasks that share this can share a tiling.
std::string signature_of(const Task& task, const Op& op);

}  // namespace xsim
