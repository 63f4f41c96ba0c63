#include "sim/studies/crossover/lineup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/frontend/op_changes.hpp"
#include "sim/machine/arithmetic_path.hpp"
#include "sim/studies/crossover/served_timer.hpp"
#include "sim/studies/crossover/variant_words.hpp"
#include "sim/studies/serve/serving_case.hpp"

namespace xsim {
namespace {

/// The dtype of all of a workload's ops, if they have one.
std::optional<std::string> only_dtype(const Workload& workload) {
  std::vector<std::string> names;
  for_each_op(workload, [&](const Op& op) {
    for (const Dtype dtype : {op.precision.matmul_input(), op.precision.weights})
      add_once(names, std::string(info(dtype).name));
  });
  return names.size() == 1 ? std::optional(names.front()) : std::nullopt;
}

class LineupReader {
 public:
  LineupReader(const studies::CrossoverRequest& request, Monitor& monitor)
      : request_(request), monitor_(monitor), machines_(usual_variants(request)) {
    if (!request.baseline.empty()) baseline_ = parse_variant(request.baseline, "--baseline");
    for (const std::string& text : request.against)
      against_.push_back(parse_variant(text, "--against"));
  }

  Lineup read() && {
    lineup_.objective = {request_.metric, is_served()};
    read_axes();
    check_objective();
    choose_baseline();
    lineup_.axis.is_costly = as_given_.llm && !lineup_.objective.is_served &&
                             request_.fidelity != Fidelity::roofline &&
                             first().machine().cache_capacity() > 0;
    for (const Variant& usual : machines_) add_machine(usual);
    check_variants();
    warn_of_surprises();
    return std::move(lineup_);
  }

 private:
  [[nodiscard]] const Variant& first() const { return machines_.front(); }

  [[nodiscard]] bool is_served() const {
    const auto sets_serving = [&](const VariantWords& words) {
      return has_serving({.changes = {words.keys, {}}});
    };
    return has_serving(first()) || Objective{request_.metric}.has_limits() ||
           sets_serving(baseline_) || std::ranges::any_of(against_, sets_serving) ||
           (request_.vary && is_serving_axis(*request_.vary)) ||
           (request_.vary_rows && is_serving_axis(*request_.vary_rows));
  }

  void read_axes() {
    const bool is_served = lineup_.objective.is_served;
    std::optional<Axis> axis = request_.vary;
    if (is_served) {
      const Variant base = variant_of(first(), baseline_);
      const LlmSource llm = load_llm(base.document, base.changes);
      const Node* keys = llm.document.find("serving");
      const bool keeps_load =
          finds_its_load(base, request_.metric) ||
          (keys != nullptr && serving::has_load(*keys) && keys->find("concurrency") == nullptr);
      if (!axis && keeps_load) axis = parse_axis("context=128..8192");
    }
    lineup_.axis = axis_in(first().document, axis, is_served);
    warn_of_replaced_keys(request_, lineup_.axis, first(), monitor_);
    if (!request_.vary_rows) return;
    const Axis rows = axis_in(first().document, request_.vary_rows, is_served);
    if (first().is_undone(lineup_.axis.at(1), rows) || first().is_undone(rows.at(1), lineup_.axis))
      throw InputError(rows.where, "the other axis sets this too; a map needs two different ones");
    // A row is set before a column, whose key may change the memory's peak again.
    if (rows.is_bandwidth() && lineup_.axis.scope == KeyScope::machine)
      throw InputError(rows.where, "give this before the other hardware key");
    warn_of_replaced_keys(request_, rows, first(), monitor_);
    lineup_.row_axis = rows;
  }

  [[nodiscard]] Variant at_start(const Variant& variant) const {
    Variant sized = variant;
    for (const std::optional<Axis>& axis : {std::optional(lineup_.axis), lineup_.row_axis}) {
      if (axis) sized = sized.at(*axis, round_up(axis->from, variant.grain(*axis)));
    }
    return sized;
  }

  void check_objective() {
    const auto [metric, is_served] = lineup_.objective;
    as_given_ = at_start(first()).workload();
    if ((metric == Metric::ttft || metric == Metric::tpot) && !as_given_.llm)
      throw InputError({"--metric"}, "only an `llm` has tokens; choose time or energy");
    const Evidence& evidence = request_.evidence;
    if ((evidence.measures || !evidence.measurements.empty() || !evidence.device.empty()) &&
        (metric != Metric::time || is_served || lineup_.row_axis))
      throw InputError({}, "measurements check only the time of one batch, along one axis");
  }

  void choose_baseline() {
    if (!baseline_.name.empty()) return;
    const std::optional<std::string> own = only_dtype(as_given_);
    if (lineup_.objective.is_served ||
        !std::ranges::all_of(against_, &VariantWords::is_bare_dtype)) {
      // A variant of that name may differ from the workload, as in its KV cache.
      const bool is_free = own && std::ranges::count(against_, *own, &VariantWords::name) == 0;
      baseline_.name = is_free ? *own : "the baseline";
      return;
    }
    baseline_ = parse_variant("fp32", "--baseline");
    const Node* dtype = first().document.find("dtype");
    const std::string name = dtype != nullptr ? lower(dtype->text) : own.value_or("fp32");
    if (name != "fp32" && (dtype != nullptr || as_given_.llm))
      monitor_.warn("the baseline is fp32; for the workload's own dtype, add --baseline " + name);
  }

