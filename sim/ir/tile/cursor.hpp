#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/ir/tile/launch_sample.hpp"
#include "sim/ir/tile/trace.hpp"

namespace xsim {

/// One buffer slot that a command touches.
struct TileUse {
  Count slot = 0;
  Count bytes = 0;
  bool reads = false;
  bool writes = false;
  bool in_registers = false;
  bool in_accumulators = false;
  bool in_memory = false;

  [[nodiscard]] Count moved_bytes() const { return reads && writes ? 2 * bytes : bytes; }
  /// The bytes that pass through the scratchpad's banks.
  [[nodiscard]] Count scratchpad_bytes() const {
    return in_registers || in_accumulators || in_memory ? 0 : moved_bytes();
  }
};

/// A statement with its expressions worked out.
struct Command {
  Verb verb = Verb::wait;
  /// Its statement's position in the kernel, and its line in the file.
  std::size_t site = 0;
  std::int64_t line = 0;
  /// How many commands this one stands for.
  double weight = 1;
  /// The iteration of the innermost enclosing loop; 0 outside all loops.
  Count iteration = 0;
  /// An identifier for the CommandSource's use.
  Count number = 0;
  std::array<TileUse, 4> uses{};
  std::size_t use_count = 0;

  Count rows = 0;
  Count cols = 0;

  Count address = 0;
  Count row_bytes = 0;
  Count stride = 0;
  /// For a gather or scatter: the address of each row.
  std::vector<Count> row_addresses;
  bool shared = false;
  bool moves_weights = false;

  MatmulShape shape;
  /// The shape that the unit executes, masked lanes included. For a vector function: m rows of n.
  MatmulShape padded;
  /// The dtypes of a matmul's input and weights, or of a vector function's result and source.
  Dtype dtype = Dtype::bf16;
  Dtype source_dtype = Dtype::bf16;
  bool transposed = false;
  bool on_array = false;
  bool resumes = false;
  /// For a message: the distance to the other chip.
  Count peer = 0;
  VectorFunction function = VectorFunction::convert;
  /// For a shared load: how many of the cluster's blocks load the same tile.
  Count sharers = 1;
  /// The further attributes of a send.
  struct Sending {
    std::int32_t chips = 0, nodes = 0, switch_work = 0, flags = 0, delay = 0;
  } sending;

  [[nodiscard]] std::span<const TileUse> tiles() const { return {uses.data(), use_count}; }
  [[nodiscard]] Count bytes() const { return rows * row_bytes; }
  /// A load whose data stays in the memory's banks, or a matmul by such data.
  [[nodiscard]] bool is_in_memory() const {
    return (verb == Verb::load && uses[0].in_memory) || (verb == Verb::matmul && uses[1].in_memory);
  }
  [[nodiscard]] bool is_transfer() const { return verb == Verb::load || verb == Verb::store; }
  [[nodiscard]] bool is_message() const { return verb == Verb::send || verb == Verb::receive; }
  /// Whether the blocks of a cluster synchronise at this command.
  [[nodiscard]] bool is_barrier() const { return shared || verb == Verb::barrier; }
  /// The name of `is_barrier` in release 0.1.
  [[nodiscard]] bool is_meeting() const { return is_barrier(); }
};

/// A kernel and its arguments.
struct Launch {
  const Kernel* kernel = nullptr;
  std::vector<Count> arguments;
  /// The file that errors name.
  const std::string* source = nullptr;
  /// The sample to run; null to run everything. Plug-ins of release 0.1 know it by this name.
  const LaunchSample* thinning = nullptr;
  bool has_register_file = false;
  /// Matmuls and vector functions are passed over.
  bool transfers_only = false;
  bool has_accumulators = false;

  /// Throws InputError unless the grid is a whole number of clusters.
  [[nodiscard]] Count blocks() const;
};

inline Launch with_sampling(Launch launch, const LaunchSample& sampling) {
  launch.thinning = &sampling;
  return launch;
}

/// Expands one block's program, a command at a time.
class Cursor {
 public:
  /// Weighted totals: how often a loop was entered, and its iterations.
  struct LoopTotal {
    double entries = 0;
    /// The iterations; plug-ins of release 0.1 know them by this name.
    double turns = 0;
  };

  void start(const Launch& launch, Count block, double weight = 1);
  /// `totals` has a place for each statement.
  void count_loops_in(std::span<LoopTotal> totals) { loop_totals_ = totals; }
  /// False at the block's end. Commands on empty tiles are skipped. Throws InputError.
  bool next(Command& command);
  /// The variables' values at the last command.
  [[nodiscard]] const std::vector<Count>& variables() const { return variables_; }
  /// By buffer, the slot that was last written. The next write takes the one after it.
  std::vector<Count>& latest_slots() { return latest_slot_; }

 private:
  struct OpenLoop {
    Count from = 0;
    Count step = 1;
    SampledIterations iterations;
    double outer_weight = 1;
  };

  void follow_control(const Statement& statement);
  void open_loop(const Statement& statement, Count from);
  void next_iteration(const Statement& end);
  bool resolve(const Statement& statement, Command& command);
  bool resolve_transfer(const Statement& statement, Command& command);
  bool resolve_matmul(const Statement& statement, Command& command);
  bool resolve_vector(const Statement& statement, Command& command);
  bool resolve_message(const Statement& statement, Command& command);
  void use(const Operand& operand, Count rows, Count cols, char access, Command& command);
  [[nodiscard]] Count extent(const Statement& statement, std::size_t index) const;

  const Launch* launch_ = nullptr;
  std::size_t position_ = 0;
  std::vector<Count> variables_;
  double weight_ = 1;
  std::vector<OpenLoop> loops_;
  std::span<LoopTotal> loop_totals_;
  std::vector<Count> first_slot_;
  std::vector<Count> latest_slot_;
};

}  // namespace xsim
