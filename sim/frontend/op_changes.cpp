#include "sim/frontend/op_changes.hpp"

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/frontend/workload_loader.hpp"
#include "sim/ops/common/op_kinds.hpp"

namespace xsim {
namespace {

std::vector<std::string> keys_of(const Node& op) {
  std::vector<std::string> keys = names_in(common_op_parameters());
  std::erase(keys, "name");
  std::ranges::copy(names_in(precision_parameters()), std::back_inserter(keys));
  const auto kind = std::ranges::find(op_kinds(), kind_of(op), &OpKind::name);
  if (kind != op_kinds().end())
    std::ranges::copy(names_in(kind->parameters), std::back_inserter(keys));
  if (kind_of(op) == "matmul") keys.emplace_back("size");
  return keys;
}

bool names_ops(const Override& change) {
  return change.path.size() > 1 && lower(change.path.front()) == "ops";
}

/// Returns whether the op takes the key.
bool change_op(Node& op, Override change) {
  const std::string key = lower(change.path.front());
  if (std::ranges::count(keys_of(op), key) == 0) return false;
  const bool is_size = key == "size" && kind_of(op) == "matmul";
  for (const std::string& each : split(is_size ? "m n k" : key, " ")) {
    change.path.front() = each;
    change.apply(op);
  }
  return true;
}

}  // namespace

std::string kind_of(const Node& op) {
  const Node* kind = op.find("op");
  return kind != nullptr ? lower(trim(kind->text)) : "";
}

bool is_op_override(const Override& change, const Node& workload) {
  if (change.path.size() > 1) return names_ops(change);
  const Node* ops = workload.find("ops");
  return ops != nullptr && std::ranges::any_of(ops->children, [&](const Node& op) {
           return std::ranges::count(keys_of(op), lower(change.path.front())) > 0;
         });
}

void change_ops(Node& workload, const Override& change) {
  Node* ops = workload.find("ops");
  if (ops == nullptr) throw InputError(change.value.where, "this workload has no `ops` to change");
  const std::vector<std::string> path(change.path.begin() + (names_ops(change) ? 1 : 0),
                                      change.path.end());
  bool is_taken = false;
  std::vector<std::string> choices;
  for (Node& op : ops->children) {
    const Node* given = op.find("name");
    const std::string name =
        given != nullptr ? given->text
                         : kind_of(op) + '_' + std::to_string(&op - ops->children.data() + 1);
    // A name may have dots in it.
    const std::vector<std::string> parts = split(name, ".");
    const bool is_named =
        path.size() > parts.size() && std::equal(parts.begin(), parts.end(), path.begin());
    const Override own{{path.begin() + (is_named ? parts.size() : 0), path.end()}, change.value};
    if (change_op(op, own)) {
      is_taken = true;
    } else if (is_named) {
      throw InputError(change.value.where, unknown_name("key", own.path.front(), keys_of(op)));
    }
    for (const std::string& choice : path.size() > 1 ? std::vector{name} : keys_of(op))
      add_once(choices, choice);
  }
  if (!is_taken)
    throw InputError(change.value.where,
                     unknown_name(path.size() > 1 ? "op" : "key", path.front(), choices));
}

}  // namespace xsim
