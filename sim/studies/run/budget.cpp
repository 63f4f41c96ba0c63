#include "sim/studies/run/budget.hpp"

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"

namespace xsim {
namespace {

/// The share of peak bandwidth that a well-written GEMV reaches.
constexpr double default_bandwidth_share = 0.7;

double read_seconds(const std::string& text) {
  if (lower(text).find("cycle") != std::string::npos)
    throw ValueError(quote(text) + " is in cycles; give a time, such as 2 ms");
  return parse_seconds(text);
}

double read_fraction(std::string_view text) {
  const double fraction = text.ends_with('%') ? parse_number(text.substr(0, text.size() - 1)) / 100
                                              : parse_number(text);
  if (fraction > 1) throw ValueError(quote(text) + " is above the peak; write e.g. 0.7 or 70%");
  return fraction;
}

double read_roofline_ratio(const std::string& text) {
  const double ratio = parse_number(text);
  if (ratio < 1)
    throw ValueError(quote(text) + " is below 1, and no run beats its roofline; write e.g. 1.2");
  return ratio;
}

double read_limit(Budgeted figure, const std::string& text) {
  const double limit = figure <= Budgeted::tpot           ? read_seconds(text)
                       : figure == Budgeted::tokens_per_s ? parse_number(text)
                       : figure == Budgeted::roofline     ? read_roofline_ratio(text)
                       : figure == Budgeted::energy       ? parse_energy(text)
                       : figure == Budgeted::bandwidth    ? parse_bandwidth(trim(text))
                                                          : read_fraction(trim(text));
  if (limit <= 0) throw ValueError(quote(text) + " must be above zero");
  return limit;
}

Count tokens_of(const Op& op) { return op.tasks.front().shape.traits(op.precision).tokens; }

bool is_gemv(const Op* op) { return op->tasks.front().shape.traits(op->precision).is_gemv; }

std::vector<const Op*> ops_of(const Workload& workload) {
  std::vector<const Op*> ops;
  for (const Phase& phase : workload.phases) {
    for (const Stage& stage : phase.stages) {
      for (const Op& op : stage.ops) ops.push_back(&op);
    }
  }
  return ops;
}

void check_applies(Budgeted figure, const LlmFacts* llm, Count tokens, std::size_t ops) {
  if ((figure == Budgeted::ttft || figure == Budgeted::tpot) && llm == nullptr)
    throw ValueError("only a workload with an `llm` has one");
  if (figure == Budgeted::tpot && llm->output_tokens == 1)
    throw ValueError("the prefill gives the only token; raise output_tokens");
  if (figure == Budgeted::tokens_per_s && tokens == 0)
    throw ValueError(ops == 1 ? "this op does not work on tokens; expect a time"
                              : "the ops work on different numbers of tokens; expect it of one op");
}

}  // namespace

Observed Observed::native(double time_s, double flops, double bytes, double peak_flops,
                          double peak_bandwidth) {
  return {time_s, bytes, peak_bandwidth, share(bytes, time_s * peak_bandwidth),
          share(flops, time_s * peak_flops)};
}

Budget::Budget(const Op& op) {
  if (op.expect) read(*op.expect, {&op}, nullptr);
}

Budget::Budget(const Workload& workload) {
  if (workload.expect)
    read(*workload.expect, ops_of(workload), workload.llm ? &*workload.llm : nullptr);
}

void Budget::read(const Node& expect, const std::vector<const Op*>& ops, const LlmFacts* llm) {
  tokens_ = tokens_of(*ops.front());
  if (std::ranges::any_of(ops, [&](const Op* op) { return tokens_of(*op) != tokens_; }))
    tokens_ = 0;
  if (llm != nullptr) tokens_ = llm->batch * llm->output_tokens;

  if (expect.kind == Node::Kind::scalar) {
    located(expect.where, "expect", [&] {
      is_default_ = lower(expect.text) == "default";
      if (!is_default_) {
        limits_.emplace_back(Budgeted::time, read_limit(Budgeted::time, expect.text));
      } else if (!std::ranges::all_of(ops, is_gemv)) {
        throw ValueError("only a GEMV (a matmul or an ffn with m = 1) has a default; give a time");
      }
    });
    return;
  }
  if (expect.kind != Node::Kind::map || expect.children.empty())
    throw InputError(expect.where, "expect: write default, a time, or e.g. {utilization: 70%}");
  for (const Node& entry : expect.children) {
    const auto* const found = std::ranges::find(budgeted_names, entry.key);
    if (found == budgeted_names.end()) {
      throw InputError(entry.where,
                       "expect: " + unknown_name("key", entry.key,
                                                 {budgeted_names.begin(), budgeted_names.end()}));
    }
    const auto figure = static_cast<Budgeted>(found - budgeted_names.begin());
    if (figure == Budgeted::energy) energy_place_ = entry.where;
    located(entry.where, "expect." + entry.key, [&] {
      check_applies(figure, llm, tokens_, ops.size());
      limits_.emplace_back(figure, read_limit(figure, entry.value()));
    });
  }
}

bool Budget::needs_peaks() const {
  return is_default_ || std::ranges::any_of(limits_, [](const auto& limit) {
           return limit.first >= Budgeted::bandwidth_utilization && limit.first != Budgeted::energy;
         });
}

void Budget::check_measurable() const {
  if (energy_place_)
    throw InputError(*energy_place_, "expect.energy: only a simulation gives the energy");
}

std::vector<BudgetCheck> Budget::check(const Observed& run) const {
  const LlmResult llm = run.llm.value_or(LlmResult{});
  const std::array<double, budgeted_names.size()> figures{run.time_s,
                                                          llm.ttft_s,
                                                          llm.tpot_s.value_or(0),
                                                          share(real(tokens_), run.time_s),
                                                          share(run.bytes, run.time_s),
                                                          run.bandwidth_utilization,
                                                          run.utilization,
                                                          share(run.time_s, run.roofline_time_s),
                                                          run.energy_j};
  std::vector<BudgetCheck> checks;
  if (is_default_) {
    checks.push_back({Budgeted::time,
                      share(run.bytes, default_bandwidth_share * run.peak_bandwidth), run.time_s});
  }
  for (const auto& [figure, limit] : limits_)
    checks.push_back({figure, limit, figures.at(static_cast<std::size_t>(figure))});
  return checks;
}

Budgets::Budgets(const Workload& workload) : whole_(workload) {
  for (const Op* op : ops_of(workload)) ops_.emplace_back(*op);
}

void Budgets::check(RunResult& result, double peak_bandwidth) const {
  const auto observed = [&](const Figures& figures, Count runs) {
    return Observed{figures.time_s / real(runs),
                    real(figures.bytes) / real(runs),
                    peak_bandwidth,
                    figures.bandwidth_utilization(),
                    figures.utilization(),
                    figures.roofline_time_s / real(runs),
                    figures.energy_j / real(runs),
                    result.llm};
  };
  for (std::size_t i = 0; i < ops_.size(); ++i) {
    OpResult& op = result.ops.at(i);
    op.budget = ops_[i].check(observed(op.figures, op.count));
  }
  result.budget = whole_.check(observed(result.total, 1));
}

}  // namespace xsim
