#include "sim/frontend/llm/checkpoint/module_patterns.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <regex>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

constexpr Count max_pattern_length = 1000;

/// The length times each repeat count, which bounds the automaton's states. It stops at the limit.
Count unrolled_length(const std::string& pattern) {
  constexpr Count too_long = max_pattern_length + 1;
  Count length = std::ssize(pattern);
  for (std::size_t at = 0; (at = pattern.find('{', at)) != std::string::npos;) {
    Count largest = 1;
    Count number = 0;
    for (++at; at < pattern.size() && pattern[at] != '}' && pattern[at] != '{'; ++at) {
      const bool is_digit = pattern[at] >= '0' && pattern[at] <= '9';
      number = is_digit ? std::min(10 * number + (pattern[at] - '0'), too_long) : 0;
      // {n,} makes one copy more.
      largest = std::max(largest, number + (pattern.compare(at + 1, 2, ",}") == 0 ? 1 : 0));
    }
    length = std::min(length * largest, too_long);
  }
  return length;
}

}  // namespace

struct ModulePatterns::Expression {
  std::regex regex;
  Count work;
};

void ModulePatterns::add(const std::string& pattern, const Location& where) {
  const std::size_t number = count_++;
  if (std::ssize(pattern) > max_pattern_length)
    throw InputError(where, "a module's pattern may have 1,000 characters");
  if (!pattern.starts_with("re:")) {
    if (pattern.find_first_of("*?[") == std::string::npos) {
      plain_.emplace(pattern, number);
    } else {
      searched_.push_back({number, pattern, nullptr, where});
    }
    return;
  }
  const Count length = unrolled_length(pattern);
  if (length > max_pattern_length)
    throw InputError(
        where, quote(pattern) + " repeats too much: its length times its counts may be 1,000");
  // Building an automaton costs memory, also if nothing is matched against it.
  spend(50 * length, where);
  // A lookahead runs a search of its own.
  std::size_t lookaheads = 0;
  for (const char* mark : {"(?=", "(?!"}) {
    for (std::size_t at = 0; (at = pattern.find(mark, at)) != std::string::npos; ++at) ++lookaheads;
  }
  if (lookaheads > 2) throw InputError(where, quote(pattern) + " has over two lookaheads");
  try {
    // libstdc++'s matcher without backtracking, so that no pattern takes exponential time.
    const std::regex regex(pattern.substr(3), std::regex::ECMAScript | std::regex::nosubs |
                                                  std::regex_constants::__polynomial);
    const Count work = 2 * length;
    searched_.push_back({number, "", std::make_shared<Expression>(Expression{regex, work}), where});
  } catch (const std::regex_error&) {
    throw InputError(where, quote(pattern) + " is no regular expression that xsim reads");
  }
}

void ModulePatterns::spend(Count work, const Location& where) {
  constexpr Count max_work = 20'000'000;
  work_ += work;
  if (work_ > max_work)
    throw InputError(where, "there are too many patterns to match against every module");
}

bool ModulePatterns::matches(const Searched& pattern, const std::string& name) {
  spend(pattern.expression ? pattern.expression->work : 1, pattern.where);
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
