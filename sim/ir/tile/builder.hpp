#pragma once

#include <functional>

#include "sim/ir/tile/trace.hpp"

namespace xsim {

/// Appends control statements to a program. What is known at build time leaves no statement.
class ProgramBuilder {
 public:
  explicit ProgramBuilder(Program& program) : program_(&program) {}

  Expr let(const std::string& name, const Expr& value);
  /// From `from` up to but not including `to`.
  void loop(const std::string& name, const Expr& from, const Expr& to, Count step,
            const std::function<void(const Expr&)>& body);
  void when(const Expr& condition, const std::function<void()>& body);
  void add(Verb verb, std::size_t subject, std::vector<Operand> operands, std::vector<Expr> values);

 protected:
  std::size_t declare(const std::string& name);

  Statement& last_statement() { return program_->statements.back(); }

 private:
  Program* program_;
};

/// Rows of a tensor in memory. Without a stride they are contiguous.
struct Region {
  Expr address;
  Expr rows;
  Expr cols;
  Expr stride{};
  Expr gather{};
};

/// Where a command finds its input in a slot. The input is cut into runs of `run` values, and run
/// `row` starts at value `start` of the slot, or is padding if that is negative.
struct View {
  /// Absent if the input needs no rearranging.
  Expr start{};
  Expr run{};
};

/// A kernel, and the arguments that the main program runs it with.
struct Call {
  Kernel kernel;
  std::vector<Expr> arguments;
};

/// Writes a kernel into `call`. Parameters come before any statement.
class KernelBuilder : public ProgramBuilder {
 public:
  KernelBuilder(Call& call, std::string name, Count grid, Count cluster = 1);

  Expr tensor(const std::string& name, const Expr& argument) {
    return parameter({name, false}, argument);
  }
  Expr size(const std::string& name, const Expr& argument) {
    return parameter({name, true}, argument);
  }
  [[nodiscard]] Expr block() const;
  [[nodiscard]] Count grid() const { return call_->kernel.grid.evaluate({}); }
  static Expr row() { return Expr::variable(Kernel::row_variable); }

  Operand buffer(const std::string& name, Dtype dtype, Count rows, Count cols, Count slots,
                 bool in_registers = false);
  Buffer& declared(const Operand& operand) { return call_->kernel.buffers[operand.buffer]; }
  void set_resident(Count blocks) { call_->kernel.resident = blocks; }
  void load(const Operand& into, const Region& from, bool shared = false);
  void store(const Operand& from, const Region& into);
  /// `operands` are the result, the input, the weights and, optionally, what is added.
  void matmul(std::vector<Operand> operands, const Expr& m, const Expr& n, const Expr& k,
              const Expr& accumulate, bool transposed, bool on_lanes);
  void vector(VectorFunction function, std::vector<Operand> operands, const Expr& rows,
              const Expr& cols, const Expr& first = {}, const Expr& diagonal = {});
  /// The last matmul or vector function takes as long as one of at least this shape.
  void pad(Count rows, Count cols, Count depth = 1);
  /// The last matmul or vector function reads its input through `view`.
  void read_through(const View& view);
  /// Sets an attribute of the last statement.
  void set(std::size_t attribute, const Expr& value) {
    last_statement().values.at(attribute) = value;
  }
  /// `peer` is how many chips ahead the receiver is, and so how many behind the sender.
  void send(const Operand& from, const Expr& cols, const Expr& peer);
  void receive(const Operand& into, const Expr& cols, const Expr& peer);

 private:
  Expr parameter(KernelParameter parameter, const Expr& argument);

  Call* call_;
};

}  // namespace xsim
