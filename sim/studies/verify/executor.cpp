#include "sim/studies/verify/executor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/address_space.hpp"
#include "sim/studies/verify/tile_arithmetic.hpp"

namespace xsim {
namespace {

/// Above any tile's width, and any diagonal's size.
constexpr Count diagonal_offset = Count{1} << 48;

/// A mask takes no time, so a Command leaves it out. Padding has no effect on the numbers, so the
/// mask can travel in its place.
Kernel with_masks_as_padding(Kernel kernel) {
  for (Statement& statement : kernel.body.statements) {
    if (statement.verb == Verb::vector && !statement.values[attribute::diagonal].absent())
      statement.values[attribute::pad_cols] =
          statement.values[attribute::diagonal] + diagonal_offset;
  }
  return kernel;
}

std::optional<Count> diagonal_of(const Command& command) {
  if (command.padded.n < diagonal_offset / 2) return std::nullopt;
  return command.padded.n - diagonal_offset;
}

void run_transfer(const Command& command, Dtype dtype, Tile& tile, ValueMemory& memory) {
  const Count size = command.rows * command.cols;
  const Count first =
      command.is_in_memory() ? with_view(command.address, AddressView::plain) : command.address;
  if (command.verb == Verb::load)
    tile = {Values(size), command.rows, memory.is_workspace(first), command.cols};
  for (Count row = 0; row < command.rows; ++row) {
    const Count address =
        command.row_addresses.empty() ? first + row * command.stride : command.row_addresses[row];
    if (command.verb == Verb::load) {
      memory.read(address, dtype, std::span(tile.values).subspan(row * command.cols, command.cols));
    } else {
      memory.write(address, dtype, tile.first(size).subspan(row * command.cols, command.cols));
    }
  }
}

/// The `count` values that a command reads of `slot`, if it reads them through a view.
std::optional<Viewed> viewed_input(const Expr& start, const Expr& run, const Tile& slot,
                                   Count count, std::vector<Count> variables) {
  if (start.absent()) return std::nullopt;
  const Count length = run.evaluate_or(1, variables);
  if (length < 1 || count % length != 0)
    throw Fault(fmt::format("cuts its {} values into runs of {}", count, length));
  Viewed viewed{Values(count), std::vector<bool>(count, true)};
  Count& row = variables[Kernel::row_variable];
  for (row = 0; row < count / length; ++row) {
    const Count from = start.evaluate(variables);
    if (from < 0) continue;
    std::ranges::copy(slot.first(from + length).subspan(from),
                      viewed.values.begin() + row * length);
    std::fill_n(viewed.is_padding.begin() + row * length, length, false);
  }
  return viewed;
}

/// Returns the number of multiply-accumulates.
Count run_arithmetic(const Command& command, const std::vector<Expr>& attributes,
                     const std::vector<Count>& variables, std::vector<Tile>& slots) {
  // A command lists its input first.
  const Tile& input = slots[command.uses[0].slot];
  if (command.verb == Verb::matmul) {
    const auto [m, n, k] = command.shape;
    run_matmul(command,
               viewed_input(attributes[attribute::input_view], attributes[attribute::input_run],
                            input, m * k, variables),
               slots);
    return m * n * k;
  }
  const Count taps = attributes[attribute::taps].evaluate_or(1, variables);
  const bool takes_column = info(command.function).extent[1] == 'c';
  const Count values = takes_column ? command.rows : command.rows * taps * command.cols;
  const std::optional<Viewed> viewed =
      viewed_input(attributes[attribute::source_view], attributes[attribute::source_run], input,
                   values, variables);
  if (viewed && !takes_column) {
    run_taps(command, *viewed, taps, slots);
    return command.function == VectorFunction::multiply_add ? values : 0;
  }
  if (attributes[attribute::transposes].evaluate_or(0, variables) != 0) {
    run_transposition(command, slots);
  } else {
    run_vector(command, diagonal_of(command), attributes[attribute::window].evaluate_or(0, {}),
               viewed, slots);
  }
  return 0;
}

/// Returns the number of multiply-accumulates.
Count run_command(const Command& command, const Kernel& kernel, const Cursor& cursor,
                  std::vector<Tile>& slots, ValueMemory& memory) {
  if (command.verb == Verb::matmul || command.verb == Verb::vector)
    return run_arithmetic(command, kernel.body.statements[command.site].values, cursor.variables(),
                          slots);
  if (command.verb == Verb::load || command.verb == Verb::store) {
    const Operand& operand = kernel.body.statements[command.site].operands[0];
    run_transfer(command, kernel.buffers[operand.buffer].dtype, slots[command.uses[0].slot],
                 memory);
  }
  return 0;
}

}  // namespace

Count execute(Launch launch, ValueMemory& memory) {
  const Kernel kernel = with_masks_as_padding(*launch.kernel);
  launch.kernel = &kernel;
  Count slot_count = 0;
  for (const Buffer& buffer : kernel.buffers) slot_count += buffer.slots;
  Count macs = 0;
  Cursor cursor;
  Command command;
  memory.start_launch();
  for (Count block = 0, blocks = launch.blocks(); block < blocks; ++block) {
    std::vector<Tile> slots(slot_count);
    memory.start_block();
    cursor.start(launch, block);
    while (cursor.next(command)) {
      try {
        macs += run_command(command, kernel, cursor, slots, memory);
      } catch (const Fault& fault) {
        const std::string line = command.line > 0 ? fmt::format("line {}, ", command.line) : "";
        throw Fault(fmt::format("{}kernel {}, block {}: a {} {}", line, kernel.name, block,
                                syntax(command.verb).name, fault.what()));
      }
    }
  }
  return macs;
}

}  // namespace xsim
