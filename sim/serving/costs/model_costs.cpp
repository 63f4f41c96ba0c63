#include "sim/serving/costs/model_costs.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/frontend/workload_loader.hpp"
#include "sim/machine/costs.hpp"

namespace xsim::serving {
namespace {

using PartKind = StepPart::Kind;

// After its last, each list goes on fourfold. They trade speed for error, and enter no time.
// Up to 8 rows a matmul may run as dot products, and up to 2,048 it has few waves.
constexpr std::array<Count, 11> token_anchors{1, 8, 16, 32, 64, 128, 256, 512, 1024, 1536, 2048};
constexpr std::array<Count, 3> head_anchors{1, 8, 16};
constexpr std::array<Count, 1> sequence_anchors{1};
constexpr std::array<Count, 2> chunk_anchors{1, 128};
constexpr std::array<Count, 2> decode_lengths{0, 512};
constexpr std::array<Count, 2> chunk_lengths{0, 2048};
constexpr std::array<Count, 2> byte_anchors{1, MiB};

std::span<const Count> anchors_of(PartKind kind) {
  if (kind == PartKind::tokens) return token_anchors;
  if (kind == PartKind::head) return head_anchors;
  return kind == PartKind::chunk ? std::span<const Count>(chunk_anchors) : sequence_anchors;
}

std::string name_of(const StepPart& part) {
  return fmt::format("{} ({} x {} tokens after {})", name_in(StepPart::names, part.kind),
                     part.sequences, part.tokens, part.cached);
}

Workload send_workload(Count bytes, bool crosses_nodes, const std::string& source) {
  constexpr Count row_bytes = 4 * KiB;
  const Location where{source};
  Node op = Node::map("", where);
  op.set("op", "send_receive").set("name", "kv_transfer").set("dtype", "int8").set("chips", "2");
  op.set("m", std::to_string(ceil_div(bytes, row_bytes))).set("n", std::to_string(row_bytes));
  op.set("nodes", crosses_nodes ? "2" : "1");
  return build_workload(Node::map("", where, {{Node::Kind::list, "ops", "", {op}, where}}));
}

}  // namespace

Cost cost_of(const RunResult& result, const Machine& machine) {
  const double time_s = result.total.time_s;
  return {time_s, result.total.energy_j - static_watts(machine) * real(result.chips) * time_s};
}

ModelCosts::ModelCosts(Machine machine, LlmSource llm, std::string identity, CostOptions options)
    : simulator_(std::move(machine)),
      llm_(std::move(llm)),
      identity_(std::move(identity)),
      options_(std::move(options)) {
  options_.run.is_one_of_many = true;
}

Cost ModelCosts::remembered(const std::string& name, const std::function<Cost()>& compute) {
  if (options_.cache == nullptr) return compute();
  const std::vector<double> numbers = options_.cache->numbers(identity_ + name, 2, [&] {
    const Cost cost = compute();
    return std::vector{cost.seconds, cost.joules};
  });
  return {numbers[0], numbers[1]};
}

Cost ModelCosts::simulate(const std::string& name, const std::function<Workload()>& build) {
  return remembered(name, [&] {
    if (options_.on_simulation) options_.on_simulation(name);
    Workload workload = build();
    if (workload.phases.front().stages.empty()) return Cost();
    return cost_of(simulator_.run(std::move(workload), options_.run), machine());
  });
}

CostCurve& ModelCosts::curve(PartKind kind, Count width, Count cached) {
  if (const auto known = curves_.find({kind, width, cached}); known != curves_.end())
    return known->second;
  const auto part_at = [=](Count size) {
    return kind == PartKind::tokens || kind == PartKind::chunk
               ? StepPart{kind, 1, size, cached}
               : StepPart{kind, size, width, cached};
  };
  CostCurve::Source source{
      [this, part_at](Count size) {
        return simulate(name_of(part_at(size)),
                        [&] { return workload_of(part_at(size), llm_, machine()); });
      },
      [this, part_at](Count size) {
        const auto plan = [&] {
          return Cost{planned_cycles(workload_of(part_at(size), llm_, machine()), machine())};
        };
        return remembered("plan of " + name_of(part_at(size)), plan).seconds;
      }};
  const bool is_cheap = options_.run.fidelity == Fidelity::roofline;
  return curves_
      .try_emplace({kind, width, cached}, is_cheap ? std::span<const Count>() : anchors_of(kind),
                   std::move(source))
      .first->second;
}

/// More cached keys add steps to the same blocks, so the cost is linear in them.
Cost ModelCosts::between_lengths(PartKind kind, Count size, Count width, double cached) {
  const auto [low, high] = anchors_around(static_cast<Count>(std::ceil(cached)),
                                          kind == PartKind::chunk ? chunk_lengths : decode_lengths);
  const Cost below = curve(kind, width, low).at(size);
  if (low == high) return below;
  const Cost above = curve(kind, width, high).at(size);
  return below + (above - below) * ((cached - real(low)) / real(high - low));
}

Cost ModelCosts::decodes(Count sequences, Count width, Count cached) {
  if (sequences == 0) return {};
  const Count rounded_up = CostCurve::rounded_size(sequences);
  return between_lengths(PartKind::decodes, rounded_up, width, real(cached) / real(rounded_up));
}

Cost ModelCosts::chunks(std::span<const Chunk> all) {
  Cost sum;
  for (const Chunk& chunk : all) {
    Cost own = between_lengths(PartKind::chunk, chunk.tokens, 1, real(chunk.cached));
    // Later chunks share the launch, whose cost is that of one token.
    if (&chunk != all.data())
      own.seconds = std::max(0.0, own.seconds - curve(PartKind::chunk, 1, 0).at(1).seconds);
    sum = sum + own;
  }
  return sum;
}

Cost ModelCosts::send(Count bytes, bool crosses_nodes) {
  const auto at = [this, crosses_nodes](Count size) {
    return simulate(fmt::format("a send of {} B {} a node", size, crosses_nodes ? "from" : "in"),
                    [&] { return send_workload(size, crosses_nodes, llm_.where.source); });
  };
  return sends_.try_emplace(crosses_nodes, byte_anchors, CostCurve::Source{at})
      .first->second.at(bytes);
}

}  // namespace xsim::serving
