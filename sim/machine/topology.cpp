#include "sim/machine/topology.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>

#include "sim/base/text.hpp"
#include "sim/machine/cores.hpp"
#include "sim/machine/stores.hpp"

namespace xsim {
namespace {

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS>;

bool is_unit(Role role) { return role == Role::matrix_unit || role == Role::vector_unit; }
bool is_between(Role role) { return role == Role::cache || role == Role::interconnect; }

/// Units use the scratchpad. Caches and interconnects chain in the file's order to the first
/// memory, and an instruction cache joins that chain behind its first link.
std::vector<std::size_t> default_next(const Machine& machine, std::size_t index) {
  const auto& all = machine.components;
  if (is_unit(all[index].role())) return {machine.index_of(machine.dma())};
  std::vector<std::size_t> chain;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (is_between(all[i].role()) && !all[i].can.holds_instructions) chain.push_back(i);
  }
  const auto memory = std::ranges::find_if(all, [](const Component& each) {
    return each.role() == Role::memory && !each.can.is_on_chip;
  });
  if (memory != all.end()) chain.push_back(machine.index_of(*memory));
  if (chain.empty()) return {};
  if (is_dma(all[index].role())) return {chain.front()};
  if (all[index].can.holds_instructions) return {chain[std::min<std::size_t>(1, chain.size() - 1)]};
  const auto following = std::next(std::ranges::find(chain, index));
  return following == chain.end() ? std::vector<std::size_t>() : std::vector{*following};
}

std::size_t index_named(const Machine& machine, const std::string& name) {
  const auto found = std::ranges::min_element(machine.components, {}, [&](const Component& each) {
    return std::pair(each.name != name, !equal_but_for_case(each.name, name));
  });
  if (!equal_but_for_case(found->name, name))
    throw ValueError(unknown_name("component", name, names_in(machine.components)));
  return machine.index_of(*found);
}

std::vector<std::size_t> named_next(const Machine& machine, const Component& from,
                                    const Node& next) {
  return located(next.where, from.name + ".next", [&] {
    if (from.role() == Role::accumulators)
      throw ValueError(
          "an array names it second, for its sums, so nothing lies behind it; the "
          "array's first `next` is the scratchpad");
    if (from.role() >= Role::memory && !from.can.is_on_chip)
      throw ValueError(from.role() == Role::link ? "a link leads to other chips"
                                                 : "nothing lies behind a memory");
    std::vector<std::size_t> levels;
    for (const std::string& name :
         next.kind == Node::Kind::list ? next.values() : std::vector{next.value()}) {
      levels.push_back(index_named(machine, name));
      if (std::ranges::count(levels, levels.back()) > 1)
        throw ValueError(quote(name) + " is given twice");
    }
    if (levels.empty()) throw ValueError("name at least one component");
    const bool has_accumulators =
        levels.size() == 2 && machine.components[levels.back()].role() == Role::accumulators;
    if (levels.size() > 1 && is_unit(from.role()) && !has_accumulators)
      throw ValueError(
          "a unit works out of one scratchpad; an array may name a second one, for its sums");
    return levels;
  });
}

struct LoopFinder : boost::default_dfs_visitor {
  /// The components that the search is in, outermost first.
  std::vector<std::size_t>* open;
  const Machine* machine;
  const std::vector<Location>* places;

  void discover_vertex(std::size_t index, const Graph& /*graph*/) const { open->push_back(index); }
  void finish_vertex(std::size_t /*index*/, const Graph& /*graph*/) const { open->pop_back(); }
  void back_edge(Graph::edge_descriptor edge, const Graph& graph) const {
    const std::string& last = machine->components[open->back()].name;
    std::string loop = last;
    for (auto at = std::ranges::find(*open, boost::target(edge, graph)); at != open->end(); ++at)
      loop += " -> " + machine->components[*at].name;
    throw InputError((*places)[open->back()],
                     fmt::format("{}.next: this makes a loop: {}", last, loop));
  }
};

void check_no_loop(const Machine& machine, const Graph& graph,
                   const std::vector<Location>& places) {
  std::vector<std::size_t> open;
  std::vector<boost::default_color_type> colors(machine.components.size());
  boost::depth_first_search(graph, LoopFinder{{}, &open, &machine, &places}, colors.data());
}

void check_link(const Component& from, const Component& to, const Location& where) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError(where, fmt::format("{}.next: {}", from.name, cause));
  };
  if (to.role() == Role::accumulators) {
    if (from.type->name != "systolic" || from.next.size() != 2)
      refuse(to.name + " holds the sums of a systolic array, which names it after its scratchpad");
    return;
  }
  if (is_unit(from.role())) {
    if (from.role() == Role::vector_unit && to.can.bank_access.channels > 0) return;
    if (to.role() == Role::memory && !to.can.is_on_chip)
      refuse("a unit works out of a scratchpad; only a simd unit can work in a memory, a dram");
    if (to.can.is_on_chip)
      refuse(to.name + " is shared; a core's units work out of one scratchpad");
    if (!is_dma(to.role())) {
      refuse(fmt::format("a {} works out of a scratchpad, and {} has the type {}", from.type->name,
                         to.name, to.type->name));
    }
    return;
  }
  if (!is_between(to.role()) && to.role() != Role::memory) {
    refuse(fmt::format("{} is a {}; name a cache, an interconnect or a memory", to.name,
                       to.type->name));
  }
  if (to.can.holds_instructions) refuse(to.name + " holds only instructions");
  if (from.role() == Role::interconnect && to.count > 1 &&
      from.can.interleave % to.can.access_bytes != 0) {
    refuse(fmt::format("the interleave, {} B, must be a multiple of {}'s {} B accesses",
                       from.can.interleave, to.name, to.can.access_bytes));
  }
}

