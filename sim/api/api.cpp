#include <sstream>

#include "include/xsim/xsim.hpp"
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

struct Result::Part {
  /// Shares the ownership of the whole document.
  std::shared_ptr<const Json> value;
  std::string path;

  const Json& as(bool is_so, const std::string& kind) const {
    if (!is_so) throw Error(path + " is not " + kind);
    return *value;
  }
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
    return Result({std::make_shared<const Json>(Json::parse(document.str())), "result"});
  });
}

void load_plugin(const std::string& file) {
  with_public_errors([&] { xsim::load_plugin(file); });
}

Result::Result(Part part) : part_(std::make_shared<const Part>(std::move(part))) {}

Result Result::operator[](const std::string& key) const {
  if (!has(key)) throw Error(part_->path + ": " + unknown_name("key", key, keys()));
  return Result({{part_->value, &part_->value->at(key)}, part_->path + '.' + key});
}

bool Result::has(const std::string& key) const { return part_->value->contains(key); }

std::vector<Result> Result::items() const {
  std::vector<Result> items;
  for (const Json& item : part_->as(part_->value->is_array(), "a list")) {
    items.push_back(
        Result({{part_->value, &item}, part_->path + '[' + std::to_string(items.size()) + ']'}));
  }
  return items;
}

std::vector<std::string> Result::keys() const {
  std::vector<std::string> keys;
  for (const auto& item : part_->as(part_->value->is_object(), "a map").items())
    keys.push_back(item.key());
  return keys;
}

double Result::number() const { return part_->as(part_->value->is_number(), "a number"); }
long long Result::count() const { return part_->as(part_->value->is_number_integer(), "a count"); }
bool Result::flag() const { return part_->as(part_->value->is_boolean(), "true or false"); }
std::string Result::text() const { return part_->as(part_->value->is_string(), "text"); }
std::string Result::json() const { return part_->value->dump(2); }

bool detail::set_data_folder(const char* folder) noexcept {
  library_data_root() = folder;
  return true;
}

}  // namespace xsim::api
