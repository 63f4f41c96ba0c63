#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/trace/trace.hpp"

namespace xsim {

/// One buffer slot that a command touches.
struct TileUse {
  Count slot = 0;
  Count bytes = 0;
  bool reads = false;
  bool writes = false;
};

/// A statement with its expressions worked out.
struct Command {
  Verb verb = Verb::wait;
  /// Its statement's position in the kernel, and its line in the file.
  std::size_t site = 0;
  std::int64_t line = 0;
  std::array<TileUse, 4> uses{};
  std::size_t use_count = 0;

  Count rows = 0;
  Count cols = 0;

  Count address = 0;
  Count row_bytes = 0;
  Count stride = 0;
  /// Of a gather or scatter: where each row lies.
  std::vector<Count> row_addresses;
  bool shared = false;

  MatmulShape shape;
  Dtype dtype = Dtype::bf16;
  VectorFunction function = VectorFunction::convert;

  [[nodiscard]] std::span<const TileUse> tiles() const { return {uses.data(), use_count}; }
  [[nodiscard]] Count bytes() const { return rows * row_bytes; }
};

/// A kernel and its arguments.
struct Launch {
  const Kernel* kernel = nullptr;
  std::vector<Count> arguments;
  /// The file that errors name.
  const std::string* source = nullptr;

  /// Throws InputError unless the grid is a whole number of clusters.
  [[nodiscard]] Count blocks() const;
};

/// Expands one block's program, a command at a time.
class Cursor {
 public:
  void start(const Launch& launch, Count block);
  /// False at the block's end. Commands on empty tiles are skipped. Throws InputError.
  bool next(Command& command);

 private:
  struct OpenLoop {
    Count limit;
    Count step;
  };

  void follow_control(const Statement& statement);
  bool resolve(const Statement& statement, Command& command);
  bool resolve_transfer(const Statement& statement, Command& command);
  bool resolve_matmul(const Statement& statement, Command& command);
  bool resolve_vector(const Statement& statement, Command& command);
  void use(const Operand& operand, Count rows, Count cols, char access, Command& command);
  [[nodiscard]] Count extent(const Statement& statement, std::size_t index) const;

  const Launch* launch_ = nullptr;
  std::size_t position_ = 0;
  std::vector<Count> variables_;
  std::vector<OpenLoop> loops_;
  std::vector<Count> first_slot_;
  std::vector<Count> latest_slot_;
};

}  // namespace xsim
