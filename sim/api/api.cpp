#include <sstream>

#include "include/xsim/xsim.hpp"
#include "sim/api/result.hpp"
#include "sim/api/study.hpp"
#include "sim/base/text.hpp"
#include "sim/input/library_data.hpp"
#include "sim/machine/machine_loader.hpp"
#include "sim/plugin/plugin.hpp"
#include "sim/report/json.hpp"
#include "sim/report/report.hpp"
#include "sim/studies/common/scenario.hpp"
#include "sim/studies/run/checked_run.hpp"

namespace xsim::api {
namespace {

template <class Action>
auto with_public_errors(const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw Error(error.what());
  } catch (const ValueError& error) {
    throw Error(error.what());
  }
}

std::vector<Override> overrides_of(const Settings& settings) {
  std::vector<Override> overrides;
  for (const std::string& setting : settings)
    overrides.push_back(parse_override(setting, "setting " + quote(setting)));
  return overrides;
}

Scenario workload_scenario(const std::string& name, const Settings& settings) {
  Scenario scenario = read_scenario("", name, {});
  for (Override& change : overrides_of(settings)) {
    // `name` and `expect` are workload keys here, since these settings cannot address the machine.
    const bool is_of_ops =
        scope_of(change, scenario.document) == KeyScope::op && canonical_key(change) != "expect";
    if (is_of_ops) {
      scenario.set(change);
    } else {
      scenario.changes.overrides.push_back(std::move(change));
    }
  }
  return scenario;
}

xsim::Fidelity internal(Fidelity fidelity) {
  if (fidelity == Fidelity::exact) return xsim::Fidelity::exact;
  return fidelity == Fidelity::fast ? xsim::Fidelity::fast : xsim::Fidelity::roofline;
}

}  // namespace

struct Machine::Loaded {
  /// Mutable because its caches change no result.
  mutable Simulator simulator;
  std::optional<Precision> of_topologies;
};

struct Workload::Loaded {
  xsim::Workload workload;
  Scenario scenario;
};

Machine::Machine(const std::string& name, const Settings& settings)
    : loaded_(with_public_errors([&] {
        return std::make_shared<const Loaded>(Loaded{
            Simulator(load_machine(name, overrides_of(settings))), topology_precision(name)});
      })) {}

Workload::Workload(const std::string& name, const Settings& settings)
    : loaded_(with_public_errors([&] {
        const Scenario scenario = workload_scenario(name, settings);
        return std::make_shared<const Loaded>(Loaded{scenario.workload(), scenario});
      })) {}

Result simulate(const Machine& machine, const Workload& workload, Fidelity fidelity) {
  return with_public_errors([&] {
    const std::optional<Precision>& of_topologies = machine.loaded_->of_topologies;
    const Workload::Loaded& given = *workload.loaded_;
    // A SCALE-Sim topology's default dtype depends on the machine, which was unknown at load time.
    std::optional<xsim::Workload> rebuilt;
    if (of_topologies && given.scenario.document.find("scalesim") != nullptr) {
      Scenario on_chip = given.scenario;
      on_chip.changes.of_topologies = of_topologies;
      rebuilt = on_chip.workload();
    }
    const RunResult result =
        checked_run(machine.loaded_->simulator, rebuilt ? *rebuilt : given.workload,
                    {.fidelity = internal(fidelity)});
    std::ostringstream document;
    write_json(result, document);
    return Result(Result::Part::whole(document.str()));
  });
}

void load_plugin(const std::string& file) {
  with_public_errors([&] { xsim::load_plugin(file); });
  add_plugin_to_studies(file);
}

bool detail::set_data_folder(const char* folder) noexcept {
  library_data_root() = folder;
  return true;
}

}  // namespace xsim::api
