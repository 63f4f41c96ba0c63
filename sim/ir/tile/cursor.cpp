#include "sim/ir/tile/cursor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/address_space.hpp"

namespace xsim {
namespace {

std::vector<Count> starting_variables(const Launch& launch, std::vector<Count> variables = {}) {
  variables.assign(launch.kernel->body.variables.size(), 0);
  std::ranges::copy(launch.arguments, variables.begin() + Kernel::first_parameter);
  return variables;
}

Count checked_address(Count address, Count bytes) {
  if (address < 0 || checked_add(address, bytes) > address_limit) {
    throw ValueError(fmt::format("address {} is out of range: 0 to 2^62", address));
  }
  return address;
}

}  // namespace

Count Launch::blocks() const {
  return located({*source, kernel->line}, "kernel " + kernel->name, [&] {
    const Count grid = kernel->grid.evaluate(starting_variables(*this));
    if (grid < 1 || grid % kernel->cluster != 0) {
      throw ValueError(fmt::format("the grid, {}, must be a positive multiple of the cluster, {}",
                                   grid, kernel->cluster));
    }
    return grid;
  });
}

void Cursor::start(const Launch& launch, Count block, double weight) {
  weight_ = weight;
  launch_ = &launch;
  position_ = 0;
  variables_ = starting_variables(launch, std::move(variables_));
  variables_[Kernel::block_variable] = block;
  loops_.clear();
  first_slot_.clear();
  latest_slot_.clear();
  Count slots = 0;
  for (const Buffer& buffer : launch.kernel->buffers) {
    first_slot_.push_back(slots);
    latest_slot_.push_back(buffer.slots - 1);
    slots += buffer.slots;
  }
}

bool Cursor::next(Command& command) {
  const std::vector<Statement>& statements = launch_->kernel->body.statements;
  while (position_ < statements.size()) {
    const Statement& statement = statements[position_];
    try {
      if (statement.verb <= Verb::end) {
        follow_control(statement);
      } else if (command.site = position_++; resolve(statement, command)) {
        return true;
      }
    } catch (const ValueError& error) {
      throw InputError({*launch_->source, statement.line},
                       fmt::format("{}: {}", syntax(statement.verb).name, error.what()));
    }
  }
  return false;
}

void Cursor::follow_control(const Statement& statement) {
  if (statement.verb == Verb::end) {
    next_iteration(statement);
  } else if (const Count value = statement.values[0].evaluate(variables_);
             statement.verb == Verb::let) {
    variables_[statement.subject] = value;
  } else if (statement.verb == Verb::loop) {
    open_loop(statement, value);
  } else if (value == 0) {
    position_ = statement.partner;
  }
  ++position_;
}

void Cursor::open_loop(const Statement& statement, Count from) {
  const Count step = statement.values[attribute::step].evaluate(variables_);
  const Count iterations =
      iterations_of(from, statement.values[attribute::to].evaluate(variables_), step);
  if (iterations == 0) {
    position_ = statement.partner;
    return;
  }
  const LaunchSample* sampling = launch_->thinning;
  loops_.push_back({from,
                    step,
                    {iterations, sampling != nullptr ? sampling->loops[position_] : LoopSample{}},
                    weight_});
  if (!loop_totals_.empty()) {
    loop_totals_[position_].entries += weight_;
    loop_totals_[position_].turns += weight_ * real(iterations);
  }
  variables_[statement.subject] = from + loops_.back().iterations.iteration() * step;
  weight_ *= loops_.back().iterations.weight();
}

void Cursor::next_iteration(const Statement& end) {
  const Statement& opening = launch_->kernel->body.statements[end.partner];
  if (opening.verb != Verb::loop) return;
  OpenLoop& loop = loops_.back();
  loop.iterations.advance();
  weight_ = loop.outer_weight * loop.iterations.weight();
  if (loop.iterations.is_over()) {
    loops_.pop_back();
    return;
  }
  variables_[opening.subject] = loop.from + loop.iterations.iteration() * loop.step;
  position_ = end.partner;
}

bool Cursor::resolve(const Statement& statement, Command& command) {
  command.verb = statement.verb;
  command.line = statement.line;
  command.weight = weight_;
  command.use_count = 0;
  command.shared = false;
  command.on_array = false;
  command.iteration = loops_.empty() ? 0 : loops_.back().iterations.iteration();
  switch (statement.verb) {
    case Verb::load:
    case Verb::store: return resolve_transfer(statement, command);
    case Verb::matmul: return !launch_->transfers_only && resolve_matmul(statement, command);
    case Verb::vector: return !launch_->transfers_only && resolve_vector(statement, command);
    case Verb::send:
    case Verb::receive: return resolve_message(statement, command);
    default: return true;
  }
}

Count Cursor::extent(const Statement& statement, std::size_t index) const {
  const Count value = statement.values[index].evaluate_or(1, variables_);
  if (value < 0) {
    throw ValueError(
        fmt::format("{} is negative: {}", syntax(statement.verb).attributes[index].name, value));
  }
  return value;
}

bool Cursor::resolve_transfer(const Statement& statement, Command& command) {
  command.rows = extent(statement, attribute::rows);
  command.cols = extent(statement, attribute::cols);
  if (command.rows == 0 || command.cols == 0) return false;
  const bool is_load = statement.verb == Verb::load;
  use(statement.operands[0], command.rows, command.cols, is_load ? 'w' : 'r', command);
  command.row_bytes = command.uses[0].bytes / command.rows;
  command.address = statement.values[attribute::address].evaluate(variables_);
  const bool is_dense = statement.values[attribute::stride].absent();
  command.stride = is_dense ? command.row_bytes : extent(statement, attribute::stride);
  command.shared = is_load && statement.values[attribute::shared].evaluate_or(0, variables_) != 0;
  if (command.shared) {
    const Count cluster = launch_->kernel->cluster;
    command.sharers = statement.values[attribute::among].evaluate_or(cluster, variables_);
    if (command.sharers < 1 || cluster % command.sharers != 0)
      throw ValueError("among= must divide the kernel's cluster");
  }
  command.moves_weights = launch_->kernel->buffers[statement.operands[0].buffer].holds_weights;
  command.row_addresses.clear();
  const Expr& gather = statement.values[attribute::gather];
  if (gather.absent()) {
    checked_address(command.address,
                    checked_add(product(command.rows - 1, command.stride), command.row_bytes));
    if (command.uses[0].in_memory)
      command.address = with_view(command.address, AddressView::in_banks);
    return true;
  }
  Count& row = variables_[Kernel::row_variable];
  for (row = 0; row < command.rows; ++row) {
    const Count offset = product(gather.evaluate(variables_), command.stride);
    command.row_addresses.push_back(
        checked_address(checked_add(command.address, offset), command.row_bytes));
  }
  return true;
}

bool Cursor::resolve_matmul(const Statement& statement, Command& command) {
  const Count m = extent(statement, attribute::m);
  const Count n = extent(statement, attribute::n);
  const Count k = extent(statement, attribute::k);
  if (product(m, n, k) == 0) return false;
  command.shape = {m, n, k};
  command.padded = {std::max(m, extent(statement, attribute::pad_m)),
                    std::max(n, extent(statement, attribute::pad_n)),
                    std::max(k, extent(statement, attribute::pad_k))};
  const std::vector<Operand>& operands = statement.operands;
  command.dtype = launch_->kernel->buffers[operands[1].buffer].dtype;
  command.source_dtype = launch_->kernel->buffers[operands[2].buffer].dtype;
  command.on_array = statement.is_array_matmul();
  const bool has_addend = operands.size() == 4;
  const bool accumulates =
      statement.values[attribute::accumulate].evaluate_or(has_addend ? 1 : 0, variables_) != 0;
  const bool transposed = statement.values[attribute::transposed].evaluate_or(0, variables_) != 0;
  command.transposed = transposed;
  command.resumes = statement.values[attribute::resumes].evaluate_or(0, variables_) != 0;
  // Sources come first, so that they are found before the result takes its buffer's next slot.
  use(operands[1], m, k, 'r', command);
  use(operands[2], transposed ? n : k, transposed ? k : n, 'r', command);
  if (has_addend && accumulates) use(operands[3], m, n, 'r', command);
  use(operands[0], m, n, accumulates && !has_addend ? 'u' : 'w', command);
  return true;
}

bool Cursor::resolve_vector(const Statement& statement, Command& command) {
  command.rows = extent(statement, attribute::rows);
  command.cols = extent(statement, attribute::cols);
  if (command.rows == 0 || command.cols == 0) return false;
  command.padded = {std::max(product(command.rows, extent(statement, attribute::taps)),
                             extent(statement, attribute::pad_rows)),
                    std::max(command.cols, extent(statement, attribute::pad_cols)), 1};
  command.function = static_cast<VectorFunction>(statement.subject);
  command.dtype = launch_->kernel->buffers[statement.operands[0].buffer].dtype;
  command.source_dtype = launch_->kernel->buffers[statement.operands[1].buffer].dtype;
  const VectorFunctionInfo& function = info(command.function);
  const bool is_first = statement.values[attribute::first].evaluate_or(0, variables_) != 0;
  for (const bool sources : {true, false}) {
    for (std::size_t i = 0; i < statement.operands.size(); ++i) {
      const char access = function.access[i] == 'u' && is_first ? 'w' : function.access[i];
      if ((access == 'r') != sources) continue;
      use(statement.operands[i], function.extent[i] == 'r' ? 1 : command.rows,
          operand_width(function.extent[i], command.cols), access, command);
    }
  }
  return true;
}

bool Cursor::resolve_message(const Statement& statement, Command& command) {
  constexpr Count max_chips = 1 << 20;
  command.rows = extent(statement, attribute::rows);
  command.cols = extent(statement, attribute::cols);
  if (command.rows == 0 || command.cols == 0) return false;
  command.peer = extent(statement, attribute::peer);
  if (command.peer < 1 || command.peer > max_chips)
    throw ValueError("peer counts the chips from this one to the other, from 1");
  if (statement.verb == Verb::send) {
    const auto up_to = [&](std::size_t index, Count maximum) {
      const Count value = statement.values[index].evaluate_or(0, variables_);
      if (value < 0 || value > maximum)
        throw ValueError(fmt::format("{}={} is out of range: 0 to {}",
                                     syntax(Verb::send).attributes[index].name, value, maximum));
      return static_cast<std::int32_t>(value);
    };
    command.sending = {up_to(attribute::chips, max_chips), up_to(attribute::nodes, max_chips),
                       up_to(attribute::switch_work, 2), up_to(attribute::flags, INT32_MAX),
                       up_to(attribute::delay, INT32_MAX)};
  }
  use(statement.operands[0], command.rows, command.cols, statement.verb == Verb::send ? 'r' : 'w',
      command);
  command.row_bytes = command.uses[0].bytes / command.rows;
  return true;
}

void Cursor::use(const Operand& operand, Count rows, Count cols, char access, Command& command) {
  const Buffer& buffer = launch_->kernel->buffers[operand.buffer];
  Count& latest = latest_slot_[operand.buffer];
  if (operand.slot.absent() && access == 'w') latest = latest + 1 == buffer.slots ? 0 : latest + 1;
  const Count slot = operand.slot.evaluate_or(latest, variables_);
  if (slot < 0 || slot >= buffer.slots) {
    throw ValueError(fmt::format("buffer {} has no slot {}", buffer.name, slot));
  }
  const Count bytes = tile_bytes(buffer.dtype, rows, cols);
  if (bytes > buffer.slot_bytes) {
    throw ValueError(fmt::format("a {} x {} tile needs {} bytes, and a slot of buffer {} has {}",
                                 rows, cols, bytes, buffer.name, buffer.slot_bytes));
  }
  command.uses.at(command.use_count++) = {first_slot_[operand.buffer] + slot,
                                          bytes,
                                          access != 'w',
                                          access != 'r',
                                          buffer.in_registers && launch_->has_register_file,
                                          buffer.in_accumulators && launch_->has_accumulators,
                                          buffer.in_memory};
}

}  // namespace xsim
