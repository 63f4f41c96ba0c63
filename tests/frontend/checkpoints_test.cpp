#include "tests/support/gguf.hpp"
#include "tests/support/models.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

/// Three layers with experts, the first of them dense.
std::string checkpoint_config(const std::string& quantization) {
  return R"({"model_type": "qwen3_moe", "num_hidden_layers": 3, "hidden_size": 256, "vocab_size": 512,
      "num_attention_heads": 4, "num_experts": 8, "num_experts_per_tok": 2, "mlp_only_layers": [0],
      "quantization_config": )" +
         quantization + '}';
}

RunResult checkpoint_bound(const std::string& quantization, Sets sets = {}) {
  sets.insert(sets.end(), {"llm.prompt_tokens=4", "llm.output_tokens=1"});
  return config_bound(checkpoint_config(quantization), sets);
}

TEST_CASE("every quantised checkpoint has the bytes of its own formats") {
  if (!has_reference_data()) return;
  const auto rows = reference_rows("models/recent/quantised.csv");
  REQUIRE(rows.size() == 8);
  for (const std::vector<std::string>& cells : rows) {
    INFO(cells[0]);
    const Workload model = workload(shared_path("models/recent/" + cells[0]),
                                    {"llm.prompt_tokens=2", "llm.output_tokens=1"});
    CHECK(real(model.llm->weight_bytes) == Approx(std::stod(cells[2])).epsilon(0.01));
  }
  const LlmSizes gguf = workload(shared_path("models/recent/small.gguf")).llm.value();
  std::map<std::string, Count> bytes;
  for (const WeightPart& part : gguf.weights) bytes[part.dtype] += part.bytes;
  CHECK(gguf.parameters == 28'320'256);
  CHECK(bytes["q4_k"] == 12'828'672);
  CHECK(bytes["q6_k"] == 4'515'840);
}

TEST_CASE("each scheme gives each module its format") {
  struct Case {
    std::string scheme, part, formats;
  };
  const Case each = GENERATE(values<Case>({
      {R"({"quant_method": "fp8"})", "query", "3 fp8/fp8"},
      {R"({"quant_method": "fp8"})", "head", "1 bf16/bf16"},
      {R"({"quant_method": "fp8", "weight_block_size": [128, 128], "modules_to_not_convert": ["gate"]})",
       "gate", "1 fp8_block/fp8_block"},
      {R"({"quant_method": "fp8", "ignored_layers": ["model.layers.1.self_attn.v_proj"]})", "value",
       "2 fp8/fp8, 1 bf16/bf16"},
      {R"({"quant_method": "fp8", "ignore": ["vision_model.model.layers.1.self_attn"]})", "value",
       "3 fp8/fp8"},
      {R"({"quant_method": "awq", "bits": 4, "group_size": 64})", "expert_up", "2 int4_g64/bf16"},
      {R"({"quant_method": "awq"})", "router", "2 bf16/bf16"},
      {R"({"quant_method": "gptq", "bits": 8, "lm_head": true})", "head", "1 int8/bf16"},
      {R"({"quant_method": "gptq", "dynamic": {"-:.*[.]0[.].*": {}, "+:.*[.]2[.]self": {"bits": 8}}})",
       "key", "1 bf16/bf16, 1 int4/bf16, 1 int8/bf16"},
      {R"({"quant_method": "gptq", "modules_in_block_to_quantize": [["self_attn.q_proj"]]})", "key",
       "3 bf16/bf16"},
      {R"({"quant_method": "gptq", "bits": 8.0})", "key", "3 int8/bf16"},
      {R"({"quant_method": "fp8", "ignore": ["re:.*[.][12]{1,2}[.]"]})", "key",
       "1 fp8/fp8, 2 bf16/bf16"},
      {R"({"quant_method": "mxfp4"})", "expert_down", "2 mxfp4/bf16"},
      {R"({"quant_method": "mxfp4"})", "down", "1 bf16/bf16"},
      {R"({"quant_algo": "NVFP4", "ignore": ["model.layers.2.self_attn*"]})", "query",
       "2 nvfp4/nvfp4, 1 bf16/bf16"},
      {R"({"quant_algo": "W4A8_AWQ"})", "up", "1 int4/fp8"},
      {R"({"quant_method": "compressed-tensors", "config_groups": {
          "a": {"targets": ["Linear"], "weights": {"num_bits": 8, "type": "int"}, "input_activations": {"num_bits": 8, "type": "int"}},
          "b": {"targets": ["re:.*1.mlp.experts"], "weights": {"num_bits": 4, "type": "float", "group_size": 16}}}})",
       "expert_gate", "1 nvfp4/bf16, 1 int8/int8"},
  }));
  INFO(each.scheme << ' ' << each.part);
  CHECK(formats_of(checkpoint_bound(each.scheme), each.part) == each.formats);
}

