#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"

namespace xsim {

/// A list of patterns for the dotted names of modules, as quantisation configs write them:
///
///     mlp.gate            these parts, anywhere in a name
///     model.layers.*.mlp  a glob for the name or for one of its parents
///     re:.*_proj$         a regular expression for the name's start
class ModulePatterns {
 public:
  /// Throws InputError for a bad regular expression.
  void add(const std::string& pattern, const Location& where);
  /// The number of the first pattern that matches any of `names`. Throws InputError once the
  /// patterns have taken too much work.
  std::optional<std::size_t> find(std::span<const std::string> names);

 private:
  struct Expression;
  struct Searched {
    std::size_t number;
    std::string glob;
    std::shared_ptr<const Expression> expression;
    Location where;
  };

  void spend(Count work, const Location& where);
  bool matches(const Searched& pattern, const std::string& name);

  std::unordered_map<std::string, std::size_t> plain_;
  std::vector<Searched> searched_;
  std::size_t count_ = 0;
  Count work_ = 0;
};

}  // namespace xsim
