#include "sim/frontend/llm/checkpoint/module_patterns.hpp"

#include <fnmatch.h>

#include <regex>

#include "sim/base/text.hpp"

namespace xsim {

struct ModulePatterns::Expression {
  std::regex regex;
  Count work;
};

void ModulePatterns::add(const std::string& pattern, const Location& where) {
  constexpr std::size_t max_length = 1000;
  const std::size_t number = count_++;
  if (pattern.size() > max_length)
    throw InputError(where, "a module's pattern may have 1,000 characters");
  if (!pattern.starts_with("re:")) {
    if (pattern.find_first_of("*?[") == std::string::npos) {
      plain_.emplace(pattern, number);
    } else {
      searched_.push_back({number, pattern, nullptr, where});
    }
    return;
  }
  // A repeat count multiplies the automaton's states, and a lookahead runs a search of its own.
  const bool is_costly = pattern.find('{') != std::string::npos;
  std::size_t lookaheads = 0;
  for (const char* mark : {"(?=", "(?!"}) {
    for (std::size_t at = 0; (at = pattern.find(mark, at)) != std::string::npos; ++at) ++lookaheads;
  }
  if (lookaheads > 2) throw InputError(where, quote(pattern) + " has over two lookaheads");
  try {
    // libstdc++'s matcher without backtracking, so that no pattern takes exponential time.
    const std::regex regex(pattern.substr(3), std::regex::ECMAScript | std::regex::nosubs |
                                                  std::regex_constants::__polynomial);
    const Count work = std::ssize(pattern) * (is_costly ? 20 : 2);
    searched_.push_back({number, "", std::make_shared<Expression>(Expression{regex, work}), where});
  } catch (const std::regex_error&) {
    throw InputError(where, quote(pattern) + " is no regular expression that xsim reads");
  }
}

bool ModulePatterns::matches(const Searched& pattern, const std::string& name) {
  constexpr Count max_work = 20'000'000;
  work_ += pattern.expression ? pattern.expression->work : 1;
  if (work_ > max_work)
    throw InputError(pattern.where, "there are too many patterns to match against every module");
  if (pattern.expression)
    return std::regex_search(name, pattern.expression->regex,
                             std::regex_constants::match_continuous);
  return fnmatch(pattern.glob.c_str(), name.c_str(), 0) == 0 ||
         fnmatch((pattern.glob + ".*").c_str(), name.c_str(), 0) == 0;
}

std::optional<std::size_t> ModulePatterns::find(std::span<const std::string> names) {
  std::size_t first = count_;
  for (const std::string& name : names) {
    const auto part_end = [&](std::size_t from) {
      return std::min(name.find('.', from), name.size());
    };
    for (std::size_t from = 0; from < name.size() && !plain_.empty(); from = part_end(from) + 1) {
      for (std::size_t to = from; to < name.size(); ++to) {
        to = part_end(to);
        const auto found = plain_.find(name.substr(from, to - from));
        if (found != plain_.end()) first = std::min(first, found->second);
      }
    }
    for (const Searched& pattern : searched_) {
      if (pattern.number >= first) break;
      if (matches(pattern, name)) first = pattern.number;
    }
  }
  return first < count_ ? std::optional(first) : std::nullopt;
}

}  // namespace xsim
