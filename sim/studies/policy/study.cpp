#include "sim/studies/policy/study.hpp"

#include "sim/studies/common/monitor.hpp"

namespace xsim::studies {

PolicyResponse policy(const PolicyRequest& request, const Observer& observer) {
  if (!request.device.empty() && request.measurements.empty())
    throw InputError({"--device"}, "this picks rows of --measurements");
  Policy rules = read_policy(request.policy);
  Monitor monitor(observer);
  for (const std::string& path : request.measurements) {
    monitor.warn_of_each(read_measurements(path, request.device, rules.front().machine).warnings);
    if (learn_from(rules, path, request.device) == 0)
      throw InputError({path}, "has no size at which both sides of a rule were measured");
  }
  return {monitor.response(), std::move(rules)};
}

}  // namespace xsim::studies
