#pragma once

#include <functional>
#include <string>
#include <vector>

namespace xsim::fuzz {

/// One reader of input. `read` may return or throw InputError; anything else is a finding.
struct Parser {
  std::function<void(const std::string& input)> read;
  std::function<std::vector<std::string>()> seeds;
};

/// What one run of libFuzzer works on. An input's first byte picks the parser.
struct Target {
  std::string name;
  std::vector<Parser> parsers;
};

std::vector<Target>& targets();

struct RegisteredTarget {
  explicit RegisteredTarget(Target target) { targets().push_back(std::move(target)); }
};

}  // namespace xsim::fuzz
