#include "sim/studies/crosscheck/study.hpp"

#include "sim/base/output_file.hpp"
#include "sim/studies/common/monitor.hpp"
#include "sim/studies/crosscheck/shapes.hpp"
#include "sim/studies/kernels/study.hpp"
#include "sim/studies/probe/study.hpp"

namespace xsim::studies {

CrosscheckResponse crosscheck(const CrosscheckRequest& request, const Observer& observer) {
  const std::filesystem::path folder = request.folder;
  if (std::error_code error; !std::filesystem::create_directories(folder, error) && error)
    throw InputError({request.folder}, "cannot make this folder: " + error.message());
  const auto save = [&](const char* name, const std::function<void(std::ostream&)>& write) {
    OutputFile file(folder / name);
    write(file.stream());
    file.commit();
    return (folder / name).string();
  };
  Monitor monitor(observer);
  const Observer inner{observer.on_status, observer.on_step,
                       [&](const std::string& warning) { monitor.warn(warning); }};

  monitor.step("probing this computer");
  const xsim::probe::Findings found = probe({request.isa}, inner).findings;
  const std::string config =
      save("host.yaml", [&](std::ostream& out) { out << xsim::probe::host_config(found); });
  const std::string shapes = save("shapes.yaml", [&](std::ostream& out) {
    out << seeded_shapes(2 * request.shapes, request.seed, found.library_s.has_value());
  });

  monitor.step("timing the kernels");
  const KernelsResponse timed =
      kernels({.workload = shapes, .isa = request.isa, .sample_ms = 5, .passes = 10}, inner);
  if (!timed.failure.empty()) return {monitor.response(timed.failure)};
  const std::string times = save("times.csv", [&](std::ostream& out) {
    xsim::kernels::write_measurements(timed.result, out);
  });

  monitor.step("fitting the even rows");
  CalibrateResponse fitted = calibrate_ops({.machine = config,
                                            .measurements = {times, "", Rows::even},
                                            .jobs = request.jobs,
                                            .passes = 12,
                                            .destination = folder / "fitted.yaml"},
                                           inner);
  save("fitted.yaml", [&](std::ostream& out) { out << fitted.fitted_config; });
  return {monitor.response(), std::move(fitted.machine), std::move(fitted.result)};
}

}  // namespace xsim::studies
