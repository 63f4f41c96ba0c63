#include "sim/base/tiling.hpp"

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"

namespace xsim {

Tiling Tiling::read(const Node& map) {
  map.expect_map("a tiling");
  Tiling tiling{{}, map.where};
  for (const Node& key : map.children) {
    located(key.where, key.key, [&] {
      const std::string word = lower(trim(key.value()));
      const bool is_word = !word.empty() && word.front() >= 'a' && word.front() <= 'z';
      tiling.set(key.key, is_word ? Choice(word) : Choice(parse_count(word)));
    });
  }
  return tiling;
}

Tiling& Tiling::set(std::string key, Choice choice, Role role) {
  keys.emplace_back(std::move(key), std::move(choice));
  roles.push_back(role);
  return *this;
}

const Tiling::Choice* Tiling::find(std::string_view key) const {
  const auto found =
      std::ranges::find_if(keys, [&](const auto& pair) { return pair.first == key; });
  return found == keys.end() ? nullptr : &found->second;
}

const Tiling::Keys::value_type* Tiling::with_role(Role role) const {
  const auto found = std::ranges::find(roles, role);
  return found == roles.end() ? nullptr : &keys[static_cast<std::size_t>(found - roles.begin())];
}

bool Tiling::agrees_with(const Tiling& pins) const {
  return std::ranges::all_of(pins.keys, [&](const auto& pin) {
    const Choice* own = find(pin.first);
    return own == nullptr || *own == pin.second;
  });
}

std::string Tiling::text() const {
  std::string text;
  for (const auto& [key, value] : keys)
    text.append(text.empty() ? "" : ", ").append(key).append(": ").append(text_of(value));
  return text;
}

std::string text_of(const Tiling::Choice& choice) {
  const auto* number = std::get_if<Count>(&choice);
  return number != nullptr ? std::to_string(*number) : std::get<std::string>(choice);
}

std::string text_of(std::span<const Tiling> tilings) {
  std::string text;
  for (const Tiling& tiling : tilings) text.append(text.empty() ? "" : "; ").append(tiling.text());
  return text;
}

}  // namespace xsim