TEST_CASE("a stated dtype replaces the checkpoint's for the same operand") {
  const std::string scheme =
      R"({"quant_algo": "FP8", "kv_cache_scheme": {"num_bits": 8, "type": "float"}})";
  const auto [set, formats, kv_bytes] = GENERATE(
      table<std::string, std::string, Count>({{"llm.batch=1", "3 fp8/fp8", 1},
                                              {"kv_dtype=bf16", "3 fp8/fp8", 2},
                                              {"dtype=fp16", "3 fp8/fp16", 1},
                                              {"weight_dtype=bf16", "3 bf16/bf16", 1},
                                              {"dtype=w4a16", "3 int4/fp16", 1},
                                              {"llm.linear_dtype=nvfp4", "3 nvfp4/nvfp4", 1}}));
  INFO(set);
  const RunResult result = checkpoint_bound(scheme, {set});
  CHECK(formats_of(result, "query") == formats);
  CHECK(result.llm->kv_bytes_per_token == 3 * 2 * 256 * kv_bytes);
  CHECK(has_op(result, "prefill.qkv_quantise") ==
        (formats == "3 fp8/fp8" || formats == "3 nvfp4/nvfp4"));
}

TEST_CASE("a scheme that xsim does not know is refused by name, unless the weights' dtype is set") {
  const auto [scheme, cause] = GENERATE(table<std::string, std::string>(
      {{R"({"quant_method": "bitsandbytes"})", "\"bitsandbytes\""},
       {R"({"quant_algo": "FP6"})", "\"FP6\""},
       {R"({"quant_method": "gptq", "bits": 3})", "3-bit"},
       {R"({"quant_method": "fp8", "ignore": ["re:(.*){9000}x"]})", "repeats too much"},
       {R"({"quant_method": "fp8", "ignore": ["re:((a{9}){9}){9}"]})", "repeats too much"},
       {R"({"bits": 4})", "without a quant_method"},
       {R"({"quant_method": "fp8", "ignore": ["re:(("]})", "no regular expression"}}));
  CHECK_THAT(error_of([&] { checkpoint_bound(scheme); }),
             Contains("config.json:3") && Contains(cause));
  CHECK(formats_of(checkpoint_bound(scheme, {"weight_dtype=int8"}), "key") == "3 int8/bf16");
}

TEST_CASE("a pattern that would backtrack for ever is matched at once") {
  CHECK(formats_of(checkpoint_bound(R"({"quant_method": "fp8", "ignore": ["re:(.*)*(.*)*!"]})"),
                   "key") == "3 fp8/fp8");
}

TEST_CASE("a model's folder, also in the Hugging Face cache, has its hf_quant_config.json") {
  const Scratch cache;
  const std::string snapshot = "models--org--tiny/snapshots/abc/";
  for (const std::string& folder : {snapshot, std::string("models--org--tiny/refs")})
    std::filesystem::create_directories(cache.path(folder));
  cache.write("models--org--tiny/refs/main", "abc\n");
  cache.write(snapshot + "config.json", checkpoint_config("null"));
  cache.write(
      snapshot + "hf_quant_config.json",
      R"({"quantization": {"quant_algo": "MIXED_PRECISION", "quantized_layers": {)" +
          repeated(20'000,
                   R"("model.layers.2.mlp.experts.{0}.up_proj": {{"quant_algo": "NVFP4"}},)") +
          R"("model.layers.1.mlp.experts": {"quant_algo": "FP8"}}}})");
  const RunResult result = model_bound(cache.path(snapshot), {"llm.prompt_tokens=4"});
  CHECK(result.workload == "abc");
  CHECK(formats_of(result, "expert_up") == "1 fp8/fp8, 1 nvfp4/nvfp4");
  CHECK(formats_of(result, "expert_gate") == "1 fp8/fp8, 1 bf16/bf16");

  cache.write(snapshot + "hf_quant_config.json", R"({"quantization": {"quant_algo": "INT4_AWQ"}})");
  const auto by_name = [&](const std::string& name) {
    return run_xsim_in_shell(R"(HF_HUB_CACHE="$0" "$@")", cache.path(""),
                             {"npu", name, "--fidelity", "roofline"});
  };
  CHECK_THAT(by_name("org/tiny").out, Contains("in int4 by bf16: query, key"));
  CHECK_THAT(by_name("org/huge").err, Contains("xsim downloads nothing"));
  CHECK_THAT(error_of([&] { workload(cache.path("")); }), Contains("without a config.json"));
}

TEST_CASE("a GGUF header gives each tensor its own format, also in a split file") {
  constexpr std::uint64_t q4_k = 12;
  constexpr std::uint64_t q6_k = 14;
  const Scratch folder;
  folder.write("m-00002-of-00002.gguf", GgufWriter().layer(1, q6_k).header());
  const std::string path =
      folder.write("m-00001-of-00002.gguf",
                   GgufWriter::tiny_llama().number("split.count", 2).layer(0, q4_k).header());
  const RunResult result = model_bound(path, {"llm.prompt_tokens=1", "llm.output_tokens=1"});
  CHECK(result.warnings.empty());
  CHECK(result.llm->parameters == 256 * (100 + 1 + 2 * (2 + 4 * 256 + 3 * 512)));
  CHECK(formats_of(result, "embedding") == "1 q8_0/fp16");
  CHECK(formats_of(result, "value") == "1 q4_k/fp16, 1 q6_k/fp16");
  CHECK(op_named(result, "prefill.layer1.qkv_value").figures.bytes == 256 * 210 + 2 * 256 * 2);
  CHECK(model_bound(folder.path("")).llm->parameters == result.llm->parameters);
  CHECK_THAT(
      lines_of(model_bound(folder.write("half.gguf", GgufWriter::tiny_llama().header())).warnings),
      Contains("the file's tensors have 25856 values"));
}

TEST_CASE("a damaged or huge GGUF header is refused") {
  const Scratch folder;
  const auto error = [&](const std::string& bytes) {
    return error_of([&] { workload(folder.write("bad.gguf", bytes)); });
  };
  const auto bytes = GgufWriter::bytes;
  const std::string whole = GgufWriter::tiny_llama().header();
  for (std::size_t size = 0; size < whole.size(); size += 7)
    CHECK_THAT(error(whole.substr(0, size)), Contains("bad.gguf") && Contains("ends inside"));
  CHECK_THAT(error("PK\3\4 and more"), Contains("is no GGUF file"));
  CHECK_THAT(error("GGUF" + bytes(1, 4)), Contains("not 1"));
  CHECK_THAT(error("GGUF" + bytes(3, 4) + bytes(~0ULL, 8)), Contains("tensors are over the limit"));
  CHECK_THAT(error(GgufWriter().raw("a", bytes(8, 4) + bytes(1ULL << 40, 8)).header()),
             Contains("over the limit"));
  CHECK_THAT(error(GgufWriter().raw("a", bytes(9, 4) + bytes(10, 4) + bytes(1 << 25, 8)).header()),
             Contains("64 MiB"));
  CHECK_THAT(error(GgufWriter::tiny_llama().layer(0, 15).header()),
             Contains("attn_v.weight\" has ggml's type 15"));
  CHECK_THAT(error(GgufWriter::tiny_llama().text("llama.attention.head_count_kv", "x").header()),
             Contains("head_count_kv"));
  CHECK_THAT(error(GgufWriter::tiny_llama()
                       .text("general.architecture", "rwkv")
                       .number("rwkv.block_count", 1)
                       .header()),
             Contains("\"rwkv\" is not supported"));
}

TEST_CASE(
    "a GGUF header whose tensors do not fit its blocks, their types or its parts is refused") {
  const Scratch folder;
  const auto error = [&](const GgufWriter& file, const std::string& name = "bad.gguf") {
    return error_of([&] { workload(folder.write(name, file.header())); });
  };
  const auto llama = GgufWriter::tiny_llama;
  CHECK_THAT(error(llama().layer(2, 0)),
             Contains("blk.2.attn_norm") && Contains("none of the 2 blocks"));
  CHECK_THAT(error(llama().tensor("blk.x.attn_q.weight", {256}, 0)), Contains("blk.x.attn_q"));
  CHECK_THAT(error(llama().layer(0, 0).layer(0, 0)), Contains("two tensors named"));
  CHECK_THAT(error(llama().tensor("output.weight", {100, 256}, 12)),
             Contains("output.weight") && Contains("no whole blocks of q4_k"));
  CHECK(workload(
            folder.write(
                "m.gguf",
                llama().number("llama.nextn_predict_layers", 1).layer(0, 0).layer(1, 0).header()))
            .warnings.empty());

  GgufWriter full;
  for (int i = 0; i < 1 << 17; ++i) full.tensor("", {}, 0);
  folder.write("m-00002-of-00002.gguf", full.header());
  CHECK_THAT(error(llama().number("split.count", 2), "m-00001-of-00002.gguf"),
             Contains("tensors are over the limit"));
}

TEST_CASE("an early GGUF file of Mixtral has a tensor for each expert") {
  GgufWriter file = GgufWriter::tiny_llama();
  file.number("llama.block_count", 1).number("llama.expert_count", 2);
  for (const char* expert : {"0", "1"})
    file.tensor(fmt::format("blk.0.ffn_gate.{}.weight", expert), {256, 512}, 2)
        .tensor(fmt::format("blk.0.ffn_up.{}.weight", expert), {256, 512}, 12)
        .tensor(fmt::format("blk.0.ffn_down.{}.weight", expert), {512, 256}, 14);
  const Scratch folder;
  const RunResult result = model_bound(folder.write("m.gguf", file.header()));
  CHECK(formats_of(result, "expert_gate") == "1 q4_0/fp16");
  CHECK(formats_of(result, "expert_up") == "1 q4_k/fp16");
  CHECK(formats_of(result, "expert_down") == "1 q6_k/fp16");
}

TEST_CASE("a GGUF header's windows and KV heads go before its family's") {
  const Scratch folder;
  const auto kv_bytes = [&](const std::string& family, const std::string& key,
                            const std::string& value) {
    GgufWriter file = GgufWriter::tiny_llama();
    file.text("general.architecture", family)
        .number(family + ".block_count", 4)
        .number(family + ".embedding_length", 256)
        .number(family + ".feed_forward_length", 256)
        .number(family + ".attention.head_count", 4)
        .number(family + ".attention.sliding_window", 10)
        .raw(family + ".attention." + key, value);
    return workload(folder.write("m.gguf", file.header()),
                    {"llm.prompt_tokens=100", "llm.output_tokens=1"})
        .llm->kv_bytes;
  };
  const auto bytes = GgufWriter::bytes;
  const std::string flags = bytes(9, 4) + bytes(7, 4);
  const std::string two = bytes(4, 4) + bytes(2, 4);
  CHECK(kv_bytes("olmo2", "sliding_window_pattern", flags + bytes(4, 8) + bytes(0x010101, 4)) ==
        1024 * (3 * 10 + 100));
  CHECK(kv_bytes("olmo2", "sliding_window_pattern", two) == 1024 * (2 * 10 + 2 * 100));
  CHECK(kv_bytes("falcon", "head_count_kv", two) == 512 * 4 * 10);
  CHECK_THAT(error_of([&] { kv_bytes("olmo2", "sliding_window_pattern", flags + bytes(0, 8)); }),
             Contains("fewer flags"));
}

TEST_CASE("GLM-4's gate and up are one module") {
  CHECK(formats_of(config_bound(R"({"model_type": "glm4", "quantization_config":
      {"quant_method": "gptq", "modules_in_block_to_quantize": [["mlp.gate_up_proj"]]}})"),
                   "gate") == "40 int4/bf16");
}

TEST_CASE("one scheme applies: the language model's, or else that of a file beside the config") {
  CHECK(
      formats_of(
          config_bound(
              R"({"model_type": "llava", "quantization_config": {"quant_method": "gptq", "bits": 8},
      "text_config": {"model_type": "llama", "quantization_config": {"quant_method": "awq"}}})"),
          "key") == "32 int4/bf16");
  const Scratch folder;
  folder.write("quantize_config.json", R"({"bits": 4, "group_size": 64})");
  const auto key_formats = [&](const std::string& scheme, const Sets& sets = {}) {
    return formats_of(model_bound(folder.write("config.json", checkpoint_config(scheme)), sets),
                      "key");
  };
  CHECK(key_formats("null") == "3 int4_g64/bf16");
  CHECK(key_formats(R"({"quant_method": "fp8"})") == "3 fp8/fp8");
  CHECK(key_formats(R"({"quant_method": "fp8"})", {"llm.quantization_config=null"}) ==
        "3 bf16/bf16");
}

