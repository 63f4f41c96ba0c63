#include "sim/studies/common/varied_key.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/frontend/op_changes.hpp"
#include "sim/frontend/workload_loader.hpp"

namespace xsim {

KeyScope scope_of(const Override& change, const Node& workload) {
  if (lower(change.path.front()) == "llm") return KeyScope::llm;
  if (is_workload_override(change)) return KeyScope::workload;
  return is_op_override(change, workload) ? KeyScope::op : KeyScope::machine;
}

Override VariedKey::set_to(Node value) const {
  Override change{split(name, "."), std::move(value)};
  if (change.path.empty()) throw InputError(where, quote(name) + " is no key");
  return change;
}

Override VariedKey::set_to(std::string text) const {
  return set_to(Node::scalar("", std::move(text), where));
}

KeyScope VariedKey::scope_in(const Node& workload) const {
  return scope_of(set_to(Node()), workload);
}

const Component* VariedKey::owner_in(const Machine& machine) const {
  const auto found = std::ranges::find_if(machine.components, [&](const Component& component) {
    return name.starts_with(component.name + '.');
  });
  return found == machine.components.end() ? nullptr : &*found;
}

const Setting* VariedKey::setting_in(const Machine& machine) const {
  const Component* owner = owner_in(machine);
  const std::vector<Setting>& settings = owner != nullptr ? owner->settings : machine.settings;
  const auto found = std::ranges::find(
      settings, owner != nullptr ? name.substr(owner->name.size() + 1) : name, &Setting::name);
  return found == settings.end() ? nullptr : &*found;
}

bool VariedKey::replaces(const Override& change, const Node& workload) const {
  const std::string varied = canonical_key(set_to(""));
  if (scope_of(change, workload) != KeyScope::op) return canonical_key(change) == varied;
  const std::string key = lower(change.path.back());
  return key == varied || (varied == "size" && (key == "m" || key == "n" || key == "k"));
}

ValueKind kind_of_value(std::string_view text) {
  const std::string word = lower(trim(text));
  const auto has = [&](const char* part) { return word.find(part) != std::string::npos; };
  if (word.ends_with("hz")) return ValueKind::frequency;
  if (word.ends_with("/s")) return ValueKind::bandwidth;
  if (word.ends_with('b') || has("bit") || has("byte")) return ValueKind::bytes;
  if (has("cycle") || word.ends_with("ck")) return ValueKind::cycles;
  return word.ends_with('s') ? ValueKind::time : ValueKind::plain;
}

std::string canonical_key(const Override& change) {
  const bool is_prefixed = change.path.size() > 2 && change.path.front() == "components";
  return lower(fmt::format(
      "{}", fmt::join(change.path.begin() + (is_prefixed ? 1 : 0), change.path.end(), ".")));
}

}  // namespace xsim
