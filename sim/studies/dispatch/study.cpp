#include "sim/studies/dispatch/study.hpp"

#include <algorithm>

#include "sim/studies/dispatch/contests.hpp"

namespace xsim::studies {
namespace {

void refuse_unused_options(const DispatchRequest& request, const std::vector<Contest>& contests) {
  const auto asks = [&](const char* question) {
    return std::ranges::count(contests, question, &Contest::question) > 0;
  };
  const bool sets_offload =
      !request.link.empty() || request.lacks_pool || request.copies_weights || request.calls > 0;
  if (sets_offload && !asks("device")) {
    throw InputError(
        {},
        "--link, --copy-weights, --no-pool and --calls need an accelerator: name a second machine");
  }
  if (request.threads > 0 && !asks("threads"))
    throw InputError({"--threads"}, "this is for the question `threads`, on a CPU");
}

}  // namespace

SearchResponse dispatch(const DispatchRequest& request, const Observer& observer) {
  const Variant host = usual_variants(request).front();
  const DispatchSetup setup{request.questions,
                            request.threads,
                            {request.machines.begin() + 1, request.machines.end()},
                            {load_host_link(request.link.empty() ? "pcie4" : request.link),
                             request.copies_weights, !request.lacks_pool, request.calls}};
  const Axis axis = axis_in(host.document, request.vary);
  const std::vector<Contest> contests = dispatch_contests(host, axis, setup);
  refuse_unused_options(request, contests);
  Monitor monitor(observer);
  warn_of_replaced_keys(request, axis, host, monitor);
  Trials trials(axis, batch_timer(request, axis, Metric::time, monitor));
  Findings found = search_along(contests, request, trials, monitor);
  monitor.warn_of_inputs(host.machine_at(axis, axis.from), host.first_workload(axis));
  return {monitor.response(), std::move(found)};
}

}  // namespace xsim::studies