  void add_contender(const Variant& variant, const VariantWords& words) {
    const bool is_known = std::ranges::any_of(lineup_.contenders, [&](const Contender& other) {
      return other.variant.name == variant.name && other.variant.config == variant.config;
    });
    if (is_known) return;
    const Machine& machine = loaded_.emplace_back(at_start(variant).machine());
    add_once(lineup_.machines, machine.name);
    const bool names_machine = machines_.size() > 1 && words.machine.empty();
    lineup_.contenders.push_back(
        {variant, names_machine ? variant.name + " on " + machine.name : variant.name,
         machine.calibration ? machine.calibration->median_error_pct / 100 : 0});
    words_.push_back(words);
  }

  void add_machine(const Variant& usual) {
    const Variant base = variant_of(usual, baseline_);
    add_contender(base, baseline_);
    std::vector<VariantWords> against = against_;
    if (against.empty()) {
      for (const std::string& name : usual_precisions(base.machine())) {
        if (name != base.name) against.push_back(parse_variant(name, "--against"));
      }
    }
    for (const VariantWords& words : against) {
      if (words.name == baseline_.name)
        monitor_.warn(words.where.source + ": this is the baseline, so the two tie");
      const bool is_precision = words.machine.empty() && words.keys.empty();
      lineup_.contests.push_back(
          {is_precision ? "precision" : "variant", "", base, variant_of(usual, baseline_, words)});
      add_contender(lineup_.contests.back().variant, words);
    }
  }

  /// Throws for a key that is misspelt. A size that a variant cannot take is a finding.
  [[nodiscard]] std::vector<std::string> warnings_of(std::size_t contender) const {
    const Variant sized = at_start(lineup_.contenders[contender].variant);
    if (lineup_.objective.is_served) return check_served(sized, request_.metric);
    if (as_given_.llm) static_cast<void>(load_llm(sized.document, sized.changes));
    std::vector<std::string> warnings = loaded_[contender].caveats;
    try {
      std::ranges::copy(sized.workload().warnings, std::back_inserter(warnings));
    } catch (const InputError&) {
      if (contender == 0) throw;
    }
    return warnings;
  }

  /// Gives the warnings about a variant's own parts, and when serving those that all share.
  void check_variants() {
    std::map<std::string, std::size_t> counts;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      const VariantWords& words = words_[i];
      if (words.is_bare_dtype() && !lineup_.objective.is_served) continue;
      for (const std::string& warning : warnings_of(i)) {
        const bool is_own = !words.keys.empty() && warning.starts_with(words.where.source + ':');
        if (is_own || (++counts[warning] == words_.size() && lineup_.objective.is_served))
          monitor_.warn(warning);
      }
      for (const std::optional<Axis>& axis : {std::optional(lineup_.axis), lineup_.row_axis}) {
        const auto is_varied = [&](const Override& change) {
          return axis && lineup_.contenders[i].variant.is_undone(change, *axis);
        };
        if (std::ranges::any_of(words.keys, is_varied))
          throw InputError(words.where, "the axis sets this key too");
      }
    }
    if (!lineup_.objective.is_served)
      monitor_.warn_of_inputs(at_start(first()).machine(), as_given_);
  }

  void warn_of_machine(const VariantWords& words, const Variant& variant, const Machine& machine) {
    if (const std::optional<Precision>& base = variant.changes.precision.base;
        base && !words.dtype.empty() && &words != &words_.front()) {
      const std::string note = fallback_note(machine, base->matmul_input());
      if (!note.empty())
        monitor_.warn(
            fmt::format("{} on {}: {}", printable(words.name), printable(machine.name), note));
    }
    const auto is_price = [](const Override& change) {
      return canonical_key(change) == "chip_hour_price";
    };
    if (request_.metric == Metric::cost && !words.machine.empty() &&
        words.machine != baseline_.machine && std::ranges::none_of(words.keys, is_price) &&
        std::ranges::any_of(variant.machine_changes, is_price))
      monitor_.warn(words.where.source +
                    ": it takes the baseline's price; add +chip_hour_price=PRICE");
  }

  /// Of what is valid, but probably not what the user meant.
  void warn_of_surprises() {
    const Node* ops = first().document.find("ops");
    const auto has_op = [&](const char* kind) {
      return ops != nullptr && std::ranges::count(ops->children, kind, kind_of) > 0;
    };
    if (lineup_.axis.name == "batch" && has_op("matmul"))
      monitor_.warn(
          "each of a matmul's batch has its own weights; for tokens that share them, vary m");
    for (const VariantWords& words : words_) {
      if (words.kv && ops != nullptr && !has_op("attention"))
        monitor_.warn(words.where.source + ": kv has no effect, since no op is an attention");
    }
    for (std::size_t i = 0; i < words_.size(); ++i)
      warn_of_machine(words_[i], lineup_.contenders[i].variant, loaded_[i]);
    for (const Override& change : request_.overrides.keys) {
      const bool is_dtype = std::ranges::count(precision_parameters(), lower(change.path.back()),
                                               &Parameter::name) > 0;
      if (is_dtype && !baseline_.dtype.empty())
        monitor_.warn(change.value.where.text() +
                      ": this has no effect, since each variant sets it");
    }
  }

  const studies::CrossoverRequest& request_;
  Monitor& monitor_;
  std::vector<Variant> machines_;
  VariantWords baseline_;
  std::vector<VariantWords> against_;
  /// The workload at the start of the axes, before a variant changes it.
  Workload as_given_;
  Lineup lineup_;
  /// Of each contender: its words, and its machine at the start of the axes.
  std::vector<VariantWords> words_;
  std::vector<Machine> loaded_;
};

}  // namespace

Lineup read_lineup(const studies::CrossoverRequest& request, Monitor& monitor) {
  if (request.overrides.precision.weights)
    throw InputError({"--weight-dtype"}, "each variant sets this; name it in --against");
  if (request.overrides.precision.base)
    throw InputError({"--dtype"}, "here this is another name for --baseline; give one of them");
  return LineupReader(request, monitor).read();
}

}  // namespace xsim
