#include "sim/studies/crossover/variant_words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/frontend/op_changes.hpp"
#include "sim/machine/arithmetic_path.hpp"

namespace xsim {
namespace {

const std::vector<std::string>& precision_names() {
  static const std::vector<std::string> names{"fp32",       "tf32",       "fp16",  "bf16",  "fp8",
                                              "int8",       "w8a16",      "w4a16", "q8_0",  "q4_k",
                                              "mxfp4",      "int4",       "w8a8",  "nvfp4", "w4a4",
                                              "w4a4:mxfp4", "w4a4:nvfp4", "w4a8",  "q4_0",  "q6_k"};
  return names;
}

struct ShortKey {
  std::string_view name;
  std::string_view key;
};
constexpr std::array<ShortKey, 5> short_keys{{{"linear", "llm.linear_dtype"},
                                              {"tp", "llm.tensor_parallel"},
                                              {"pp", "llm.pipeline_parallel"},
                                              {"dp", "llm.data_parallel"},
                                              {"ep", "llm.expert_parallel"}}};

/// Returns the part as the variant's name shows it.
std::string read_part(const std::string& part, VariantWords& words) {
  const auto set = [&](std::string_view key, const std::string& value) {
    words.keys.push_back(VariedKey{std::string(key), words.where}.set_to(value));
  };
  std::string word = lower(part);
  if (std::ranges::count(precision_names(), word) > 0) {
    if (!words.dtype.empty())
      throw ValueError("it names two dtypes; add weights:DTYPE or kv:DTYPE");
    return words.dtype = word;
  }
  const std::size_t mark = part.find_first_of(":=");
  if (mark == std::string::npos)
    throw ValueError(fmt::format("unknown dtype {}; choose from {}", quote(part),
                                 fmt::join(precision_names(), ", ")));
  if (part[mark] == '=') {
    words.keys.push_back(parse_override(part, words.where.source));
    return part;
  }
  const std::string head = word.substr(0, mark);
  const std::string value = word.substr(mark + 1);
  if (value.empty()) throw ValueError(quote(part) + " needs a value");
  if (head == "on" && !words.machine.empty()) throw ValueError("it names two machines");
  if (head == "on") return "on:" + (words.machine = part.substr(mark + 1));
  if (const auto* known = std::ranges::find(short_keys, head, &ShortKey::name);
      known != short_keys.end()) {
    set(known->key, value);
  } else if (head == "weights" || head == "kv") {
    (head == "kv" ? words.kv : words.weights) = parse_dtype(value);
  } else if (head == "spec") {
    const std::size_t at = value.find('@');
    set("serving.draft_tokens", value == "off" ? "0" : value.substr(0, at));
    if (at != std::string::npos) set("serving.acceptance_length", value.substr(at + 1));
  } else {
    std::vector<std::string> heads = names_in(short_keys);
    heads.insert(heads.end(), {"weights", "kv", "on", "spec"});
    throw ValueError(unknown_name("part", head, heads));
  }
  return word;
}

bool holds_only_weights(const std::string& dtype) {
  const auto stored = std::ranges::find(dtypes, dtype, &DtypeInfo::name);
  return stored != dtypes.end() && stored->block_values > 1;
}

void set_dtype(const std::string& dtype, PrecisionChoice& choice) {
  if (holds_only_weights(dtype)) {
    if (choice.base) choice.base->block_input.reset();
    choice.weights = parse_dtype(dtype);
  } else {
    choice.base = parse_precision(split(dtype, ":").back());
    choice.weights = choice.base->weights;
  }
}

}  // namespace

VariantWords parse_variant(const std::string& text, const std::string& flag) {
  if (text.size() > 1024) throw InputError({flag}, "a variant has at most 1,024 characters");
  VariantWords words{.where = {flag + ' ' + printable(text)}};
  located(words.where, "", [&] {
    for (const std::string& part : split(text, "+"))
      words.name += (words.name.empty() ? "" : "+") + read_part(std::string(trim(part)), words);
    if (words.name.empty()) throw ValueError("this names no variant");
  });
  return words;
}

std::vector<std::string> usual_precisions(const Machine& machine) {
  std::vector<std::string> names;
  for (const DtypeInfo& format : dtypes) {
    const Dtype dtype = parse_dtype(format.name);
    if (!is_blocked(dtype) && path_for(machine, dtype).dtype == dtype)
      names.emplace_back(format.name);
  }
  names.insert(names.end(), {"w8a16", "w4a16", "q8_0", "q4_k", "mxfp4"});
  for (const Dtype dtype : {Dtype::int4, Dtype::mxfp4, Dtype::nvfp4}) {
    if (path_for(machine, dtype).dtype == dtype)
      names.push_back(dtype == Dtype::int4 ? "w4a4" : "w4a4:" + std::string(info(dtype).name));
  }
  return names;
}

Variant variant_of(Variant usual, const VariantWords& baseline, const VariantWords& own) {
  PrecisionChoice& choice = usual.changes.precision;
  for (const VariantWords* words : {&baseline, &own}) {
    if (!words->name.empty()) usual.name = words->name;
    if (!words->machine.empty()) usual.config = words->machine;
    if (!words->dtype.empty()) set_dtype(words->dtype, choice);
    if (words->weights) choice.weights = words->weights;
    if (words->kv) choice.kv = words->kv;
    for (const Override& change : words->keys) usual.set(change);
  }
  if (choice.kv || (baseline.dtype.empty() && own.dtype.empty())) return usual;
  const Node* ops = usual.document.find("ops");
  const bool only_attends =
      ops != nullptr &&
      std::ranges::all_of(ops->children, [](const Node& op) { return kind_of(op) == "attention"; });
  if (only_attends) {
    choice.kv = choice.weights;
  } else if (choice.base) {
    choice.kv = choice.base->kv;
  }
  return usual;
}

}  // namespace xsim
