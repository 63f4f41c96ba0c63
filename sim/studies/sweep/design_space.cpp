#include "sim/studies/sweep/design_space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/base/text.hpp"
#include "sim/input/bundled.hpp"
#include "sim/machine/extends.hpp"
#include "sim/machine/machine_loader.hpp"
#include "sim/studies/common/design_digest.hpp"

namespace xsim {
namespace {

/// Floyd's algorithm, which needs no list of the grid.
std::vector<Count> draw(Count wanted, Count size, Count seed) {
  std::set<Count> drawn;
  std::uint64_t state = scramble(seed);
  for (Count top = size - wanted; top < size; ++top) {
    if (!drawn.insert(static_cast<Count>(scramble(state++) % (top + 1))).second) drawn.insert(top);
  }
  return {drawn.begin(), drawn.end()};
}

/// Covers what the workload's own digest does not.
std::string digest_of_serving(const ServingCase& served) {
  std::string text =
      fmt::format("{} {}", digest_of(served.machine), served.machine.chip_hour_price.value_or(-1));
  for (const std::string& file : {served.trace, served.machine.stack.engine})
    text += file.empty() ? " " : digest_of_file(file);
  return served.drafter ? text + digest_of(served.drafter->document, {}) : text;
}

std::string name_of(const Node& document) {
  const Node* name = document.find("name");
  return name != nullptr ? name->text
                         : std::filesystem::path(document.where.source).stem().string();
}

}  // namespace

DesignSpace::DesignSpace(SweepSpec spec, const std::string& config, const std::string& workload,
                         const Overrides& overrides)
    : spec_(std::move(spec)),
      base_(read_scenario(config, workload, {.precision = overrides.precision})),
      machine_(expand_machine(read_machine_file(find_file(machine_search_path(), config, {})))),
      machine_name_(name_of(machine_)),
      workload_name_(name_of(base_.document)),
      program_(digest_of_program()) {
  std::ranges::move(overrides.as_keys(), std::back_inserter(spec_.set));
  check_each_key_is_set_once();
  Scenario any = base_;
  any.changes.overrides = spec_.set;
  for (const GridAxis& key : spec_.vary)
    std::ranges::move(key.changes_to({}), std::back_inserter(any.changes.overrides));
  serves_ = has_serving(any);
  if (serves_ && spec_.screen)
    throw InputError({spec_.file},
                     "screen: a roofline bounds no serving system, whose schedule it changes");
  for (const GridAxis& key : spec_.vary)
    located(key.where, "", [&] { grid_size_ = product(grid_size_, key.values.size()); });
  if (spec_.sample > 0 && spec_.sample < grid_size_) {
    sample_ = draw(spec_.sample, grid_size_, spec_.seed);
  } else if (grid_size_ > max_sweep_points) {
    throw InputError(spec_.vary.back().where,
                     fmt::format("the grid has {} points, and the most is {}; take a --sample",
                                 format_count(grid_size_), format_count(max_sweep_points)));
  }
  // Hash before forking, so that the workers inherit the cached digests of large files.
  digest_of(base_.document, base_.changes);
}

std::vector<std::string> DesignSpace::replaced_keys() const {
  std::vector<std::string> warnings;
  for (const GridAxis& axis : spec_.vary) {
    for (const std::string& key : split(axis.name, ", ")) {
      for (const Override& change : spec_.set) {
        if (VariedKey{key, axis.where}.replaces(change, base_.document))
          warnings.push_back(change.value.where.text() +
                             ": this has no effect, since an axis sets it");
      }
    }
  }
  return warnings;
}

void DesignSpace::check_each_key_is_set_once() const {
  std::map<std::string, std::string> setters;
  for (const Override& change : spec_.set)
    setters[canonical_key(change)] = change.value.where.text();
  if (base_.changes.precision.base) setters["dtype"] = "--dtype";
  if (base_.changes.precision.weights) setters["weight_dtype"] = "--weight-dtype";
  if (base_.changes.precision.kv) setters["kv_dtype"] = "--kv-dtype";
  for (const GridAxis& key : spec_.vary) {
    for (const Override& change : key.changes_to({})) {
      const auto [setter, is_new] = setters.emplace(canonical_key(change), key.where.text());
      if (!is_new)
        throw InputError(key.where, quote(setter->first) + " is also set by " + setter->second);
    }
  }
}

std::vector<const Node*> DesignSpace::values_at(std::size_t point) const {
  std::size_t rest = sample_.empty() ? point : sample_.at(point);
  std::vector<const Node*> values(spec_.vary.size());
  for (std::size_t axis = values.size(); axis-- > 0;) {
    const std::vector<Node>& choices = spec_.vary[axis].values;
    values[axis] = &choices[rest % choices.size()];
    rest /= choices.size();
  }
  return values;
}

Design DesignSpace::design_at(std::size_t point) const {
  std::vector<Override> all = spec_.set;
  const std::vector<const Node*> values = values_at(point);
  for (std::size_t axis = 0; axis < values.size(); ++axis)
    std::ranges::move(spec_.vary[axis].changes_to(*values[axis]), std::back_inserter(all));
  // Another part or stack replaces the old one's keys, so it comes before the changes to them.
  std::ranges::stable_partition(all, [](const Override& change) {
    const std::string& key = change.path.back();
    return key == "type" || key == "extends" || key == "stack" || key == "model";
  });
  Scenario scenario = base_;
  for (const Override& change : all) scenario.set(change);
  Design design;
  if (serves_) {
    design.served = read_serving_case(scenario, machine_);
  } else {
    design = {build_machine(machine_, scenario.machine_changes), scenario.workload(), ""};
  }
  design.key = digest_of(
      program_ + (serves_ ? digest_of_serving(*design.served) : digest_of(design.machine)) +
      digest_of(scenario.document, scenario.changes) + name_in(fidelity_names, spec_.fidelity));
  return design;
}

}  // namespace xsim
