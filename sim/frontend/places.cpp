#include "sim/frontend/places.hpp"

#include <algorithm>

#include "sim/base/parameters.hpp"

namespace xsim {
namespace {

Accepts<std::vector<Content>> accepts_contents() {
  const Accepts<std::size_t> word = accepts::word({"activations", "weights", "kv"});
  return {"a list", [word](const Node& list) {
            constexpr std::array kinds{Content::activations, Content::weights, Content::kv_cache};
            std::vector<Content> contents;
            for (const std::string& name : list.values()) {
              contents.push_back(kinds.at(word.read(Node::scalar("", name, list.where))));
              if (contents.back() == Content::weights) contents.push_back(Content::experts);
            }
            return contents;
          }};
}

}  // namespace

Places read_places(const Node& place, Workload& workload) {
  place.expect_map("place");
  const Accepts<Node> name = accepts::node("a component's name");
  Places places = Schema<Places>()
                      .derived("weights", &Places::weights, name, "", "")
                      .derived("kv", &Places::kv, name, "", "")
                      .derived("activations", &Places::activations, name, "", "")
                      .derived("replicate", &Places::replicated, accepts_contents(), "", "")
                      .parse(place, "place");
  if (const Node* key = place.find("replicate")) places.replicate_key = key->where;
  for (const auto& [key, content] :
       {std::pair(places.weights, Content::weights), {places.kv, Content::kv_cache}}) {
    if (key && std::ranges::count(workload.storages.all(), content, &Storage::content) == 0)
      workload.warnings.push_back(key->where.text() + ": place." + key->key +
                                  " has no effect, since the workload has no such tensors");
  }
  return places;
}

}  // namespace xsim
