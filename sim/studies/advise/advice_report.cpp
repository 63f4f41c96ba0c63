#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ostream>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"
#include "sim/studies/advise/advice.hpp"

namespace xsim {
namespace {

using Words = std::vector<std::string>;

Words flags_of(const Remedy& remedy) {
  Words words;
  const auto add_dtype = [&](const char* flag, Dtype dtype) {
    words.insert(words.end(), {flag, std::string(info(dtype).name)});
  };
  const auto add_key = [&](const char* flag, const Override& change) {
    words.insert(words.end(),
                 {flag, fmt::format("{}={}", fmt::join(change.path, "."), change.value.text)});
  };
  const PrecisionChoice& precision = remedy.overrides.precision;
  if (precision.base) add_dtype("--dtype", precision.base->activations);
  if (precision.weights) add_dtype("--weight-dtype", *precision.weights);
  if (precision.kv) add_dtype("--kv-dtype", *precision.kv);
  for (const Override& change : remedy.overrides.keys) add_key("--set", change);
  for (const Override& dim : remedy.overrides.dims) add_key("--dim", dim);
  return words;
}

std::string shell_word(const std::string& word) {
  const auto is_safe = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_-+=.,:/").find(letter) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_safe)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + "'";
}

std::string shell_line(std::vector<std::string> words) {
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::format("{}", fmt::join(words, " "));
}

/// The largest share first.
std::vector<std::size_t> ranked_limits(const Diagnosis& diagnosis) {
  std::vector<std::size_t> order(limit_names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t i) { return diagnosis.shares.values.at(i); });
  return order;
}

Fields limit_fields(const Diagnosis& diagnosis, std::size_t limit) {
  const std::string& op = diagnosis.worst_ops.at(limit);
  return {{"name", std::string(limit_names.at(limit))},
          {"share", diagnosis.shares.values.at(limit)},
          {"worst_op", op.empty() ? FieldValue() : FieldValue(op)}};
}

Fields outcome_fields(const Outcome& outcome) {
  return {
      {"time_s", outcome.time_s}, {"energy_j", outcome.energy_j}, {"area_mm2", outcome.area_mm2}};
}

Fields trial_fields(const TriedRemedy& trial) {
  Fields fields{{"name", trial.remedy.change}, {"kind", trial.remedy.kind}};
  if (!trial.error.empty()) {
    fields.emplace_back("error", trial.error);
    return fields;
  }
  std::ranges::move(outcome_fields(trial.outcome), std::back_inserter(fields));
  fields.insert(fields.end(), {{"work", trial.remedy.work},
                               {"speedup", trial.speedup},
                               {"energy_ratio", trial.energy_ratio},
                               {"area_ratio", trial.area_ratio},
                               {"tie", trial.is_tie}});
  return fields;
}

std::string format_change(double ratio) {
  return std::abs(ratio - 1) < 0.0005 ? "0%" : fmt::format("{:+.1f}%", 100 * (ratio - 1));
}

void write_remedy_table(const Advice& advice, const Words& command, std::ostream& out) {
  std::vector<TextRow> rows{{"remedy", "speed-up", "time", "energy", "area", "flags"}};
  std::vector<std::string> notes;
  for (const TriedRemedy& trial : advice.trials) {
    const Remedy& remedy = trial.remedy;
    if (!trial.error.empty()) {
      notes.push_back(fmt::format("{} cannot run: {}", remedy.change, trial.error));
      continue;
    }
    rows.push_back({remedy.change,
                    fmt::format("{}{:.2f}x", trial.is_tie ? "tie, " : "", trial.speedup),
                    format_seconds(trial.outcome.time_s), format_change(trial.energy_ratio),
                    format_change(trial.area_ratio), shell_line(flags_of(remedy))});
    if (remedy.work > 1) {
      notes.push_back(
          fmt::format("{}: {} times the work, so speed-up and energy are for equal work",
                      remedy.change, remedy.work));
    }
    for (const std::string& warning : trial.warnings)
      notes.push_back(remedy.change + ": " + warning);
  }
  if (std::ranges::any_of(advice.trials, &TriedRemedy::is_tie))
    notes.emplace_back("a tie is within the sampling error; --fidelity exact settles it");
  write_columns(rows, "lrrrrl", out);
  out << "\nadd the flags to: " << printable(shell_line(command)) << '\n';
  for (const std::string& note : notes) out << printable(note) << '\n';
  if (advice.untried.empty()) return;
  out << fmt::format("{} more not simulated; --remedies {} tries all\n", advice.untried.size(),
                     advice.trials.size() + advice.untried.size());
}

void write_tables(const Advice& advice, const Words& command, std::ostream& out) {
  const RunResult& run = advice.run;
  out << fmt::format("{} on {}: {}, {}, {} mm²\n\n", printable(run.workload),
                     printable(run.machine), format_seconds(run.total.time_s),
                     format_measure(run.total.energy_j, "J"), format_plain(run.area_mm2));
  std::vector<TextRow> rows{{"bottleneck", "share", "most in"}};
  for (const std::size_t limit : ranked_limits(advice.diagnosis)) {
    const double share = advice.diagnosis.shares.values.at(limit);
    std::string name(limit_names.at(limit));
    std::ranges::replace(name, '_', ' ');
    if (share >= 0.0005)
      rows.push_back({name, format_percent(share), advice.diagnosis.worst_ops.at(limit)});
  }
  write_columns(rows, "lrl", out);
  out << '\n';
  write_remedy_table(advice, command, out);
}

void write_advice_json(const Advice& advice, const Words& command, std::ostream& out) {
  const RunResult& run = advice.run;
  Json document{{"machine", run.machine},
                {"workload", run.workload},
                {"fidelity", name_in(fidelity_names, run.fidelity)},
                {"command", command},
                {"total", to_json(total_fields(run))},
                {"bottlenecks", Json::array()},
                {"remedies", Json::array()},
                {"not_simulated", Json::array()},
                {"warnings", run.warnings}};
  for (const std::size_t limit : ranked_limits(advice.diagnosis))
    document["bottlenecks"].push_back(to_json(limit_fields(advice.diagnosis, limit)));
  for (const TriedRemedy& trial : advice.trials) {
    Json entry = to_json(trial_fields(trial));
    entry["flags"] = flags_of(trial.remedy);
    entry["warnings"] = trial.warnings;
    document["remedies"].push_back(entry);
  }
  for (const Remedy& remedy : advice.untried) {
    document["not_simulated"].push_back(
        {{"name", remedy.change}, {"kind", remedy.kind}, {"flags", flags_of(remedy)}});
  }
  write_document(document, out);
}

void write_advice_csv(const Advice& advice, const Words& command, std::ostream& out) {
  std::vector<Fields> rows;
  const auto add = [&](const std::string& row, Fields fields) {
    fields.insert(fields.begin(), {"row", row});
    rows.push_back(std::move(fields));
  };
  add("run", {{"name", advice.run.workload}});
  std::ranges::move(outcome_fields(Outcome::of(advice.run)), std::back_inserter(rows.back()));
  for (const std::size_t limit : ranked_limits(advice.diagnosis))
    add("bottleneck", limit_fields(advice.diagnosis, limit));
  for (const TriedRemedy& trial : advice.trials) {
    add("remedy", trial_fields(trial));
    // Flags alone would begin with a dash, which a spreadsheet takes for a formula.
    rows.back().emplace_back("command",
                             shell_line(command) + ' ' + shell_line(flags_of(trial.remedy)));
  }
  write_csv_rows(rows, out);
}

}  // namespace

void write_advice(const Advice& advice, const Words& command, Format format, std::ostream& out) {
  switch (format) {
    case Format::table: write_tables(advice, command, out); break;
    case Format::json: write_advice_json(advice, command, out); break;
    case Format::csv: write_advice_csv(advice, command, out); break;
  }
}

}  // namespace xsim
