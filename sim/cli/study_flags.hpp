#pragma once

#include "sim/cli/flags.hpp"
#include "sim/studies/crossover/study.hpp"

namespace xsim {

/// What `crossover` and `dispatch` share.
struct StudyFlags {
  std::string vary;
  std::string policy;
  std::string header;
  StudyOptions options;

  void declare(Flags& flags);
  /// Studies the contests, prints the result and writes the files. `usual` is as the user gave it.
  void run(const Variant& usual, const std::vector<Contest>& contests, const Axis& axis,
           const Arguments& arguments) const;
};

/// The workload, which is the last of the names, on each machine.
std::vector<Variant> variants_from(Arguments& arguments);
}  // namespace xsim
