#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/ir/tile/expr.hpp"

namespace xsim {

/// The variables that a line may use: each one's name and index.
using Scope = std::vector<std::pair<std::string, std::size_t>>;

/// Takes words and expressions from the front of one line of a text trace. Throws ValueError.
class LineScanner {
 public:
  LineScanner(std::string_view line, const Scope& scope) : rest_(line), scope_(&scope) {}

  /// At the end of the line or at a comment.
  bool at_end();
  void expect_end();
  /// Takes `symbol` if it comes next.
  bool accept(std::string_view symbol);
  void expect(std::string_view symbol);
  std::string word(std::string_view what);
  /// A word, or any text in double quotes with \xHH escapes.
  std::string label();
  /// Whether `NAME=` comes next.
  bool at_attribute();
  Expr expression(int min_precedence = 1);

 private:
  void skip_blanks();
  Expr operand();
  Expr call(const std::string& name);
  Count number();
  [[noreturn]] void fail(std::string_view expected);

  std::string_view rest_;
  const Scope* scope_;
  int nesting_ = 0;
};

}  // namespace xsim
