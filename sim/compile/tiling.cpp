#include "sim/compile/tiling.hpp"

#include <fmt/core.h>
#include <set>

#include "sim/base/text.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/machine/arithmetic_path.hpp"

namespace xsim {
namespace {

bool fits(const Machine& machine, const Op& op, Task task, const Tiling& tiling) {
  task.tiling = tiling;
  try {
    return !rank_tilings(machine, op, task, 1).empty();
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

std::string tiling_key(const Machine& machine, const Task& task, const Op& op) {
  const ArithmeticPath path = path_for(machine, op.precision.activations);
  const bool is_converted = path.is_fallback && task.shape.work(op.precision, 0).macs > 0;
  return signature_of(task, op) + (is_converted ? " as " + std::string(info(path.dtype).name) : "");
}

std::vector<std::string> tile_tasks(const Machine& machine, Workload& workload,
                                    const SavedTilings* saved, const TileSearch& search) {
  bool has_any = false;
  std::set<std::string> warnings;
  const auto take_saved = [&](const Op& op, Task& task, const std::string& key) {
    const bool has_own = saved->tilings.contains(key);
    const std::string plain = signature_of(task, op);
    const auto is_of_task = [&](const auto& entry) {
      return entry.first == plain || entry.first.starts_with(plain + " as ");
    };
    if (std::ranges::none_of(saved->tilings, is_of_task)) return;
    has_any = true;
    if (!task.tiling.keys.empty()) return;
    if (has_own && fits(machine, op, task, saved->tilings.at(key))) {
      task.tiling = saved->tilings.at(key);
      return;
    }
    warnings.insert(
        fmt::format("the saved tiling of {} {}, so another was searched for", quote(op.name),
                    has_own ? "does not fit this machine" : "is for another stack.fallback_dtype"));
  };
  std::map<std::string, std::size_t> numbers;
  std::vector<TaskOfOp> distinct;
  const auto number_of = [&](const Op& op, const Task& task) {
    return numbers.try_emplace(tiling_key(machine, task, op) + task.tiling.text(), numbers.size())
        .first->second;
  };
  for_each_task(workload, [&](const Op& op, Task& task) {
    if (saved != nullptr) take_saved(op, task, tiling_key(machine, task, op));
    if (number_of(op, task) == distinct.size()) distinct.push_back({&op, &task});
  });
  const std::vector<Tiling> found = search(distinct);
  for_each_task(workload,
                [&](const Op& op, Task& task) { task.tiling = found[number_of(op, task)]; });
  if (saved != nullptr && !has_any)
    return {"the saved tilings are for other shapes or dtypes, so none was used"};
  if (saved != nullptr && !saved->machine.empty() && saved->machine != machine.name)
    warnings.insert("the saved tilings were tuned for " + quote(saved->machine));
  return {warnings.begin(), warnings.end()};
}

}  // namespace xsim
