#pragma once

#include "sim/cli/flags.hpp"
#include "sim/studies/crossover/search_request.hpp"

namespace xsim {

/// What `crossover` and `dispatch` share.
struct SearchFlags {
  std::vector<std::string> vary;
  std::string policy;
  std::string header;

  void declare(Flags& flags, studies::SearchRequest& request, const std::string& vary_help);
  /// Opens the files, calls `study`, prints its findings and writes the files.
  void report(const Arguments& arguments, const studies::SearchRequest& request,
              const std::function<studies::SearchResponse()>& study,
              const std::vector<std::string>& own_flags = {}) const;
};

}  // namespace xsim
