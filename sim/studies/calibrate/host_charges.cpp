#include "sim/studies/calibrate/host_charges.hpp"

#include "sim/compile/mapper.hpp"

namespace xsim {

HostCharges host_charges(const Machine& machine, const Case& subject) {
  // The mapper leaves out work that takes no time.
  Machine charged = machine;
  for (Delay Host::*overhead : host_overheads) charged.stack.host.*overhead = {1, 0};
  const Workload& workload = subject.workload.value();
  const Trace trace = map_workload(charged, workload).trace;
  std::vector<double> runs{workload.llm ? 1 : 1 / real(workload.phases[0].stages[0].layers)};
  const std::vector<Count> variables(trace.main.variables.size());
  HostCharges charges{};
  for (const Statement& statement : trace.main.statements) {
    const auto value = [&](std::size_t i) { return statement.values[i].evaluate(variables); };
    if (statement.verb == Verb::loop) {
      runs.push_back(runs.back() * real(iterations_of(value(attribute::from), value(attribute::to),
                                                      value(attribute::step))));
    } else if (statement.verb == Verb::when) {
      runs.push_back(value(0) != 0 ? runs.back() : 0);
    } else if (statement.verb == Verb::streams) {
      runs.push_back(runs.back());
    } else if (statement.verb == Verb::end) {
      runs.pop_back();
    } else if (statement.verb == Verb::host) {
      charges.at(statement.subject) += runs.back();
    }
  }
  return charges;
}

}  // namespace xsim
