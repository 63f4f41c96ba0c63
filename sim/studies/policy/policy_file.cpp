#include "sim/studies/policy/policy_file.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ostream>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"

namespace xsim {
namespace {

const std::string& choice_of(const Rule& rule, bool is_variant) {
  return (is_variant ? rule.contest.variant : rule.contest.baseline).name;
}

/// The op with the dtypes that the flags gave it; null unless rows can be matched to the rule.
Json op_json(const Variant& variant, const Rule& rule) {
  const Node* ops = variant.document.find("ops");
  if (ops == nullptr || ops->children.size() != 1 || rule.axis.scope != KeyScope::op)
    return nullptr;
  Json keys = Json::object();
  for (const Node& key : ops->children.front().children) {
    if (key.kind == Node::Kind::scalar && key.key != "expect") keys[key.key] = key.text;
  }
  const Precision precision =
      variant
          .workload_at(rule.axis,
                       round_up(std::max<Count>(1, rule.axis.from), variant.grain(rule.axis)))
          .phases.front()
          .stages.front()
          .ops.front()
          .precision;
  keys.update({{"dtype", info(precision.activations).name},
               {"weight_dtype", info(precision.weights).name},
               {"kv_dtype", info(precision.kv).name}});
  return keys;
}

Json rule_json(const Rule& rule) {
  const Contest& contest = rule.contest;
  Json entry{{"name", rule.name},
             {"question", contest.question},
             {"op", contest.op},
             {"axis", rule.axis.name}};
  for (const auto& [from, is_variant] : rule.thresholds())
    entry["thresholds"].push_back({{"from", from}, {"choose", choice_of(rule, is_variant)}});
  entry["baseline"] = {{"name", contest.baseline.name},
                       {"machine", rule.machine},
                       {"op", op_json(contest.baseline, rule)}};
  entry["variant"] = {{"name", contest.variant.name},
                      {"machine", rule.variant_machine},
                      {"op", op_json(contest.variant, rule)}};
  entry["simulated"] = rule.simulated;
  entry["measured"] = rule.measured;
  return entry;
}

const Node& member(const Node& map, const char* key) {
  const Node* found = map.kind == Node::Kind::map ? map.find(key) : nullptr;
  if (found == nullptr)
    throw InputError(map.where,
                     fmt::format("missing key {}; is this a policy that xsim wrote?", quote(key)));
  return *found;
}

Variant read_variant(const Node& side) {
  Variant variant{{.document = Node::map("", side.where)}, member(side, "name").text};
  const Node& op = member(side, "op");
  if (op.kind == Node::Kind::map)
    variant.document.overlay({Node::Kind::list, "ops", "", {op}, op.where});
  return variant;
}

double read_margin(const std::string& text) {
  const double margin = parse_number(text);
  // No double has a larger logarithm, and sums of such margins stay finite.
  if (std::abs(margin) > 1000) throw ValueError("a margin lies between -1000 and 1000");
  return margin;
}

template <class Take>
void read_pairs(const Node& list, Take take) {
  for (const Node& pair : list.children) {
    located(pair.where, list.key, [&] {
      if (pair.children.size() != 2) throw ValueError("an entry is a size and its margins");
      const Count size = parse_count(pair.children[0].value());
      if (size < 0 || size > Count{1} << 40) throw ValueError("a size lies between 0 and 2^40");
      for (const std::string& text : pair.children[1].values()) take(size, read_margin(text));
    });
  }
}

Rule read_rule(const Node& entry) {
  const Node& baseline = member(entry, "baseline");
  const Node& variant = member(entry, "variant");
  Rule rule{member(entry, "name").text,
            {{member(entry, "axis").text, entry.where}},
            {member(entry, "question").text, member(entry, "op").text, read_variant(baseline),
             read_variant(variant)},
            member(baseline, "machine").text,
            member(variant, "machine").text,
            {}};
  if (rule.name.empty() || !std::ranges::all_of(rule.name, [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_';
      }))
    throw InputError(entry.where,
                     "name: only letters, digits and underscores, since it names a function");
  read_pairs(member(entry, "simulated"),
             [&](Count size, double margin) { rule.simulated[size] = margin; });
  read_pairs(member(entry, "measured"),
             [&](Count size, double margin) { rule.measured[size].push_back(margin); });
  if (rule.simulated.empty()) throw InputError(entry.where, "simulated: is empty");
  rule.axis.from = rule.simulated.begin()->first;
  return rule;
}

std::string literal(const std::string& text) {
  std::string escaped = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    escaped += code < 128 && (std::isalnum(code) != 0 || letter == ' ' || letter == '_' ||
                              letter == '-' || letter == '.')
                   ? std::string(1, letter)
                   : fmt::format("\\{:03o}", code);
  }
  return escaped + '"';
}

}  // namespace

void write_policy(const Policy& policy, Format format, std::ostream& out) {
  if (format == Format::json) {
    Json document{{"version", 1}, {"rules", Json::array()}};
    for (const Rule& rule : policy) document["rules"].push_back(rule_json(rule));
    return write_document(document, out);
  }
  std::vector<Fields> fields;
  std::vector<TextRow> rows{{"rule", "axis", "from", "choose"}};
  for (const Rule& rule : policy) {
    for (const auto& [from, is_variant] : rule.thresholds()) {
      fields.push_back({{"rule", rule.name},
                        {"axis", rule.axis.name},
                        {"from", from},
                        {"choose", choice_of(rule, is_variant)}});
      rows.push_back({rule.name, printable(rule.axis.name), std::to_string(from),
                      printable(choice_of(rule, is_variant))});
    }
  }
  if (format == Format::csv) return write_csv_rows(fields, out);
  write_columns(rows, "llrl", out);
}

void write_policy_header(const Policy& policy, std::ostream& out) {
  out << "// Written by xsim: what to choose at each size.\n#pragma once\n\nnamespace xsim_policy "
         "{\n";
  for (const Rule& rule : policy) {
    const std::vector<std::pair<Count, bool>> thresholds = rule.thresholds();
    std::string test;
    for (std::size_t i = 1; i < thresholds.size(); ++i)
      test += fmt::format("size < {} ? {} : ", thresholds[i].first, thresholds[i - 1].second);
    out << fmt::format(
        "\n// The size is {0}.\nconstexpr bool use_{1}(long long{2}) {{ return {3}{4}; }}\n"
        "constexpr const char* choose_{1}(long long size) {{\n  return use_{1}(size) ? {5} : "
        "{6};\n}}\n",
        literal(rule.axis.name), rule.name, test.empty() ? "" : " size", test,
        thresholds.back().second, literal(choice_of(rule, true)), literal(choice_of(rule, false)));
  }
  out << "\n}  // namespace xsim_policy\n";
}

Policy read_policy(const std::string& path) {
  Node document = read_yaml_file(path);
  document.expect_map("a policy");
  take_format_version(document);
  Policy policy;
  for (const Node& entry : member(document, "rules").children) policy.push_back(read_rule(entry));
  if (policy.empty()) throw InputError(document.where, "rules: is empty");
  return policy;
}

}  // namespace xsim
