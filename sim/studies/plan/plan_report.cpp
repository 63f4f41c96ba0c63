#include "sim/studies/plan/plan_report.hpp"

#include <fmt/format.h>

#include <ostream>

#include "sim/base/text.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

std::string statistic_of(const Plans& plans) {
  return plans.quantile ? fmt::format("p{:g}", 100 * *plans.quantile) : "mean";
}

/// Without their sections, and without the number of requests.
std::string settings_text(const Json& plan) {
  std::vector<std::string> words;
  for (const auto& [key, value] : plan["settings"].items()) {
    const bool has_section = key.starts_with("llm.") || key.starts_with("serving.");
    if (key != "serving.count")
      words.push_back(key.substr(has_section ? key.find('.') + 1 : 0) + '=' +
                      value.get<std::string>());
  }
  return fmt::to_string(fmt::join(words, " "));
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=.,:/@").find(letter) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word)
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + '\'';
}

void complete_arguments(Json& plan, const std::vector<std::string>& flags) {
  std::vector<std::string> arguments = plan["arguments"];
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  for (const auto& [key, value] : plan["settings"].items())
    arguments.insert(arguments.end(), {"--set", key + '=' + value.get<std::string>()});
  plan["arguments"] = arguments;
}

std::string command_of(const Json& plan) {
  std::string command = "xsim serve";
  for (const Json& argument : plan["arguments"]) command += ' ' + shell_word(argument);
  return command;
}

std::string miss_text(const Json& miss) {
  if (miss["failed"] == "memory") return "some requests never fit the memory";
  if (miss["failed"] == "rate") return "overloaded at this rate";
  return "misses the limit of " + miss["failed"].get<std::string>();
}

TextRow plan_row(const Json& plan) {
  const Json& cost = plan["serving"]["cost_per_million_tokens"];
  return {plan["machine"],
          format_count(plan["chips"]),
          cost.is_null() ? "-" : fmt::format("{:.3g}", cost.get<double>()),
          format_seconds(plan["ttft_s"]),
          format_seconds(plan["tpot_s"]),
          format_plain(plan["serving"]["output_tokens_per_s_per_chip"]),
          settings_text(plan) + (plan.contains("failed") ? ": " + miss_text(plan) : "")};
}

void write_plan_table(const Plans& plans, std::ostream& out) {
  const std::string statistic = statistic_of(plans);
  out << fmt::format("{}: {} of {} layouts meet the limits at the {}, by {}\n",
                     printable(plans.workload), plans.met.size(),
                     plans.met.size() + plans.missed.size(), statistic,
                     plans.order == PlanOrder::cost ? "cost" : "chips");
  std::vector<TextRow> rows{
      {"machine", "chips", "cost/Mtoken", "TTFT", "TPOT", "tokens/s/chip", ""}};
  for (const std::vector<Json>* some : {&plans.met, &plans.missed})
    std::ranges::transform(*some, std::back_inserter(rows), plan_row);
  if (rows.size() > 1) write_columns(rows, "lrrrrrl", out << '\n');
  if (plans.met.empty()) return;
  rows = {{"load", "requests/s", "tokens/s/chip", "TTFT", "TPOT", ""}};
  for (const Json& point : plans.met.front()["curve"]) {
    rows.push_back({format_percent(point["load"]), format_plain(point["requests_per_s"]),
                    format_plain(point["output_tokens_per_s_per_chip"]),
                    format_seconds(point["ttft_s"]), format_seconds(point["tpot_s"]),
                    point["meets_limits"] ? "" : "misses"});
  }
  write_columns(rows, "rrrrrl", out << "\nthe best plan at other loads\n");
  out << '\n' << printable(command_of(plans.met.front())) << '\n';
}

void write_plan_rows(const Plans& plans, std::ostream& out) {
  std::vector<Fields> rows;
  for (const std::vector<Json>* some : {&plans.met, &plans.missed}) {
    for (const Json& plan : *some) {
      Fields& row = rows.emplace_back(Fields{{"failed", plan.value("failed", "")}});
      for (const std::string path : {"machine", "chips", "cost_per_hour", "ttft_s", "tpot_s",
                                     "serving.output_tokens_per_s_per_chip",
                                     "serving.joules_per_token", "serving.cost_per_million_tokens"})
        row.emplace_back(path.substr(path.find('.') + 1), field_at(plan, path));
      row.emplace_back("command", command_of(plan));
    }
  }
  if (!rows.empty()) write_csv_rows(rows, out);
}

Json limit_json(const std::optional<double>& limit_s) { return limit_s ? Json(*limit_s) : Json(); }

}  // namespace

std::string plan_line(const Json& plan) {
  return fmt::format("{} x {} with {}: {}", plan["chips"].get<Count>(),
                     plan["machine"].get<std::string>(), settings_text(plan),
                     plan.contains("failed") ? miss_text(plan) : "meets the limits");
}

std::string failure_of(const Plans& plans) {
  if (plans.missed.empty()) return "no plan meets the limits: " + printable(plans.obstacle);
  const Json& nearest = plans.missed.front();
  std::string text = "no plan meets the limits; the nearest, " + printable(plan_line(nearest));
  for (const auto& [name, limit_s] :
       {std::pair("ttft", plans.limits.ttft_s), {"tpot", plans.limits.tpot_s}}) {
    if (nearest["failed"] == name)
      text += fmt::format(", {}, with {} at the {}", format_seconds(limit_s.value()),
                          format_seconds(nearest[std::string(name) + "_s"]), statistic_of(plans));
  }
  return text;
}

void write_plans(Plans plans, const std::vector<std::string>& flags, Format format,
                 std::ostream& out) {
  for (std::vector<Json>* some : {&plans.met, &plans.missed}) {
    for (Json& plan : *some) complete_arguments(plan, flags);
  }
  if (format == Format::table) return write_plan_table(plans, out);
  if (format == Format::csv) return write_plan_rows(plans, out);
  write_document({{"workload", plans.workload},
                  {"fidelity", name_in(fidelity_names, plans.fidelity)},
                  {"statistic", statistic_of(plans)},
                  {"max_ttft_s", limit_json(plans.limits.ttft_s)},
                  {"max_tpot_s", limit_json(plans.limits.tpot_s)},
                  {"ranked_by", plans.order == PlanOrder::cost ? "cost" : "chips"},
                  {"plans", plans.met},
                  {"misses", plans.missed}},
                 out);
}

}  // namespace xsim
