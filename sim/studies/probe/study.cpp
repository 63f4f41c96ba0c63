#include "sim/studies/probe/study.hpp"

#include "sim/studies/common/monitor.hpp"
#include "sim/studies/kernels/isa.hpp"

namespace xsim::studies {

ProbeResponse probe(const ProbeRequest& request, const Observer& observer) {
  Monitor monitor(observer);
  xsim::probe::Findings findings = xsim::probe::probe_host(
      xsim::kernels::requested_isa(request.isa),
      [&](std::string_view step) { monitor.status("measuring " + std::string(step)); });
  if (findings.is_noisy) monitor.warn("this computer was noisy; stop other work and probe again");
  if (!findings.library_s) {
    monitor.warn(
        "oneDNN cannot be loaded, so its cost is not measured; install libdnnl-dev (Debian's name) "
        "and build xsim again");
  }
  return {monitor.response(), std::move(findings)};
}

}  // namespace xsim::studies
