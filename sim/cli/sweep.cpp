#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <map>
#include <memory>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/page_output.hpp"
#include "sim/input/bundled.hpp"
#include "sim/report/warning.hpp"
#include "sim/studies/sweep/slurm_executor.hpp"
#include "sim/studies/sweep/sweep_report.hpp"

namespace xsim {
namespace {

std::string flag_of(std::string key) {
  std::ranges::replace(key, '_', '-');
  return "--" + key;
}

struct SweepFlags {
  std::string file;
  std::vector<std::string> vary;
  /// Keys of a sweep file that are flags too.
  std::map<std::string, std::vector<std::string>> values;
  std::map<std::string, bool> switches;
  bool uses_slurm = false;
  SlurmOptions slurm;
  std::vector<std::string> file_wait;

  void declare(Flags& flags) {
    Arguments& arguments = flags.arguments();
    flags.text("CONFIG", arguments.config, "A machine; or alone, a sweep file that names both")
        .required(false)
        .text("WORKLOAD", arguments.workload, "A workload")
        .required(false)
        .text("-o,--output", arguments.output, "The folder that keeps the points", "DIR")
        .required()
        .texts("--vary", vary, "An axis: buffer.size=2MiB,8MiB, llm.batch=1..64:x2, m=8..64:8",
               "KEY=VALUES")
        .text("--file", file, "A sweep file; flags replace its keys", "FILE");
    const std::map<std::string, std::string> kinds{
        {"sample", "N"},      {"seed", "N"},          {"timeout", "TIME"},
        {"max_area", "AREA"}, {"max_power", "POWER"}, {"max_energy", "ENERGY"},
        {"max_time", "TIME"}, {"max_ttft", "TIME"},   {"max_tpot", "TIME"}};
    for (const Parameter& key : sweep_parameters()) {
      const std::string help = key.doc.substr(0, key.doc.size() - 1);
      if (key.domain.kind == Domain::Kind::flag)
        flags.flag(flag_of(key.name), switches[key.name], help);
      if (kinds.contains(key.name))
        flags.texts(flag_of(key.name), values[key.name], help, kinds.at(key.name));
    }
    flags.set().dtypes().imports().report("fast").html().jobs();
    flags
        .choice(
            "--executor", {"local", "slurm"}, [this](std::size_t i) { uses_slurm = i == 1; },
            "Where the points run; default: local")
        .texts("--sbatch", slurm.sbatch, "An option for sbatch: --sbatch=--partition=NAME",
               "OPTION")
        .count("--batch-size", slurm.batch_size, 1, most_sweep_points,
               "Points in each task of the Slurm array; default: 20")
        .texts("--file-wait", file_wait,
               "How long a Slurm task's results may take to show in DIR; default: 65 s", "TIME");
  }

  [[nodiscard]] SlurmOptions slurm_options() const {
    const char* given = !file_wait.empty()      ? "--file-wait"
                        : slurm.batch_size > 0  ? "--batch-size"
                        : !slurm.sbatch.empty() ? "--sbatch"
                                                : nullptr;
    if (given != nullptr && !uses_slurm) throw InputError({given}, "this needs --executor slurm");
    SlurmOptions options = slurm;
    for (const std::string& text : file_wait)
      options.file_wait_s = located({"--file-wait"}, "", [&] { return parse_seconds(text); });
    return options;
  }

