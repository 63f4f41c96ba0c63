#include "sim/ir/tile/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace xsim {
namespace {

constexpr Count max_slots = Count{1} << 20;
constexpr std::size_t deepest_nesting = 64;

void require(bool condition, const std::string& problem) {
  if (!condition) throw ValueError(problem);
}

void check_operands(const Statement& statement, const Kernel* kernel) {
  std::size_t minimum = 0;
  switch (statement.verb) {
    case Verb::load:
    case Verb::store:
    case Verb::send:
    case Verb::receive: minimum = 1; break;
    case Verb::matmul: minimum = 3; break;
    case Verb::vector:
      require(statement.subject < vector_functions.size(), "unknown vector function");
      minimum = vector_functions.at(statement.subject).access.size();
      break;
    default: break;
  }
  const std::size_t given = statement.operands.size();
  require(given == minimum || (statement.verb == Verb::matmul && given == minimum + 1),
          fmt::format("takes {} buffers, not {}", minimum, given));
  for (const Operand& operand : statement.operands) {
    require(operand.buffer < kernel->buffers.size(), "unknown buffer");
    operand.slot.check(kernel->body.variables.size());
  }
}

void check_values(const Statement& statement, const Trace& trace, const Program& program) {
  std::vector<AttributeSyntax> attributes = syntax(statement.verb).attributes;
  if (statement.verb == Verb::run) {
    require(statement.subject < trace.kernels.size(), "unknown kernel");
    for (const KernelParameter& parameter : trace.kernels[statement.subject].parameters) {
      attributes.push_back({parameter.name, true});
    }
  }
  require(statement.values.size() == attributes.size(), "has the wrong number of attributes");
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    require(!attributes[i].required || !statement.values[i].absent(),
            fmt::format("{}= is missing", attributes[i].name));
    statement.values[i].check(program.variables.size());
  }
}

/// Only the arrays reach an accumulator memory, and only its own units the banks of a memory.
void check_places_of_operands(const Statement& statement, const Kernel& kernel) {
  for (std::size_t i = 0; i < statement.operands.size(); ++i) {
    const Buffer& buffer = kernel.buffers[statement.operands[i].buffer];
    if (buffer.in_accumulators)
      require(statement.is_array_matmul() && (i == 0 || i == 3),
              "buffer " + buffer.name + " has accumulators=1, so it holds only an array's sums");
    if (!buffer.in_memory) continue;
    const bool is_loaded = statement.verb == Verb::load &&
                           statement.values[attribute::shared].absent() &&
                           statement.values[attribute::gather].absent();
    require(
        is_loaded || (statement.verb == Verb::matmul && !statement.is_array_matmul() && i == 2),
        "buffer " + buffer.name +
            " has memory=1, so it takes only plain loads, and is the B of a matmul with lanes=1");
  }
}

void check_statement(const Statement& statement, const Trace& trace, const Kernel* kernel) {
  const Program& program = kernel != nullptr ? kernel->body : trace.main;
  const VerbSyntax& verb = syntax(statement.verb);
  require(kernel != nullptr ? verb.in_kernel : verb.in_main,
          kernel != nullptr ? "belongs outside a kernel" : "belongs inside a kernel");
  check_operands(statement, kernel);
  check_values(statement, trace, program);
  if (statement.verb == Verb::loop || statement.verb == Verb::let) {
    require(statement.subject < program.variables.size(), "unknown variable");
  }
  if (statement.verb == Verb::matmul) {
    const Expr& lanes = statement.values[attribute::lanes];
    require(lanes.absent() || lanes.is(0) || lanes.is(1), "lanes= must be 0 or 1");
  }
  if (kernel != nullptr) check_places_of_operands(statement, *kernel);
  if (statement.verb == Verb::op) require(statement.subject < trace.ops.size(), "unknown op");
  if (statement.verb == Verb::host)
    require(statement.subject < host_work_names.size(), "unknown overhead");
}

void check_place(Verb verb, bool is_in_streams) {
  if (verb > Verb::streams) require(is_in_streams, "belongs inside a `streams` block");
  if (verb == Verb::streams || verb == Verb::warmup)
    require(!is_in_streams, "cannot stand inside a `streams` block");
}

