#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// An integer expression over a program's variables, held in postfix order.
class Expr {
 public:
  /// The order is part of the binary trace format: add at the end.
  enum class Op : std::uint8_t {
    constant,
    variable,
    add,
    subtract,
    multiply,
    divide,
    modulo,
    less,
    less_equal,
    greater,
    greater_equal,
    equal,
    not_equal,
    min,
    max,
    ceil_div,
    random,
    pick,
  };

  struct Token {
    Op op = Op::constant;
    /// A constant's value, a variable's index, or how many values an operator takes.
    Count value = 0;

    bool operator==(const Token&) const = default;
    template <class Archive>
    void serialize(Archive& archive) {
      archive(op, value);
    }
  };

  /// An attribute that was left out.
  Expr() = default;
  Expr(Count constant) : tokens_{{Op::constant, constant}} {}  // NOLINT(*-explicit-*)
  static Expr variable(std::size_t index);
  /// Folds constants, and drops additions of 0 and multiplications by 1.
  static Expr apply(Op op, const std::vector<Expr>& operands);

  [[nodiscard]] bool absent() const { return tokens_.empty(); }
  [[nodiscard]] bool is(Count constant) const { return *this == Expr(constant); }
  /// A lone constant or variable.
  [[nodiscard]] bool is_simple() const { return tokens_.size() == 1; }
  [[nodiscard]] bool uses(std::size_t variable_index) const;

  /// Throws ValueError on overflow or division by zero.
  [[nodiscard]] Count evaluate(std::span<const Count> variables) const {
    if (!is_simple()) return evaluate_tokens(variables);
    const Token& only = tokens_.front();
    return only.op == Op::constant ? only.value : variables[only.value];
  }
  [[nodiscard]] Count evaluate_or(Count fallback, std::span<const Count> variables) const {
    return absent() ? fallback : evaluate(variables);
  }

  /// Throws ValueError unless it is safe to evaluate with this many variables.
  void check(std::size_t variables) const;
  [[nodiscard]] std::string text(std::span<const std::string> names) const;

  bool operator==(const Expr&) const = default;
  template <class Archive>
  void serialize(Archive& archive) {
    archive(tokens_);
  }

 private:
  [[nodiscard]] Count evaluate_tokens(std::span<const Count> variables) const;

  std::vector<Token> tokens_;
};

/// How an operator is written. Precedence 0 is a function call.
struct OperatorSyntax {
  std::string_view name;
  Expr::Op op;
  int precedence;
};

std::span<const OperatorSyntax> operator_syntax();

inline Expr operator+(const Expr& a, const Expr& b) { return Expr::apply(Expr::Op::add, {a, b}); }
inline Expr operator-(const Expr& a, const Expr& b) {
  return Expr::apply(Expr::Op::subtract, {a, b});
}
inline Expr operator*(const Expr& a, const Expr& b) {
  return Expr::apply(Expr::Op::multiply, {a, b});
}
inline Expr operator/(const Expr& a, const Expr& b) {
  return Expr::apply(Expr::Op::divide, {a, b});
}
inline Expr operator%(const Expr& a, const Expr& b) {
  return Expr::apply(Expr::Op::modulo, {a, b});
}
inline Expr less(const Expr& a, const Expr& b) { return Expr::apply(Expr::Op::less, {a, b}); }
inline Expr at_least(const Expr& a, const Expr& b) {
  return Expr::apply(Expr::Op::greater_equal, {a, b});
}
inline Expr equal(const Expr& a, const Expr& b) { return Expr::apply(Expr::Op::equal, {a, b}); }
inline Expr min(const Expr& a, const Expr& b) { return Expr::apply(Expr::Op::min, {a, b}); }
inline Expr max(const Expr& a, const Expr& b) { return Expr::apply(Expr::Op::max, {a, b}); }
/// A number below `bound` that depends only on `seed`.
inline Expr random(const Expr& seed, const Expr& bound) {
  return Expr::apply(Expr::Op::random, {seed, bound});
}

}  // namespace xsim