void check_one_of_each(const Machine& machine) {
  for (const Component& component : machine.components) {
    if (component.role() == Role::link && component.count > 1)
      reject(component.keys, "count",
             "a chip has one link; give it the bandwidth of all its lanes");
    const Component* first = machine.find(component.role());
    if (!is_between(component.role()) && component.role() != Role::memory &&
        !is_unit(component.role()) && first != &component) {
      throw InputError(component.keys.where,
                       fmt::format("{}: {} is a {} too; a machine has one kind, so raise its count",
                                   component.name, first->name, first->type->name));
    }
  }
}

/// One interconnect joins the dies, and each has the same share of what is on either side of it.
void check_dies(const Machine& machine) {
  const Component* joining = nullptr;
  for (const Component& network : machine.components) {
    if (network.can.dies == 1) continue;
    if (const Component* other = std::exchange(joining, &network))
      reject(network.keys, "dies", other->name + " joins the dies already");
    if (network.count > 1)
      reject(network.keys, "dies", "one instance joins all the dies, so its count must be 1");
    for (const Component& side : machine.components) {
      const bool is_divided = machine.sends_to(side, network) || machine.behind(network) == &side;
      if (is_divided && side.count % network.can.dies != 0)
        reject(network.keys, "dies",
               fmt::format("the count of {}, {}, cannot be divided among {} dies", side.name,
                           side.count, network.can.dies));
    }
  }
}

/// A level that no request can reach would be a setting without effect.
void check_all_used(const Machine& machine) {
  const Component& entry = machine.cores.empty() ? machine.first_level() : machine.dma();
  bool has_instruction_cache = false;
  for (const Component& level : machine.components) {
    if (level.can.holds_instructions && !std::exchange(has_instruction_cache, true)) continue;
    if (is_unit(level.role()) || level.role() == Role::link || machine.leads_to(entry, level))
      continue;
    const auto sends_to_it = [&](const Component& front) { return machine.sends_to(front, level); };
    if (std::ranges::any_of(machine.components, sends_to_it)) continue;
    throw InputError(level.keys.where,
                     level.name + ": nothing uses it; name it as another's `next`");
  }
}

void show_next(Machine& machine, const std::vector<std::optional<Node>>& nexts) {
  for (std::size_t i = 0; i < nexts.size(); ++i) {
    std::vector<std::string> names;
    for (const std::size_t back : machine.components[i].next) {
      if (back < nexts.size()) names.push_back(machine.components[back].name);
    }
    if (!names.empty())
      machine.components[i].settings.push_back(
          {"next", fmt::to_string(fmt::join(names, ", ")), !nexts[i]});
  }
}

}  // namespace

void connect_components(Machine& machine, const std::vector<std::optional<Node>>& nexts) {
  check_one_of_each(machine);
  Graph graph(machine.components.size());
  std::vector<Location> places;
  for (std::size_t i = 0; i < machine.components.size(); ++i) {
    Component& component = machine.components[i];
    const std::optional<Node>& next = nexts[i];
    places.push_back(next ? next->where : component.keys.where);
    if (!next && component.role() >= Role::memory) continue;
    component.next = next ? named_next(machine, component, *next) : default_next(machine, i);
    for (const std::size_t back : component.next) boost::add_edge(i, back, graph);
  }
  check_no_loop(machine, graph, places);
  for (std::size_t i = 0; i < machine.components.size(); ++i) {
    const Component& from = machine.components[i];
    for (const std::size_t to : from.next) check_link(from, machine.components[to], places[i]);
  }
  group_into_cores(machine);
  connect_stores(machine);
  check_all_used(machine);
  check_dies(machine);
  show_next(machine, nexts);
}

}  // namespace xsim