void link_program(Program& program, const Trace& trace, const Kernel* kernel) {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < program.statements.size(); ++i) {
    Statement& statement = program.statements[i];
    const Location where{trace.source, statement.line};
    if (statement.verb > Verb::prefetch) throw InputError(where, "unknown command");
    located(where, syntax(statement.verb).name, [&] {
      check_statement(statement, trace, kernel);
      check_place(statement.verb, std::ranges::any_of(open, [&](std::size_t block) {
                    return program.statements[block].verb == Verb::streams;
                  }));
      if (statement.opens_block()) open.push_back(i);
      require(open.size() <= deepest_nesting, "is nested too deep");
      if (statement.verb != Verb::end) return;
      require(!open.empty(), "closes nothing");
      statement.partner = open.back();
      program.statements[open.back()].partner = i;
      open.pop_back();
    });
  }
  if (!open.empty()) {
    throw InputError({trace.source, program.statements[open.back()].line}, "this has no `end`");
  }
}

void mark_weights(Kernel& kernel) {
  const auto holds_weights = [&](const Statement& statement, std::size_t operand) -> bool& {
    return kernel.buffers[statement.operands[operand].buffer].holds_weights;
  };
  // Backwards, since a conversion stands before its matmul.
  for (const Statement& each : std::views::reverse(kernel.body.statements)) {
    if (each.verb == Verb::matmul) holds_weights(each, 2) = true;
    if (each.verb == Verb::vector &&
        static_cast<VectorFunction>(each.subject) == VectorFunction::convert)
      holds_weights(each, 1) |= holds_weights(each, 0);
  }
}

bool writes_operand(const Statement& statement, std::size_t operand) {
  if (statement.verb == Verb::vector)
    return vector_functions.at(statement.subject).access.at(operand) != 'r';
  return operand == 0 && statement.verb != Verb::store && statement.verb != Verb::send;
}

void check_kernel(const Kernel& kernel) {
  require(kernel.body.variables.size() >= Kernel::first_parameter + kernel.parameters.size(),
          "has too few variables");
  require(!kernel.grid.absent(), "has no grid");
  kernel.grid.check(Kernel::first_parameter + kernel.parameters.size());
  require(kernel.resident >= 1 && kernel.resident <= 64, "resident must be 1 to 64");
  require(kernel.cluster >= 1 && kernel.cluster <= 16384, "cluster must be 1 to 16384");
  for (const Buffer& buffer : kernel.buffers) {
    require(static_cast<std::size_t>(buffer.dtype) < dtypes.size(), "unknown dtype");
    require(
        std::ranges::count(
            std::array{buffer.in_registers, buffer.in_accumulators, buffer.in_memory}, true) <= 1,
        "buffer " + buffer.name + " has only one of registers=, accumulators= and memory=");
    require(
        buffer.slot_bytes >= 1 && buffer.slots >= 1 && buffer.slots <= max_slots,
        fmt::format("buffer {} needs 1 to {} slots of at least a byte", buffer.name, max_slots));
  }
  checked_add(kernel.buffer_bytes(false), kernel.buffer_bytes(true));
}

}  // namespace

const std::vector<VerbSyntax>& verb_syntax() {
  static const std::vector<VerbSyntax> verbs{
      {"for", true, true, {{"from", true}, {"to", true}, {"step", true}}},
      {"let", true, true, {{"value", true}}},
      {"if", true, true, {{"condition", true}}},
      {"end", true, true, {}},
      {"load",
       true,
       false,
       {{"rows"},
        {"cols", true},
        {"address", true},
        {"stride"},
        {"gather"},
        {"shared"},
        {"among"}}},
      {"store", true, false, {{"rows"}, {"cols", true}, {"address", true}, {"stride"}, {"gather"}}},
      {"matmul",
       true,
       false,
       {{"m", true},
        {"n", true},
        {"k", true},
        {"accumulate"},
        {"transposed"},
        {"lanes"},
        {"pad_m"},
        {"pad_n"},
        {"pad_k"},
        {"resumes"},
        {"view"},
        {"view_run"}}},
      {"vector",
       true,
       false,
       {{"rows"},
        {"cols", true},
        {"first"},
        {"diagonal"},
        {"pad_rows"},
        {"pad_cols"},
        {"window"},
        {"taps"},
        {"transposed"},
        {"view"},
        {"view_run"}}},
      {"wait", true, false, {}},
      {"barrier", true, false, {}},
      {"send",
       true,
       false,
       {{"rows"},
        {"cols", true},
        {"peer", true},
        {"chips"},
        {"nodes"},
        {"switch"},
        {"flags"},
        {"delay"}}},
      {"receive", true, false, {{"rows"}, {"cols", true}, {"peer", true}}},
      {"op", false, true, {}},
      {"run", false, true, {}},
      {"host", false, true, {}},
      {"warmup", false, true, {}},
      {"streams", false, true, {{"held"}, {"blocks"}}},
      {"stream", false, true, {{"number", true}}},
      {"await", false, true, {{"stream", true}}},
      {"prefetch", false, true, {}},
  };
  return verbs;
}