TEST_CASE("AWQ's quant_config.json applies, in its own words") {
  const Scratch folder;
  const std::string config = folder.write("config.json", checkpoint_config("null"));
  folder.write("quant_config.json", R"({"zero_point": true, "q_group_size": 32, "w_bit": 4,
      "version": "GEMM", "modules_to_not_convert": ["v_proj"]})");
  const RunResult result = model_bound(config);
  CHECK(formats_of(result, "key") == "3 int4_g32/bf16");
  CHECK(formats_of(result, "value") == "3 bf16/bf16");
  CHECK_THAT(lines_of(result.notes), Contains("formats apply (awq)"));
  folder.write("quant_config.json", R"({"w_bit": 3})");
  CHECK_THAT(error_of([&] { workload(config); }),
             Contains("quant_config.json") && Contains("3-bit"));
}

TEST_CASE("a scheme's KV dtype gets a note, and a scheme that matches nothing a warning") {
  const Workload result = config_model(R"({"model_type": "llama", "quantization_config":
      {"quant_method": "mxfp4", "kv_cache_scheme": {"num_bits": 8.0, "type": "float"}}})");
  CHECK_THAT(lines_of(result.notes), Contains("KV cache is in fp8") && !Contains("formats apply"));
  CHECK_THAT(lines_of(result.warnings), Contains("quantises none"));
  CHECK(checkpoint_bound(R"({"quant_method": "mxfp4"})").warnings.empty());
}

TEST_CASE("linear_dtype keeps the weights that a pair of dtypes names") {
  CHECK(formats_of(model_bound("llm", {"dtype=w4a16", "llm.linear_dtype=fp8"}), "up") ==
        "32 int4/fp8");
  CHECK_THAT(lines_of(workload("llm", {"dtype=w4a16", "llm.linear_dtype=w8a16"}).warnings),
             Contains("int8 has no effect"));
}

}  // namespace
}  // namespace xsim::test