  [[nodiscard]] std::vector<Node> keys(const Arguments& arguments) const {
    std::vector<Node> given;
    const auto add = [&](const std::string& key, std::string_view text) {
      given.push_back(Node::scalar(key, std::string(text), {flag_of(key)}));
    };
    for (const auto& [key, texts] : values) {
      if (!texts.empty()) add(key, texts.back());
    }
    for (const auto& [key, is_on] : switches) {
      if (is_on) add(key, "true");
    }
    if (arguments.fidelity) add("fidelity", name_in(fidelity_names, *arguments.fidelity));
    return given;
  }
};

std::string file_named(const std::optional<Node>& name, const Shelf& shelf) {
  if (!name) throw InputError({}, "name a CONFIG and a WORKLOAD, here or in the sweep file");
  return find_file(shelf, located(name->where, name->key, [&] { return name->value(); }),
                   name->where);
}

/// Fills in the machine and the workload of `arguments`.
DesignSpace space_from(Arguments& arguments, const SweepFlags& flags) {
  std::string file = flags.file;
  if (!arguments.config.empty() && arguments.workload.empty()) {
    if (!file.empty() || find_bundled(machine_shelf(), arguments.config))
      throw InputError({arguments.config}, "name a WORKLOAD after the machine");
    file = arguments.config;
  }
  SweepSpec spec = read_sweep(file, flags.keys(arguments), flags.vary);
  if (arguments.workload.empty()) {
    arguments.config = file_named(spec.config, machine_shelf());
    arguments.workload = file_named(spec.workload, workload_shelf());
  }
  for (const std::string& input : {file, arguments.config, arguments.workload}) {
    std::error_code ignored;
    if (flags.uses_slurm && (input == "-" || std::filesystem::is_other(input, ignored)))
      throw InputError({input}, "each Slurm task reads this again, so it must be a plain file");
  }
  return {std::move(spec), arguments.config, arguments.workload, workload_changes_from(arguments),
          machine_changes_from(arguments)};
}

/// Those of the first point on the Pareto front. All points have those about the files.
void print_warnings_of_front(const SweepResult& result, const Store& store) {
  const auto first =
      std::ranges::find(result.points, SweepPoint::Status::pareto, &SweepPoint::status);
  const std::optional<Json> record =
      first != result.points.end() ? store.find(first->key) : std::nullopt;
  if (!record) return;
  for (const std::string& warning : record->value("warnings", std::vector<std::string>()))
    print_warning(warning);
}

void sweep(Arguments arguments, const SweepFlags& flags) {
  const SlurmOptions slurm = flags.slurm_options();
  if (arguments.output.empty() || arguments.output == "-")
    throw InputError({"-o"}, "name a folder");
  const std::string sole_name = arguments.config;
  const DesignSpace space = space_from(arguments, flags);
  Watch watch;
  const auto batch_file = slurm_batch_file();
  Store store(arguments.output, space.spec().timeout_s,
              batch_file ? batch_file->parent_path() : "");
  const SweepContext context{space, store, watch, arguments.jobs};
  if (batch_file) {
    run_slurm_batch(context, *batch_file);
    return;
  }
  check_output_paths(arguments, {.inputs = {flags.file, sole_name}});
  PageOutput page(arguments);
  const Executor on_workers = [&](const auto& tasks) { run_on_workers(context, tasks); };
  const SweepResult result =
      run_sweep(context, flags.uses_slurm ? slurm_executor(context, slurm) : on_workers);
  const SweepReport report{space, store, result.points};
  const std::string saved = report.save();
  page.write("sweep", [&](std::ostream& out) { out << json_text(report.summary()); });

  // Before printing, since a reader that leaves early ends this process.
  store.end_run();
  watch.end();
  print_warnings_of_front(result, store);
  report.write(arguments.format, arguments.all_ops, std::cout);
  std::cout.flush();
  std::cerr << fmt::format("xsim: ran {} points and found {} stored; the results are in {}\n",
                           format_count(result.simulated), format_count(result.reused),
                           printable(saved));
}

void sweep_command(const Arguments& arguments, const SweepFlags& flags) {
  try {
    sweep(arguments, flags);
  } catch (const Interrupted& stop) {
    std::cerr << "xsim: stopped; the same command goes on from the stored points\n";
    // A shell ends its own loop only if the command died of the signal.
    std::signal(stop.signal, SIG_DFL);
    std::raise(stop.signal);
  }
}

const RegisteredCommand sweep_entry({35, "sweep", "What does the design space look like?",
                                     [](Flags& flags) {
                                       const auto own = std::make_shared<SweepFlags>();
                                       own->declare(flags);
                                       return [own](const Arguments& arguments) {
                                         sweep_command(arguments, *own);
                                       };
                                     }});

}  // namespace
}  // namespace xsim
