#pragma once

#include <string>
#include <vector>

#include "sim/ir/tile/expr.hpp"
#include "sim/machine/component/vector_shape.hpp"

// The tile trace: kernels, and a main program that launches them. docs/traces.md is its manual.
namespace xsim {

constexpr Count trace_format_version = 1;

/// The order is part of the binary trace format: add at the end.
enum class Verb : std::uint8_t {
  loop,
  let,
  when,
  end,
  load,
  store,
  matmul,
  vector,
  wait,
  barrier,
  send,
  receive,
  op,
  run,
  host,
  warmup,
  streams,
  stream,
  await,
  prefetch,
};

/// What a `host` statement spends: the stack's overhead of that name. Of a `preparation`, only
/// what has not passed since the last one is spent.
enum class HostWork : std::uint8_t {
  op,
  attention,
  quantised,
  library,
  step,
  nccl,
  vllm,
  trtllm,
  fp8,
  sampling,
  sequence,
  preparation,
  integer
};
constexpr std::array<std::string_view, 13> host_work_names{
    "op",     "attention", "quantised", "library",  "step",        "nccl",   "vllm",
    "trtllm", "fp8",       "sampling",  "sequence", "preparation", "integer"};

/// Whether it belongs to an engine's step, and not to one op.
constexpr bool is_of_step(HostWork work) {
  using enum HostWork;
  return work == step || work == sampling || work == sequence || work == preparation;
}

/// Positions in Statement::values, by verb.
namespace attribute {
enum Loop { from, to, step };
enum Transfer { rows, cols, address, stride, gather, shared, among };
enum Matmul { m, n, k, accumulate, transposed, lanes, pad_m, pad_n, pad_k, resumes };
enum MatmulView { input_view = resumes + 1, input_run };
enum Vector { first = cols + 1, diagonal, pad_rows, pad_cols, window, taps, transposes };
enum VectorView { source_view = transposes + 1, source_run };
enum Message { peer = cols + 1, chips, nodes, switch_work, flags, delay };
enum Streams { held, blocks };
}  // namespace attribute

struct AttributeSyntax {
  std::string_view name;
  bool required = false;
};

struct VerbSyntax {
  std::string_view name;
  bool in_kernel;
  bool in_main;
  std::vector<AttributeSyntax> attributes;
};

const std::vector<VerbSyntax>& verb_syntax();
inline const VerbSyntax& syntax(Verb verb) { return verb_syntax()[static_cast<std::size_t>(verb)]; }

/// A slot of a buffer. Without `slot`, a write takes the buffer's next slot and a read its latest.
struct Operand {
  std::uint32_t buffer = 0;
  Expr slot;

  bool operator==(const Operand&) const = default;
};

struct Statement {
  Verb verb = Verb::wait;
  /// The variable of a loop or a let, the VectorFunction, the op, the HostWork, or the kernel to
  /// run.
  std::uint32_t subject = 0;
  std::vector<Operand> operands;
  /// The verb's attributes, or the arguments of a run.
  std::vector<Expr> values;
  /// Set by `link_and_check`: the matching end of a block, and the reverse.
  std::size_t partner = 0;
  std::int64_t line = 0;

  [[nodiscard]] bool opens_block() const {
    return verb == Verb::loop || verb == Verb::when || verb == Verb::streams;
  }
  [[nodiscard]] bool is_message() const { return verb == Verb::send || verb == Verb::receive; }
  [[nodiscard]] bool is_array_matmul() const {
    return verb == Verb::matmul && values[attribute::lanes].evaluate_or(0, {}) == 0;
  }
  bool operator==(const Statement&) const = default;
};

struct Program {
  std::vector<std::string> variables;
  std::vector<Statement> statements;

  bool operator==(const Program&) const = default;
};

/// Room in the scratchpad for `slots` tiles.
struct Buffer {
  std::string name;
  Dtype dtype = Dtype::bf16;
  Count slot_bytes = 0;
  Count slots = 1;
  /// The buffer lies in the register file, if the machine has one.
  bool in_registers = false;
  /// Set by `link_and_check`: the buffer is a matmul's B, or is converted into one.
  bool holds_weights = false;
  /// It holds a matmul's sums in the accumulator memory, if the machine has one.
  bool in_accumulators = false;
  /// It stands for weights that stay in a memory, for the units there. It takes no room.
  bool in_memory = false;

  bool operator==(const Buffer&) const = default;
};

struct KernelParameter {
  std::string name;
  /// A size changes the work; an address only moves it.
  bool is_size = false;

  bool operator==(const KernelParameter&) const = default;
};

/// The program that each block of a grid runs.
struct Kernel {
  /// The first variables of `body`; the parameters follow.
  enum Variable { block_variable, row_variable, first_parameter };

  std::string name;
  std::vector<KernelParameter> parameters;
  Expr grid = 1;
  /// Blocks that one core holds at once.
  Count resident = 1;
  /// Blocks that start together, on different cores, and may share loads.
  Count cluster = 1;
  std::vector<Buffer> buffers;
  Program body{{"block", "row"}, {}};
  std::int64_t line = 0;

  /// Over all resident blocks: the bytes of the register buffers, or of the others in a core.
  [[nodiscard]] Count buffer_bytes(bool in_registers) const;
  /// The part of the latter that an accumulator memory holds.
  [[nodiscard]] Count accumulator_bytes() const;
  [[nodiscard]] bool works_in_memory() const;
  [[nodiscard]] bool uses_array() const;
  [[nodiscard]] bool uses_lanes() const;
  [[nodiscard]] bool uses_link() const;
  bool operator==(const Kernel&) const = default;
};

/// The op that the report attributes launches to.
struct TraceOp {
  std::string name;
  std::string kind;
  /// The name of its phase, if it is in one. The stored forms leave it out.
  std::string phase{};

  bool operator==(const TraceOp& other) const { return name == other.name && kind == other.kind; }
};

struct Trace {
  /// The file that errors name.
  std::string source;
  std::vector<Kernel> kernels;
  std::vector<TraceOp> ops;
  Program main;
};

/// The number of iterations of a loop. Throws ValueError.
Count iterations_of(Count from, Count to, Count step);

/// Pairs each block with its end, and throws InputError unless the trace is safe to run.
void link_and_check(Trace& trace);
/// A warning for each buffer that a kernel reads and none of its commands writes.
std::vector<std::string> unfilled_buffers(const Trace& trace);

}  // namespace xsim
