#include "sim/ir/tile/expr.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace xsim {
namespace {

using Op = Expr::Op;

constexpr std::size_t deepest_stack = 256;
constexpr int atom_precedence = 9;

constexpr std::array<OperatorSyntax, 16> operators{{{"<=", Op::less_equal, 1},
                                                    {">=", Op::greater_equal, 1},
                                                    {"==", Op::equal, 1},
                                                    {"!=", Op::not_equal, 1},
                                                    {"<", Op::less, 1},
                                                    {">", Op::greater, 1},
                                                    {"+", Op::add, 2},
                                                    {"-", Op::subtract, 2},
                                                    {"*", Op::multiply, 3},
                                                    {"/", Op::divide, 3},
                                                    {"%", Op::modulo, 3},
                                                    {"min", Op::min, 0},
                                                    {"max", Op::max, 0},
                                                    {"ceil_div", Op::ceil_div, 0},
                                                    {"random", Op::random, 0},
                                                    {"pick", Op::pick, 0}}};

Count positive(Count divisor) {
  if (divisor <= 0) throw ValueError(fmt::format("division by {}", divisor));
  return divisor;
}

Count compute(Op op, std::span<const Count> values) {
  const Count a = values[0];
  const Count b = values[1];
  switch (op) {
    case Op::add: return checked_add(a, b);
    case Op::subtract: return checked_add(a, product(b, -1));
    case Op::multiply: return product(a, b);
    case Op::divide: return a / positive(b) - (a % b < 0 ? 1 : 0);
    case Op::modulo: return a % positive(b) + (a % b < 0 ? b : 0);
    case Op::less: return a < b ? 1 : 0;
    case Op::less_equal: return a <= b ? 1 : 0;
    case Op::greater: return a > b ? 1 : 0;
    case Op::greater_equal: return a >= b ? 1 : 0;
    case Op::equal: return a == b ? 1 : 0;
    case Op::not_equal: return a != b ? 1 : 0;
    case Op::min: return std::min(a, b);
    case Op::max: return std::max(a, b);
    case Op::ceil_div: return ceil_div(a, positive(b));
    case Op::random: return static_cast<Count>(scramble(a) % positive(b));
    default: break;
  }
  if (a < 0 || a + 1 >= std::ssize(values)) {
    throw ValueError(fmt::format("pick: index {} is outside its {} values", a, values.size() - 1));
  }
  return values[a + 1];
}

}  // namespace

std::span<const OperatorSyntax> operator_syntax() { return operators; }

Expr Expr::variable(std::size_t index) {
  Expr result;
  result.tokens_.push_back({Op::variable, static_cast<Count>(index)});
  return result;
}

Expr Expr::apply(Op op, const std::vector<Expr>& operands) {
  const Expr& a = operands.at(0);
  const Expr& b = operands.at(1);
  if ((op == Op::add && a.is(0)) || (op == Op::multiply && (a.is(1) || b.is(0)))) return b;
  if ((op == Op::add || op == Op::subtract) && b.is(0)) return a;
  if ((op == Op::multiply && a.is(0)) || ((op == Op::multiply || op == Op::divide) && b.is(1))) {
    return a;
  }
  if (op == Op::modulo && b.is(1)) return 0;
  Expr result;
  for (const Expr& operand : operands) {
    result.tokens_.insert(result.tokens_.end(), operand.tokens_.begin(), operand.tokens_.end());
  }
  const bool is_constant = std::ranges::all_of(
      result.tokens_, [](const Token& token) { return token.op == Op::constant; });
  result.tokens_.push_back({op, std::ssize(operands)});
  if (!is_constant) return result;
  result.check(0);
  return result.evaluate({});
}

bool Expr::uses(std::size_t variable_index) const {
  const Token wanted{Op::variable, static_cast<Count>(variable_index)};
  return std::ranges::find(tokens_, wanted) != tokens_.end();
}

Count Expr::evaluate_tokens(std::span<const Count> variables) const {
  std::array<Count, deepest_stack> stack;  // NOLINT(*-member-init): written before it is read
  std::size_t depth = 0;
  Count top = 0;
  for (const Token& token : tokens_) {
    if (token.op == Op::constant) {
      top = token.value;
    } else if (token.op == Op::variable) {
      top = variables[token.value];
    } else {
      depth -= token.value;
      top = compute(token.op, std::span(stack).subspan(depth, token.value));
    }
    stack[depth++] = top;
  }
  return top;
}

void Expr::check(std::size_t variables) const {
  Count depth = 0;
  for (const Token& token : tokens_) {
    bool valid = token.op <= Op::pick;
    if (token.op == Op::variable) {
      valid = token.value >= 0 && token.value < static_cast<Count>(variables);
    } else if (token.op != Op::constant) {
      valid = valid && token.value <= depth &&
              (token.op == Op::pick ? token.value >= 2 : token.value == 2);
      depth -= valid ? token.value : 0;
    }
    if (!valid) throw ValueError("an expression is malformed");
    if (++depth > static_cast<Count>(deepest_stack)) throw ValueError("an expression is too large");
  }
  if (depth > 1) throw ValueError("an expression is malformed");
}

std::string Expr::text(std::span<const std::string> names) const {
  std::vector<std::string> texts;
  std::vector<int> precedences;
  for (const Token& token : tokens_) {
    std::string text;
    int precedence = atom_precedence;
    if (token.op == Op::constant) {
      text = std::to_string(token.value);
    } else if (token.op == Op::variable) {
      text = names[token.value];
    } else {
      const OperatorSyntax& syntax = *std::ranges::find(operators, token.op, &OperatorSyntax::op);
      const std::size_t first = texts.size() - token.value;
      const auto operand = [&](std::size_t i, int minimum) {
        return precedences[first + i] < minimum ? '(' + texts[first + i] + ')' : texts[first + i];
      };
      if (syntax.precedence == 0) {
        text = fmt::format("{}({})", syntax.name, fmt::join(std::span(texts).subspan(first), ", "));
      } else {
        precedence = syntax.precedence;
        text = operand(0, precedence) + std::string(syntax.name) + operand(1, precedence + 1);
      }
      texts.resize(first);
      precedences.resize(first);
    }
    texts.push_back(std::move(text));
    precedences.push_back(precedence);
  }
  return texts.empty() ? "" : texts.back();
}

}  // namespace xsim
