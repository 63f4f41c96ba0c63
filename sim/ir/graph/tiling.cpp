#include "sim/ir/graph/tiling.hpp"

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
      tiling.set(key.key, is_word ? word : std::to_string(parse_count(word)));
    });
  }
  return tiling;
}

Tiling& Tiling::set(std::string key, std::string word) {
  keys.emplace_back(std::move(key), std::move(word));
  return *this;
}

const std::string* Tiling::find(std::string_view key) const {
  const auto found =
      std::ranges::find_if(keys, [&](const auto& pair) { return pair.first == key; });
  return found == keys.end() ? nullptr : &found->second;
}

bool Tiling::agrees_with(const Tiling& pins) const {
  return std::ranges::all_of(pins.keys, [&](const auto& pin) {
    const std::string* own = find(pin.first);
    return own == nullptr || *own == pin.second;
  });
}

std::string Tiling::text() const {
  std::string text;
  for (const auto& [key, value] : keys)
    text.append(text.empty() ? "" : ", ").append(key).append(": ").append(value);
  return text;
}

}  // namespace xsim
