#include "sim/ir/tile/builder.hpp"

#include <algorithm>

namespace xsim {
namespace {

Expr flag(bool set) { return set ? Expr(1) : Expr(); }

}  // namespace

std::size_t ProgramBuilder::declare(const std::string& name) {
  std::vector<std::string>& names = program_->variables;
  std::string unique = name;
  for (int copy = 2; std::ranges::find(names, unique) != names.end(); ++copy) {
    unique = name + '_' + std::to_string(copy);
  }
  names.push_back(unique);
  return names.size() - 1;
}

void ProgramBuilder::add(Verb verb, std::size_t subject, std::vector<Operand> operands,
                         std::vector<Expr> values) {
  program_->statements.push_back(
      {verb, static_cast<std::uint32_t>(subject), std::move(operands), std::move(values)});
}

Expr ProgramBuilder::let(const std::string& name, const Expr& value) {
  if (value.is_simple()) return value;
  const std::size_t variable = declare(name);
  add(Verb::let, variable, {}, {value});
  return Expr::variable(variable);
}

void ProgramBuilder::loop(const std::string& name, const Expr& from, const Expr& to, Count step,
                          const std::function<void(const Expr&)>& body) {
  if (less(from, to).is(1) && at_least(from + step, to).is(1)) {
    body(from);
    return;
  }
  const std::size_t variable = declare(name);
  add(Verb::loop, variable, {}, {from, to, step});
  body(Expr::variable(variable));
  add(Verb::end, 0, {}, {});
}

void ProgramBuilder::when(const Expr& condition, const std::function<void()>& body) {
  if (condition.is(0)) return;
  if (condition.is(1)) {
    body();
    return;
  }
  add(Verb::when, 0, {}, {condition});
  body();
  add(Verb::end, 0, {}, {});
}

KernelBuilder::KernelBuilder(Call& call, std::string name, Count grid, Count cluster)
    : ProgramBuilder(call.kernel.body), call_(&call) {
  call.kernel.name = std::move(name);
  call.kernel.grid = grid;
  call.kernel.cluster = cluster;
}

Expr KernelBuilder::parameter(KernelParameter parameter, const Expr& argument) {
  const std::size_t variable = declare(parameter.name);
  call_->kernel.parameters.push_back(std::move(parameter));
  call_->arguments.push_back(argument);
  return Expr::variable(variable);
}

Expr KernelBuilder::block() const {
  return grid() == 1 ? Expr(0) : Expr::variable(Kernel::block_variable);
}

Operand KernelBuilder::buffer(const std::string& name, Dtype dtype, Count rows, Count cols,
                              Count slots, bool in_registers) {
  std::vector<Buffer>& buffers = call_->kernel.buffers;
  buffers.push_back({name, dtype, tile_bytes(dtype, rows, cols), slots, in_registers});
  return {static_cast<std::uint32_t>(buffers.size() - 1), {}};
}

void KernelBuilder::load(const Operand& into, const Region& from, bool shared) {
  add(Verb::load, 0, {into},
      {from.rows, from.cols, from.address, from.stride, from.gather, flag(shared), {}});
}

void KernelBuilder::store(const Operand& from, const Region& into) {
  add(Verb::store, 0, {from}, {into.rows, into.cols, into.address, into.stride, into.gather});
}

void KernelBuilder::matmul(std::vector<Operand> operands, const Expr& m, const Expr& n,
                           const Expr& k, const Expr& accumulate, bool transposed, bool on_lanes) {
  add(Verb::matmul, 0, std::move(operands),
      {m, n, k, accumulate, flag(transposed), flag(on_lanes), {}, {}, {}, {}, {}, {}});
}

void KernelBuilder::vector(VectorFunction function, std::vector<Operand> operands, const Expr& rows,
                           const Expr& cols, const Expr& first, const Expr& diagonal) {
  add(Verb::vector, static_cast<std::size_t>(function), std::move(operands),
      {rows, cols, first, diagonal, {}, {}, {}, {}, {}, {}, {}});
}

void KernelBuilder::read_through(const View& view) {
  if (last_statement().verb == Verb::matmul) {
    set(attribute::input_view, view.start);
    set(attribute::input_run, view.run);
  } else {
    set(attribute::source_view, view.start);
    set(attribute::source_run, view.run);
  }
}

void KernelBuilder::send(const Operand& from, const Expr& cols, const Expr& peer) {
  add(Verb::send, 0, {from}, {{}, cols, peer, {}, {}, {}, {}, {}});
}

void KernelBuilder::receive(const Operand& into, const Expr& cols, const Expr& peer) {
  add(Verb::receive, 0, {into}, {{}, cols, peer});
}

void KernelBuilder::pad(Count rows, Count cols, Count depth) {
  std::vector<Expr>& values = last_statement().values;
  const auto widen = [&](std::size_t padded, std::size_t actual, Count extent) {
    if (extent > 1 && !at_least(values[actual], extent).is(1)) values[padded] = extent;
  };
  if (last_statement().verb == Verb::vector) {
    widen(attribute::pad_rows, attribute::rows, rows);
    widen(attribute::pad_cols, attribute::cols, cols);
    return;
  }
  widen(attribute::pad_m, attribute::m, rows);
  widen(attribute::pad_n, attribute::n, cols);
  widen(attribute::pad_k, attribute::k, depth);
}

}  // namespace xsim