Count Kernel::buffer_bytes(bool in_registers) const {
  Count bytes = 0;
  for (const Buffer& buffer : buffers) {
    if (buffer.in_registers == in_registers && !buffer.in_memory)
      bytes = checked_add(bytes, product(buffer.slot_bytes, buffer.slots, resident));
  }
  return bytes;
}

Count Kernel::accumulator_bytes() const {
  Count bytes = 0;
  for (const Buffer& buffer : buffers)
    bytes += buffer.in_accumulators ? buffer.slot_bytes * buffer.slots * resident : 0;
  return bytes;
}

bool Kernel::works_in_memory() const { return std::ranges::any_of(buffers, &Buffer::in_memory); }

bool Kernel::uses_array() const {
  return std::ranges::any_of(body.statements, &Statement::is_array_matmul);
}

bool Kernel::uses_lanes() const {
  return std::ranges::any_of(body.statements, [](const Statement& statement) {
    return statement.verb == Verb::vector ||
           (statement.verb == Verb::matmul && !statement.is_array_matmul());
  });
}

bool Kernel::uses_link() const {
  return std::ranges::any_of(body.statements, &Statement::is_message);
}

Count iterations_of(Count from, Count to, Count step) {
  if (step < 1) throw ValueError("the step must be positive");
  return std::max<Count>(0, ceil_div(checked_add(to, product(from, -1)), step));
}

std::vector<std::string> unfilled_buffers(const Trace& trace) {
  std::vector<std::string> warnings;
  for (const Kernel& kernel : trace.kernels) {
    std::vector<bool> is_settled(kernel.buffers.size());
    for (const Statement& statement : kernel.body.statements) {
      for (std::size_t i = 0; i < statement.operands.size(); ++i) {
        if (writes_operand(statement, i)) is_settled[statement.operands[i].buffer] = true;
      }
    }
    for (const Statement& statement : kernel.body.statements) {
      for (const Operand& operand : statement.operands) {
        if (is_settled[operand.buffer]) continue;
        is_settled[operand.buffer] = true;
        warnings.push_back(fmt::format(
            "{}: kernel {} reads buffer {} and never fills it; a buffer ends with its block",
            Location{trace.source, statement.line}.text(), kernel.name,
            kernel.buffers[operand.buffer].name));
      }
    }
  }
  return warnings;
}

void link_and_check(Trace& trace) {
  for (Kernel& kernel : trace.kernels) {
    located({trace.source, kernel.line}, "kernel " + kernel.name, [&] { check_kernel(kernel); });
    link_program(kernel.body, trace, &kernel);
    mark_weights(kernel);
  }
  link_program(trace.main, trace, nullptr);
  const auto& statements = trace.main.statements;
  const auto first_run = std::ranges::find(statements, Verb::run, &Statement::verb);
  if (first_run == statements.end()) {
    throw InputError({trace.source, 1}, "the trace runs no kernel; add a line `run KERNEL`");
  }
  const auto first = std::ranges::find_if(statements, [](const Statement& statement) {
    return statement.verb >= Verb::op && statement.verb <= Verb::warmup;
  });
  if (first->verb == Verb::run || first->verb == Verb::host) {
    throw InputError({trace.source, first->line},
                     fmt::format("{}: belongs to no op", syntax(first->verb).name));
  }
  if (trace.ops.empty()) throw InputError({trace.source, first->line}, "warmup: no op follows");
}

}  // namespace xsim
