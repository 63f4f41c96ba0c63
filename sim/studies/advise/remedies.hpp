#pragma once

#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"
#include "sim/studies/advise/diagnosis.hpp"
#include "sim/studies/common/overrides.hpp"

namespace xsim {

/// A change that may help.
struct Remedy {
  /// memory, buffer, array, mapping, batch, dtype, fusion, launch or link.
  std::string kind;
  std::string change;
  /// What to add to the run's own.
  Overrides overrides;
  /// A guess at the share of the time that it saves. It only decides what is simulated.
  double promise = 0;
  /// How many times the work of the run as it is.
  Count work = 1;
};

/// What the remedies are for.
struct Situation {
  const Machine& machine;
  const Workload& workload;
  const RunResult& run;
  const ByLimit& shares;
  /// As in Overrides.
  const std::vector<Override>& dims;
};

/// A change of one key, whose messages name it as the report does.
Override remedy_key(const std::string& key, const std::string& value);

/// Those that suit the situation: the most promising of each kind, and then the others.
std::vector<Remedy> remedies_for(const Situation& given);

void add_machine_remedies(const Situation& given, std::vector<Remedy>& remedies);
void add_workload_remedies(const Situation& given, std::vector<Remedy>& remedies);

}  // namespace xsim
