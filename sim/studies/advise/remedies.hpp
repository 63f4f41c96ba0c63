#pragma once

#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"
#include "sim/studies/advise/diagnosis.hpp"
#include "sim/studies/common/overrides.hpp"

namespace xsim {

/// A change that may help.
struct Remedy {
  /// memory, buffer, array, mapping, batch, dtype, fusion, launch, power or link.
  std::string kind;
  std::string change;
  /// The overrides to add to the baseline run's.
  Overrides overrides;
  /// A guess at the share of the time that it saves. It only decides what is simulated.
  double promise = 0;
  /// The work done, as a multiple of the baseline run's.
  Count work = 1;
};

/// The baseline run that remedies are proposed for.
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

/// The remedies that suit the situation: the most promising of each kind, and then the others.
std::vector<Remedy> remedies_for(const Situation& given);

void add_machine_remedies(const Situation& given, std::vector<Remedy>& remedies);
/// For the components that limit the run, from the keys that their types declare. Leaves out those
/// that `remedies` has already.
void add_declared_remedies(const Situation& given, std::vector<Remedy>& remedies);
void add_workload_remedies(const Situation& given, std::vector<Remedy>& remedies);

}  // namespace xsim
