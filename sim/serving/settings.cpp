#include "sim/serving/settings.hpp"

#include <fmt/format.h>

#include "sim/machine/engine.hpp"
#include "sim/ops/common/op_kinds.hpp"

namespace xsim::serving {
namespace {

constexpr Count max_replicas = 4096;
constexpr std::array load_keys{"rate", "concurrency", "requests"};

Accepts<double> accepts_limit() {
  return {"a time such as 40 ms",
          [](const Node& node) {
            const double seconds = parse_seconds(node.value());
            if (seconds <= 0) throw ValueError("must be above zero");
            return seconds;
          },
          {},
          {Domain::Kind::quantity}};
}

Schema<LoadSettings> load_schema() {
  using Load = LoadSettings;
  return Schema<Load>()
      .derived("rate", &Load::rate, accepts::number(0.001, 1e6), "none",
               "Poisson arrivals a second. Give this, `concurrency` or `requests`.")
      .derived("concurrency", &Load::concurrency, accepts::count(1, max_requests), "none",
               "Clients, each of which sends a request as soon as its last is answered.")
      .derived("requests", &Load::requests, accepts::node("a path"), "none",
               "A trace: an Azure CSV, a Mooncake JSONL, or a CSV with `arrival_ms`, "
               "`input_tokens`, `output_tokens` and perhaps `shared_prefix_tokens`.")
      .derived("count", &Load::count, accepts::count(1, max_requests),
               "1000, ten for each client, or the whole trace", "Requests to serve.")
      .optional("length_ratio", &Load::length_ratio, accepts::number(0, 1), "1",
                "Lengths are uniform from this share of `prompt_tokens` and `output_tokens` up.")
      .optional("shared_prefix_tokens", &Load::shared_prefix_tokens,
                accepts::count(0, max_request_tokens), "0",
                "All prompts start with the same so many tokens.")
      .optional("speedup", &Load::speedup, accepts::number(0.001, 1e6), "1",
                "A trace's requests arrive so many times as fast.");
}

Schema<Policy> policy_schema() {
  return Schema<Policy>()
      .optional("max_sequences", &Policy::max_sequences, accepts::count(1, 1'000'000), "256",
                "The most requests that a rank runs at once.")
      .optional("max_step_tokens", &Policy::max_step_tokens, accepts::count(1, 1'000'000), "2048",
                "The budget of tokens for a rank's step.")
      .optional("chunked_prefill", &Policy::chunked_prefill, accepts::flag(), "true",
                "Prompts are cut to fit the budget. If not, a step's first prompt may overrun it.")
      .optional("mixed_steps", &Policy::mixed_steps, accepts::flag(), "true",
                "Prompts join the sequences that decode. If not, they run first, in steps of their "
                "own.")
      .optional("output_reserve", &Policy::output_reserve, accepts::number(0, 1), "0",
                "A request is admitted if there are blocks for its prompt and this share of its "
                "output. With 1, none is preempted.")
      .optional("prefix_cache", &Policy::prefix_cache, accepts::flag(), "true",
                "Blocks are shared by prompts that start alike, and kept until they are needed.")
      .optional("async_scheduling", &Policy::async_scheduling, accepts::flag(), "false",
                "The host plans and prepares a step while the chip runs the one before.")
      .optional("draft_tokens", &Policy::draft_tokens, accepts::count(0, 64), "0",
                "Speculative decoding: the tokens that are drafted and checked in each step.")
      .derived("acceptance_length", &Policy::acceptance_length, accepts::number(1, 65),
               "needed with draft_tokens", "The mean tokens that such a step yields.");
}

Schema<MemorySettings> memory_schema() {
  using Memory = MemorySettings;
  return Schema<Memory>()
      .optional("memory_fraction", &Memory::fraction, accepts::number(0.01, 1), "0.9",
                "The share of a chip's memory that the engine takes.")
      .optional("memory_basis", &Memory::basis, accepts::choice<Memory::Basis>({"total", "free"}),
                "total",
                "total: that share also holds the weights and activations. free: it is the KV "
                "cache's share of what they leave.")
      .derived("kv_tokens", &Memory::kv_tokens, accepts::count(1, Count{1} << 40),
               "by memory_fraction", "The size of a rank's KV cache.")
      .optional("block_tokens", &Memory::block_tokens, accepts::count(1, Traffic::tokens_per_id),
                "16", "The tokens in a block of the KV cache; a power of two.");
}

const Schema<PrefillSettings>& prefill_schema() {
  using Prefill = PrefillSettings;
  static const auto schema = [] {
    Schema<Prefill> keys;
    keys.optional("replicas", &Prefill::replicas, accepts::count(1, max_replicas), "1",
                  "Workers that only compute prompts.");
    for (const auto& [name, field] : {std::pair("tensor_parallel", &Prefill::tensor_parallel),
                                      {"pipeline_parallel", &Prefill::pipeline_parallel},
                                      {"data_parallel", &Prefill::data_parallel},
                                      {"expert_parallel", &Prefill::expert_parallel}})
      keys.derived(name, field, accepts::count(1, max_chips), "the `llm`'s", "Of each of them.");
    return keys;
  }();
  return schema;
}

const Schema<Settings>& settings_schema() {
  const Accepts<PrefillSettings> prefill{"a map", [](const Node& map) {
                                           PrefillSettings settings =
                                               prefill_schema().parse(map, "serving.prefill");
                                           settings.where = map.where;
                                           return settings;
                                         }};
  static const auto schema =
      Schema<Settings>()
          .derived("engine", &Settings::engine, accepts::text(), "stack.engine, or else vllm",
                   "vllm, sglang, trtllm, an engine's file, or none. It sets the host's costs, and "
                   "replaces the defaults here.")
          .include(&Settings::load, load_schema())
          .optional("seed", &Settings::seed, accepts::count(0, Count{1} << 32), "0",
                    "Of arrivals, lengths and accepted drafts.")
          .include(&Settings::policy, policy_schema())
          .derived("draft_model", &Settings::draft_model, accepts::node("a name, a path or a map"),
                   "extra heads", "The model that drafts, on the same chips.")
          .optional("draft_layers", &Settings::draft_layers, accepts::count(1, 64), "1",
                    "Extra heads, as in EAGLE or MTP, have so many layers like the model's own.")
          .include(&Settings::memory, memory_schema())
          .include(
              &Settings::graphs,
              Schema<GraphSizes>()
                  .optional("max_graph_tokens", &GraphSizes::max_tokens,
                            accepts::count(0, 1'000'000), "0",
                            "Steps of up to so many tokens are padded to a captured graph.")
                  .optional("graph_multiple", &GraphSizes::multiple, accepts::count(1, 4096), "8",
                            "Graphs have the multiples of this, and the powers of two below."))
          .derived("collectives", &Settings::collectives, accepts_collective_library(),
                   "stack.collectives",
                   "The engine's all-reduce. It replaces a stack's `vllm` or `trtllm`.")
          .optional("replicas", &Settings::replicas, accepts::count(1, max_replicas), "1",
                    "Workers behind the router, each with the `llm`'s layout.")
          .optional("router", &Settings::router,
                    accepts::choice<Router>({"least_loaded", "round_robin"}), "least_loaded",
                    "Which rank gets a request: that with the fewest, or each in turn.")
          .derived("prefill", &Settings::prefill, prefill, "none",
                   "Separate prefill workers. The replicas then only decode.")
          .include(&Settings::limits,
                   Schema<Limits>()
                       .derived("max_ttft", &Limits::ttft_s, accepts_limit(), "none",
                                "The limit of a request's time to its first token.")
                       .derived("max_tpot", &Limits::tpot_s, accepts_limit(), "none",
                                "The limit of its mean time for each later token."));
  return schema;
}

/// A load on the command line replaces the file's.
void keep_one_load(Node& keys) {
  const auto is_flag = [&](const char* key) {
    return keys.find(key) != nullptr && keys.find(key)->where.line == 0;
  };
  const bool has_flag = std::ranges::any_of(load_keys, is_flag);
  const char* found = nullptr;
  for (const char* key : load_keys) {
    if (has_flag && !is_flag(key)) keys.take(key);
    if (keys.find(key) == nullptr) continue;
    if (found != nullptr)
      reject(keys, key, fmt::format("{} is given too; a load is one or the other", found));
    found = key;
  }
  if (found == nullptr)
    throw InputError(keys.where,
                     "there is no load; give --rate, --concurrency or --requests, or "
                     "the same key in `serving`");
}

void check_rules(const Settings& settings, const Node& keys) {
  const Policy& policy = settings.policy;
  if (!is_power_of_two(settings.memory.block_tokens))
    reject(keys, "block_tokens", "must be a power of two");
  if (policy.draft_tokens == 0) return;
  if (keys.find("acceptance_length") == nullptr)
    reject(keys, "draft_tokens", "needs acceptance_length, the mean tokens that a step yields");
  if (policy.acceptance_length > real(policy.draft_tokens + 1))
    reject(keys, "acceptance_length", "must be at most draft_tokens + 1");
  if (policy.max_step_tokens <= policy.draft_tokens)
    reject(keys, "max_step_tokens", "must be more than draft_tokens");
}

std::vector<std::string> unused_serving_keys(const Settings& settings) {
  std::vector<std::string> warnings;
  const auto unused_if = [&](bool applies, std::initializer_list<const char*> names,
                             const char* reason) {
    for (const char* name : names) {
      if (const Node* key = settings.keys.find(name); applies && key != nullptr)
        warnings.push_back(
            fmt::format("{}: serving.{} has no effect, since {}", key->where.text(), name, reason));
    }
  };
  const LoadSettings& load = settings.load;
  const bool drafts = settings.policy.draft_tokens > 0;
  unused_if(load.requests.has_value(), {"length_ratio", "shared_prefix_tokens"},
            "the trace has the lengths");
  unused_if(!load.requests, {"speedup"}, "there is no trace");
  unused_if(!load.requests && !settings.policy.prefix_cache, {"shared_prefix_tokens"},
            "prefix_cache is off");
  unused_if(load.rate == 0 && (load.requests || load.length_ratio == 1) && !drafts, {"seed"},
            "nothing is drawn");
  unused_if(!drafts, {"acceptance_length", "draft_model", "draft_layers"}, "draft_tokens is 0");
  unused_if(drafts && settings.draft_model, {"draft_layers"}, "there is a draft_model");
  unused_if(settings.memory.kv_tokens > 0, {"memory_fraction", "memory_basis"},
            "kv_tokens sizes the cache");
  unused_if(settings.graphs.max_tokens == 0, {"graph_multiple"}, "max_graph_tokens is 0");
  return warnings;
}

}  // namespace

Settings read_settings(Node keys, const std::string& engine) {
  keys.expect_map("serving");
  check_keys(keys, "serving", {&serving_parameters()});
  keep_one_load(keys);
  Node all = Node::map("serving", keys.where);
  if (!engine.empty()) all.children = read_engine(engine).serving.children;
  for (const Node& key : keys.children) all.overlay(key);
  Settings settings = settings_schema().parse(all, "serving");
  check_rules(settings, all);
  settings.keys = std::move(keys);
  settings.warnings = unused_serving_keys(settings);
  return settings;
}

bool has_load(const Node& keys) {
  return std::ranges::any_of(load_keys, [&](const char* key) { return keys.find(key) != nullptr; });
}

const std::vector<Parameter>& serving_parameters() { return settings_schema().parameters(); }
const std::vector<Parameter>& prefill_parameters() { return prefill_schema().parameters(); }

}  // namespace xsim::serving
