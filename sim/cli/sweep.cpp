#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <memory>
#include <utility>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/cli/caller.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/page_output.hpp"
#include "sim/cli/serving_flags.hpp"
#include "sim/input/bundled.hpp"
#include "sim/studies/sweep/study.hpp"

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
  CacheFlags cache;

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
    cache.declare(flags);
    flags
        .choice(
            "--executor", {"local", "slurm"}, [this](std::size_t i) { uses_slurm = i == 1; },
            "Where the points run; default: local")
        .texts("--sbatch", slurm.sbatch, "An option for sbatch: --sbatch=--partition=NAME",
               "OPTION")
        .count("--batch-size", slurm.batch_size, 1, max_sweep_points,
               "Points in each task of the Slurm array; default: 20")
        .texts("--file-wait", file_wait,
               "How long a Slurm task's results may take to show in DIR; default: 65 s", "TIME");
  }

  [[nodiscard]] std::optional<SlurmOptions> slurm_options() const {
    const char* given = !file_wait.empty()      ? "--file-wait"
                        : slurm.batch_size > 0  ? "--batch-size"
                        : !slurm.sbatch.empty() ? "--sbatch"
                                                : nullptr;
    if (given != nullptr && !uses_slurm) throw InputError({given}, "this needs --executor slurm");
    if (!uses_slurm) return std::nullopt;
    SlurmOptions options = slurm;
    if (caller()) options.arguments = caller()->arguments;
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

studies::SweepRequest sweep_request(const Arguments& arguments, const SweepFlags& flags) {
  studies::SweepRequest request{
      .folder = arguments.output, .slurm = flags.slurm_options(), .cache = flags.cache.options()};
  fill_request(arguments, request);
  std::string file = flags.file;
  // A name that stands alone is a sweep file.
  if (!arguments.config.empty() && arguments.workload.empty()) {
    if (!flags.file.empty() || find_bundled(machine_search_path(), arguments.config))
      throw InputError({arguments.config}, "name a WORKLOAD after the machine");
    file = std::exchange(request.machine, "");
  }
  std::vector<GridAxis> axes;
  std::ranges::transform(flags.vary, std::back_inserter(axes), parse_grid_axis);
  request.spec = read_sweep(file, flags.keys(arguments), std::move(axes));
  return request;
}

void sweep_and_report(const Arguments& arguments, const SweepFlags& flags) {
  studies::SweepRequest request = sweep_request(arguments, flags);
  // The page may lie in the sweep's folder, so it is opened once that exists.
  std::optional<PageOutput> page;
  request.on_start = [&](std::vector<std::string> inputs) {
    inputs.push_back(flags.file);
    check_output_paths(arguments, {.inputs = std::move(inputs)});
    page.emplace(arguments);
  };
  const studies::SweepResponse response =
      call_with_console(studies::sweep, request, Console::Log::every_ten_seconds);
  if (response.is_slurm_task) return;
  if (!response.space->serves()) flags.cache.warn_if_given();
  const SweepReport report = response.report();
  page->write("sweep", [&] { return json_text(report.summary()); });
  print_report(arguments, [&](Format format, std::ostream& out) {
    report.write(format, arguments.all_ops, out);
  });
  print_note(fmt::format("ran {} points and found {} stored; the results are in {}",
                         format_count(response.result.simulated),
                         format_count(response.result.reused), printable(response.saved)));
}

void sweep_command(const Arguments& arguments, const SweepFlags& flags) {
  try {
    sweep_and_report(arguments, flags);
  } catch (const Interrupted& stop) {
    print_note("stopped; the same command goes on from the stored points");
    // A shell stops a loop around xsim only if xsim dies of the signal, so raise it again.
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
