#include "sim/studies/sweep/study.hpp"

#include <algorithm>

#include "sim/input/bundled.hpp"

namespace xsim::studies {
namespace {

std::string file_named(const std::optional<Node>& name, const SearchPath& search_path) {
  if (!name) throw InputError({}, "name a CONFIG and a WORKLOAD, here or in the sweep file");
  return find_file(search_path, located(name->where, name->key, [&] { return name->value(); }),
                   name->where);
}

/// The machine and the workload.
std::vector<std::string> inputs_of(const SweepRequest& request) {
  const SweepSpec& spec = request.spec;
  std::vector<std::string> inputs{request.machine, request.workload};
  if (request.workload.empty())
    inputs = {file_named(spec.config, machine_search_path()),
              file_named(spec.workload, workload_search_path())};
  for (const std::string& input : {spec.file, inputs[0], inputs[1]}) {
    std::error_code ignored;
    if (request.slurm && (input == "-" || std::filesystem::is_other(input, ignored)))
      throw InputError({input}, "each Slurm task reads this again, so it must be a plain file");
  }
  return inputs;
}

Executor executor_for(const SweepRequest& request, const SweepContext& context) {
  if (request.slurm) return slurm_executor(context, *request.slurm);
  return [context](const std::vector<PointTask>& tasks) { run_on_workers(context, tasks); };
}

/// The warnings of the first point on the Pareto front. Warnings about files are the same for all
/// points.
std::vector<std::string> warnings_of_front(const SweepResult& result, const Store& store) {
  const auto first =
      std::ranges::find(result.points, SweepPoint::Status::pareto, &SweepPoint::status);
  const std::optional<Json> record =
      first != result.points.end() ? store.find(first->key) : std::nullopt;
  if (!record) return {};
  return record->value("warnings", std::vector<std::string>());
}

}  // namespace

SweepResponse sweep(const SweepRequest& request, const Observer& observer) {
  if (request.folder.empty() || request.folder == "-") throw InputError({"-o"}, "name a folder");
  if (request.spec.vary.empty())
    throw InputError({request.spec.file},
                     "nothing is varied; add e.g. --vary buffer.size=2MiB,8MiB");
  const std::vector<std::string> inputs = inputs_of(request);
  const auto space =
      std::make_shared<const DesignSpace>(request.spec, inputs[0], inputs[1], request.overrides);
  Monitor monitor(observer);
  Watch watch(monitor);
  const auto batch_file = slurm_batch_file();
  const auto store = std::make_shared<Store>(request.folder, space->spec().timeout_s,
                                             batch_file ? batch_file->parent_path() : "");
  const SweepContext context{*space, *store, watch, request.jobs, request.cache};
  if (batch_file) {
    run_slurm_batch(context, *batch_file);
    return {monitor.response(), true, space, store, {}, ""};
  }
  monitor.warn_of_each(space->replaced_keys());
  if (request.on_start) request.on_start(inputs);
  SweepResult result = run_sweep(context, executor_for(request, context));
  std::string saved = SweepReport{*space, *store, result.points}.save();
  store->end_run();
  watch.end();
  monitor.warn_of_each(warnings_of_front(result, *store));
  return {monitor.response(), false, space, store, std::move(result), std::move(saved)};
}

}  // namespace xsim::studies
