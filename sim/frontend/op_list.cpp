#include "sim/frontend/op_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/compile/internal_traffic.hpp"
#include "sim/compile/layout.hpp"
#include "sim/frontend/op_inputs.hpp"
#include "sim/frontend/op_order.hpp"
#include "sim/ops/common/op_kinds.hpp"

namespace xsim {
namespace {

struct CommonOpKeys {
  std::string kind;
  std::string name;
  Count repeat = 1;
  std::optional<Node> after;
  std::optional<Node> input;
  std::optional<Node> tiling;
  Count threads = 0;
  Strategy strategy = Strategy::automatic;
  std::optional<Node> expect;
};

const Schema<CommonOpKeys>& common_op_schema() {
  static const auto schema =
      Schema<CommonOpKeys>()
          .required("op", &CommonOpKeys::kind, accepts::text(), "The kind of op.")
          .derived("name", &CommonOpKeys::name, accepts::text(), "its kind and position",
                   "Its name in reports and in `after`.")
          .optional("repeat", &CommonOpKeys::repeat, accepts::count(1, 1'000'000'000), "1",
                    "Runs in a row, on the same tensors.")
          .derived("after", &CommonOpKeys::after, accepts::node("names of ops"), "the op above",
                   "The ops that must finish first.")
          .derived("input", &CommonOpKeys::input, accepts::node("names of ops"), "none",
                   "The ops whose results it reads, which may then stay on the chip.")
          .derived("tiling", &CommonOpKeys::tiling,
                   accepts::node("a map, or a list with one for each kernel"), "the search's",
                   "Pins some or all of the keys that `xsim tune` shows.")
          .derived("threads", &CommonOpKeys::threads, accepts::count(1, 1 << 20), "as many as pay",
                   "The cores of a CPU that share the op.")
          .optional("strategy", &CommonOpKeys::strategy,
                    accepts::choice<Strategy>({strategy_names.begin(), strategy_names.end()}),
                    "auto",
                    "A matmul runs inline, on the lanes and without packing, or in the library. "
                    "Attention runs as dots on the lanes, or as matmuls.")
          .derived("expect", &CommonOpKeys::expect, accepts::node("default, a time or a map"),
                   "none", "A budget for one run of the op.");
  return schema;
}

const OpKind& kind_named(const std::string& name, const Node& keys) {
  const auto found = std::ranges::find(op_kinds(), lower(trim(name)), &OpKind::name);
  if (found == op_kinds().end()) {
    throw InputError(keys.find("op")->where, unknown_name("op", name, names_in(op_kinds())));
  }
  return *found;
}

/// Adds the dependencies, and lets ops read the results that `input` names. Returns a warning for
/// each result that has no operand of its size.
std::vector<std::string> connect_ops(OpOrder& listed, const std::vector<CommonOpKeys>& common,
                                     StorageList& storages) {
  std::vector<Op>& ops = listed.ops();
  std::multimap<std::string, OpOrder::Id> by_name;
  for (OpOrder::Id id = 0; id < common.size(); ++id) by_name.emplace(ops[id].name, id);
  const auto wait_for = [&](OpOrder::Id id, const Node& names) {
    std::vector<OpOrder::Id> named;
    located(names.where, names.key, [&] {
      for (const std::string& name : names.values()) {
        const std::size_t matches = by_name.count(name);
        if (matches == 0) throw ValueError(unknown_name("op", name, names_in(ops)));
        if (matches > 1) throw ValueError("several ops are named " + quote(name));
        listed.add_dependency(id, named.emplace_back(by_name.find(name)->second));
      }
    });
    return named;
  };
  std::vector<std::string> warnings;
  std::set<std::size_t> results;
  for (OpOrder::Id id = 0; id < common.size(); ++id) {
    if (const std::optional<Node>& after = common[id].after) {
      wait_for(id, *after);
    } else if (id > 0) {
      listed.add_dependency(id, id - 1);
    }
    const std::optional<Node>& input = common[id].input;
    if (!input) continue;
    for (const OpOrder::Id producer : wait_for(id, *input)) {
      if (producer == id) throw InputError(input->where, "input: an op cannot read its own result");
      if (bind_input(ops[producer], ops[id], storages, results)) continue;
      Storage& result = storages.all()[result_of(ops[producer])];
      result.is_output = true;
      warnings.push_back(fmt::format(
          "{}: input: {} gives {} of {}, and {} has no free operand of that size and dtype, so it "
          "reads a tensor of its own",
          input->where.text(), quote(ops[producer].name), format_bytes(result.bytes()),
          info(result.dtype).name, quote(ops[id].name)));
    }
  }
  return warnings;
}

void pin_tilings(const Node& given, Op& op) {
  const std::vector<Node> maps =
      given.kind == Node::Kind::list ? given.children : std::vector{given};
  if (maps.size() != op.tasks.size()) {
    throw InputError(given.where, "tiling: this op takes a list of " +
                                      std::to_string(op.tasks.size()) +
                                      " maps, one for each of its kernels; {} leaves one free");
  }
  for (std::size_t i = 0; i < maps.size(); ++i) op.tasks[i].pins = Tiling::read(maps[i]);
}

void check_strategy(const OpKind& kind, Strategy strategy, const Node& keys) {
  if (strategy == Strategy::automatic || std::ranges::count(kind.strategies, strategy) > 0) return;
  const bool is_of_attention = strategy == Strategy::dots || strategy == Strategy::matmuls;
  throw InputError(keys.find("strategy")->where,
                   is_of_attention
                       ? "strategy: only attention runs as dots or as matmuls"
                       : "strategy: only a matmul or an ffn runs inline or in the library");
}

}  // namespace

Workload build_ops_section(const Node& ops, const PrecisionChoice& flags,
                           const PrecisionChoice& general) {
  if (ops.kind != Node::Kind::list || ops.children.empty()) {
    throw InputError(ops.where, "ops must be a list of at least one `- {op: ...}`");
  }
  Workload workload;
  OpOrder listed;
  std::vector<CommonOpKeys> common;
  for (Node keys : ops.children) {
    keys.expect_map("an op");
    const Node shared_keys = take_keys(keys, common_op_parameters());
    common.push_back(common_op_schema().parse(shared_keys, ""));
    const OpKind& kind = kind_named(common.back().kind, shared_keys);
    check_keys(keys, kind.name,
               {&kind.parameters, &common_op_parameters(), &precision_parameters()});
    Op op;
    op.kind = kind.name;
    op.name = common.back().name.empty() ? kind.name + '_' + std::to_string(common.size())
                                         : common.back().name;
    op.precision = located(keys.where, kind.name, [&] {
      return flags.over(take_precision(keys).over(general)).resolve();
    });
    if (!kind.takes_block_input) op.precision.block_input.reset();
    op.where = keys.where;
    op.threads = common.back().threads;
    op.strategy = common.back().strategy;
    op.keys = keys;
    op.expect = common.back().expect;
    check_strategy(kind, op.strategy, shared_keys);
    OpBuilder builder(op, workload.storages);
    located(op.where, op.kind, [&] { kind.build(keys, builder); });
    if (common.back().tiling) pin_tilings(*common.back().tiling, op);
    listed.add(std::move(op));
  }
  workload.warnings = connect_ops(listed, common, workload.storages);
  Phase& phase = workload.phases.emplace_back();
  std::vector<std::size_t> stage_of(common.size());
  for (const OpOrder::Id id : listed.order()) {
    stage_of[id] = phase.stages.size();
    phase.stages.push_back({{listed.ops()[id]}, common[id].repeat});
  }
  for (const auto& [op, after] : listed.dependencies())
    phase.stages[stage_of[op]].after.push_back(stage_of[after]);
  TensorGraph graph(workload);
  find_internal_traffic(graph);
  lay_out_tensors(workload);
  return workload;
}

const std::vector<Parameter>& common_op_parameters() { return common_op_schema().parameters(); }

}  // namespace xsim
