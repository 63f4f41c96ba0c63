#include "sim/ir/tile/line_scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

constexpr int max_expression_depth = 64;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::size_t word_length(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, in_word) - text.begin());
}

bool parse_digits(std::string_view digits, int base, Count& value) {
  const auto [end, status] =
      std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  return status == std::errc{} && end == digits.data() + digits.size();
}

}  // namespace

void LineScanner::skip_blanks() {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  while ((rest_ = trim(rest_)).starts_with(no_break_space)) {
    rest_.remove_prefix(no_break_space.size());
  }
}

bool LineScanner::at_end() {
  skip_blanks();
  return rest_.empty() || rest_.front() == '#';
}

void LineScanner::fail(std::string_view expected) {
  throw ValueError(
      fmt::format("expected {}, found {}", expected, at_end() ? "the line's end" : quote(rest_)));
}

void LineScanner::expect_end() {
  if (!at_end()) fail("the line's end");
}

bool LineScanner::accept(std::string_view symbol) {
  skip_blanks();
  if (lower(rest_.substr(0, symbol.size())) != symbol) return false;
  if (in_word(symbol.back()) && word_length(rest_.substr(symbol.size())) > 0) return false;
  rest_.remove_prefix(symbol.size());
  return true;
}

void LineScanner::expect(std::string_view symbol) {
  if (!accept(symbol)) fail(quote(symbol));
}

std::string LineScanner::word(std::string_view what) {
  if (at_end() || !in_word(rest_.front()) || is_digit(rest_.front())) fail(what);
  std::string result(rest_.substr(0, word_length(rest_)));
  rest_.remove_prefix(result.size());
  return result;
}

std::string LineScanner::label() {
  if (!accept("\"")) return word("a name");
  std::string result;
  while (!rest_.empty() && rest_.front() != '"') {
    Count code = 0;
    const bool is_escape =
        rest_.size() >= 4 && rest_.starts_with("\\x") && parse_digits(rest_.substr(2, 2), 16, code);
    result += is_escape ? static_cast<char>(code) : rest_.front();
    rest_.remove_prefix(is_escape ? 4 : 1);
  }
  expect("\"");
  return result;
}

bool LineScanner::at_attribute() {
  return !at_end() && trim(rest_.substr(word_length(rest_))).starts_with('=');
}

Count LineScanner::number() {
  const std::string_view written = rest_.substr(0, word_length(rest_));
  rest_.remove_prefix(written.size());
  std::string digits = lower(written);
  std::erase(digits, '_');
  const bool is_hex = digits.starts_with("0x");
  Count value = 0;
  if (!parse_digits(digits.substr(is_hex ? 2 : 0), is_hex ? 16 : 10, value)) {
    throw ValueError(quote(written) + " is not a whole number below 2^63");
  }
  return value;
}

Expr LineScanner::call(const std::string& name) {
  std::vector<std::string> functions;
  for (const OperatorSyntax& syntax : operator_syntax()) {
    if (syntax.precedence != 0) continue;
    functions.emplace_back(syntax.name);
    if (syntax.name != lower(name)) continue;
    std::vector<Expr> arguments{expression()};
    while (accept(",")) arguments.push_back(expression());
    expect(")");
    if (arguments.size() < 2 || (arguments.size() > 2 && syntax.op != Expr::Op::pick)) {
      throw ValueError(fmt::format("{} takes two values, not {}", name, arguments.size()));
    }
    return Expr::apply(syntax.op, arguments);
  }
  throw ValueError(unknown_name("function", name, functions));
}

Expr LineScanner::operand() {
  if (accept("-")) return Expr(0) - expression(4);
  if (accept("(")) {
    Expr inner = expression();
    expect(")");
    return inner;
  }
  if (!at_end() && is_digit(rest_.front())) return number();
  const std::string name = word("a number or a variable");
  if (accept("(")) return call(name);
  std::vector<std::string> names;
  for (const auto& [known, index] : *scope_) {
    if (known == name) return Expr::variable(index);
    names.push_back(known);
  }
  throw ValueError(unknown_name("variable", name, names));
}

Expr LineScanner::expression(int min_precedence) {
  if (++nesting_ > max_expression_depth) throw ValueError("the expression is nested too deep");
  Expr left = operand();
  for (int terms = 0;; ++terms) {
    const auto known = operator_syntax();
    const auto found = std::ranges::find_if(known, [&](const OperatorSyntax& syntax) {
      return syntax.precedence >= min_precedence && accept(syntax.name);
    });
    if (found == known.end()) break;
    if (terms == 1024) throw ValueError("the expression is too long");
    left = Expr::apply(found->op, {left, expression(found->precedence + 1)});
  }
  --nesting_;
  return left;
}

}  // namespace xsim
