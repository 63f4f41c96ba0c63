#include "sim/machine/stack.hpp"

#include "sim/base/text.hpp"

namespace xsim {
namespace {

TileList read_tiles(const Node& node) {
  TileList tiles;
  for (const std::string& text : node.values()) {
    for (const std::string& tile : split(text, " ,")) {
      const std::vector<std::string> sides = split(lower(tile), "x");
      if (sides.size() != 2) throw ValueError(quote(tile) + " is not a tile such as 128x256");
      const auto side = [&](std::size_t i) {
        return accepts::count(1, 4096).read(Node::scalar("", sides[i], node.where));
      };
      tiles.emplace_back(side(0), side(1));
    }
  }
  if (tiles.empty()) throw ValueError("names no tile");
  return tiles;
}

Accepts<std::optional<Dtype>> accepts_fallback() {
  std::vector<std::string> names{"none"};
  for (const Dtype dtype : all_dtypes) {
    if (!is_quantised(dtype)) names.emplace_back(info(dtype).name);
  }
  const Accepts<std::size_t> word = accepts::word(names);
  return {word.description,
          [word](const Node& node) {
            const std::size_t index = word.read(node);
            return index == 0 ? std::nullopt : std::optional(parse_dtype(word.words.at(index)));
          },
          word.words};
}

Schema<Host> host_schema() {
  Schema<Host> schema;
  const auto add = [&](const char* name, Delay Host::*field, const char* doc) {
    schema.optional(name, field, accepts::delay(), "0 cycles", doc);
  };
  add("launch_overhead", &Host::launch_overhead,
      "From the end of one kernel to the first command of the next.");
  add("fork_join", &Host::fork_join, "Added to that when the kernel has more than one block.");
  add("block_overhead", &Host::block_overhead,
      "From a block's start to its first command; other resident blocks run meanwhile.");
  add("op_overhead", &Host::op_overhead, "The host's dispatch of each op, before its kernels.");
  add("attention_overhead", &Host::attention_overhead,
      "Added to that for attention in a list of `ops`.");
  add("quantised_overhead", &Host::quantised_overhead,
      "Added to it for a matmul in a list of `ops` whose weights have at most 8 bits.");
  add("fp8_overhead", &Host::fp8_overhead,
      "Added to both if its input is fp8 too, to find the input's scale.");
  add("integer_overhead", &Host::integer_overhead,
      "Added to both for int4 or int8 weights and more than `gemv_rows` rows, to set up the kernel "
      "of tiles and clear its workspace.");
  add("library_overhead", &Host::library_overhead,
      "Added to it for an op with `strategy: library`.");
  add("step_overhead", &Host::step_overhead,
      "Before each pass through any `llm`, as in an engine that overlaps nothing.");
  add("sampling_overhead", &Host::sampling_overhead,
      "After each step of a model that generates: the chip waits for the sampling and the next "
      "input.");
  add("sequence_overhead", &Host::sequence_overhead, "Added to that for each sequence.");
  add("step_preparation", &Host::step_preparation,
      "The host's work for the next step, while the chip runs this one. No step is shorter.");
  add("request_overhead", &Host::request_overhead,
      "In `serve`: from a client to the scheduler, through the server and the tokenizer.");
  add("nccl_overhead", &Host::nccl_overhead,
      "For each collective that NCCL runs: its kernel's fetching of the work and the connections.");
  add("vllm_overhead", &Host::vllm_overhead, "The same for vLLM's own all-reduce.");
  add("trtllm_overhead", &Host::trtllm_overhead, "The same for TensorRT-LLM's.");
  return schema;
}

Schema<Collectives> collectives_schema() {
  return Schema<Collectives>()
      .optional("collectives", &Collectives::library, accepts_collective_library(), "plain",
                "The library for a model's exchanges, and for collectives that name none.")
      .optional("nccl_channels", &Collectives::channels, accepts::count(1, 1024), "24",
                "The most blocks of one of NCCL's kernels.")
      .optional("ll128_latency", &Collectives::ll128_latency, accepts::delay(), "1.5 us",
                "What the protocol `ll128` adds to each message, to shuffle and poll its lines.")
      .optional("fence_latency", &Collectives::fence_latency, accepts::delay(), "5 us",
                "The same for `simple`, whose sender waits for a fence and then sets a flag.")
      .optional(
          "drain_latency", &Collectives::drain_latency, accepts::delay(), "5 us",
          "What these two add to the last of a chunk's rounds, but for a plain send: the block "
          "empties its staging buffer, and sends nothing meanwhile.")
      .optional("one_shot_buffer", &Collectives::one_shot_buffer, accepts::bytes(0, 1024 * MiB),
                "4 MiB",
                "The most that TensorRT-LLM's one-shot all-reduce takes in from all other chips.")
      .optional("one_shot_piece", &Collectives::one_shot_piece, accepts::bytes(1, MiB), "2 KiB",
                "It takes a further block for each so many bytes, up to one on each core.");
}

Schema<KernelLibrary> library_schema() {
  const Accepts<TileList> tiles{"a list such as 64x64 128x256", read_tiles};
  return Schema<KernelLibrary>()
      .optional("buffering", &KernelLibrary::buffering, accepts::count(1, 8), "2",
                "Copies of each streamed tile that the mapper keeps, where they fit: a GPU's "
                "pipeline stages.")
      .optional(
          "tiles", &KernelLibrary::tiles, tiles,
          "16x64 16x128 32x64 32x128 64x32 64x64 64x128 128x32 128x64 128x128 128x256 256x128",
          "With `simt`: the thread-block tiles, m x n, that matmul kernels come in.")
      .derived("batched_tiles", &KernelLibrary::batched_tiles, tiles, "tiles",
               "If given, batched matmuls have only these, and do not split k.")
      .optional("prefill_tiles", &KernelLibrary::prefill_tiles, tiles, "128x128 128x64 64x64 64x32",
                "With `simt` or `dot_rows`: attention's tiles, queries x keys.")
      .optional("decode_tiles", &KernelLibrary::decode_tiles, tiles, "16x128 16x64 64x64",
                "The same for one new token. A block has as many heads of a group as fit.")
      .optional("latent_tiles", &KernelLibrary::latent_tiles, tiles, "16x64 32x64 64x64 64x32",
                "The same on a latent cache, whose heads are always packed.")
      .optional("most_splits", &KernelLibrary::max_splits, accepts::count(1, 1024), "64",
                "The most parts that a matmul's k is split into.")
      .derived("quantised_splits", &KernelLibrary::quantised_splits, accepts::count(1, 1024),
               "most_splits", "With `simt`: the same when the weights have at most 8 bits.")
      .optional("deepest_step", &KernelLibrary::deepest_step, accepts::bytes(32, 64 * KiB), "256 B",
                "With `simt`: the most of a row of the weights, scales aside, that a tile takes in "
                "one step along k.")
      .derived("attention_stages", &KernelLibrary::attention_stages, accepts::count(1, 8),
               "buffering", "With `simt`: the same as `buffering` for keys and values.")
      .optional("score_instructions", &KernelLibrary::score_instructions, accepts::number(0, 64),
                "0",
                "With `simt`: instructions for each attention score besides the softmax's, to "
                "scale, mask, round and find pages.")
      .optional("cache_instructions", &KernelLibrary::cache_instructions, accepts::number(0, 64),
                "0",
                "With `simt`: instructions for each key of a KV cache with at most 8 bits, to "
                "scale it and transpose its value.")
      .optional("result_instructions", &KernelLibrary::result_instructions, accepts::number(0, 64),
                "0",
                "With `simt`, or in a CPU's packed matmul: instructions for each sum of a tile, to "
                "scale it, move it between threads and check its bounds.")
      .optional("dot_instructions", &KernelLibrary::dot_instructions, accepts::number(0, 64), "0",
                "With `simt`: instructions for each value of a key and its value in attention as "
                "dot products, to find and widen it.")
      .optional("prefill_instructions", &KernelLibrary::prefill_instructions,
                accepts::number(0, 100'000), "0",
                "With `simt`: instructions of each lane in each block of a prefill's attention, to "
                "find its work and pages and to set up its pipeline.")
      .optional("decode_instructions", &KernelLibrary::decode_instructions,
                accepts::number(0, 100'000), "0", "The same in decoding.")
      .optional("unpack_instructions", &KernelLibrary::unpack_instructions, accepts::number(0, 64),
                "0",
                "With `simt`: further instructions for each register of weights that a matmul "
                "widens for the matrix units, to reorder and scale it.")
      .optional("scale_instructions", &KernelLibrary::scale_instructions, accepts::number(0, 64),
                "0",
                "With `simt`: instructions for each sum of a tile and each block of `fp8_block` or "
                "`mxfp8` along k, where the lanes must apply the scales.")
      .optional(
          "fragment_instructions", &KernelLibrary::fragment_instructions, accepts::number(0, 64),
          "0",
          "With `simt`: instructions for each sum of a tile and each 32 int8 values along k, "
          "where the kernels pass their operands through registers and wait for each product.")
      .optional("min_widening_rows", &KernelLibrary::min_widening_rows, accepts::count(0, 1024),
                "0",
                "With `simt`: the kernels that widen int4 or int8 weights pad their tiles to at "
                "least so many rows.")
      .optional("groups_quantised_tiles", &KernelLibrary::groups_quantised_tiles, accepts::flag(),
                "true",
                "With `simt`: if not, the tiles of a matmul whose input is fp8 or int8 run "
                "along the result's shorter side, and share less in the cache.")
      .optional("uses_matrix_units", &KernelLibrary::uses_matrix_units, accepts::flag(), "true",
                "If not, every kernel multiplies on the vector lanes.")
      .optional("fallback_dtype", &KernelLibrary::fallback_dtype, accepts_fallback(), "none",
                "Operands of a dtype that the matrix units lack are converted to this one for "
                "them, even if that rounds.")
      .optional("most_key_splits", &KernelLibrary::max_key_splits, accepts::count(1, 1024), "64",
                "The most parts that attention's keys are split into.")
      .optional("splits_keys", &KernelLibrary::splits_keys,
                accepts::choice<KernelLibrary::KeySplits>({"always", "grouped_heads", "per_batch"}),
                "always",
                "grouped_heads: attention with a KV head for each query head has no split kernel. "
                "per_batch: the sequences share `most_key_splits`.")
      .optional("packs_heads", &KernelLibrary::packs_heads, accepts::flag(), "true",
                "In a prefill too, the heads of a group share a block's rows.")
      .optional("interleaves_heads", &KernelLibrary::interleaves_heads, accepts::flag(), "true",
                "With `simt`: a prefill starts the longest tiles of many heads first. If not, it "
                "takes one head after another, and its last blocks may end late.")
      .derived("prefill_resident", &KernelLibrary::prefill_resident, accepts::count(1, 32),
               "most_resident",
               "With `simt`: the most blocks of a prefill's attention that a core runs at once.")
      .optional(
          "most_packed_heads", &KernelLibrary::max_packed_heads, accepts::count(1, 65536), "65536",
          "With `simt`: decoding a larger group falls back on dot products, a block for each head.")
      .optional("fewest_packed_heads", &KernelLibrary::min_packed_heads, accepts::count(1, 65536),
                "2", "The same for a smaller group of more than one head.")
      .optional(
          "depthwise_on_arrays", &KernelLibrary::depthwise_on_arrays, accepts::flag(), "false",
          "A depthwise convolution is a matmul for each channel, and does not run on the lanes.")
      .optional("dot_rows", &KernelLibrary::dot_rows, accepts::count(0, 1024), "0",
                "On a CPU, if not 0: up to so many rows take dot products, and more are packed. "
                "Attention then has the first of `decode_tiles` or of `prefill_tiles`.")
      .optional("pack_instructions", &KernelLibrary::pack_instructions, accepts::number(0, 64), "0",
                "On a CPU: further instructions for each vector of weights that is packed, to "
                "transpose it.")
      .optional("row_instructions", &KernelLibrary::row_instructions, accepts::number(0, 4096), "0",
                "On a CPU: instructions for the calls that finish a row of a packed matmul's tile, "
                "and twice as many for a query of fused attention, which is copied in and out.")
      .optional("widens_attention", &KernelLibrary::widens_attention, accepts::flag(), "false",
                "On a CPU: fused attention multiplies in fp32, whatever its dtype.")
      .optional("most_resident", &KernelLibrary::max_resident, accepts::count(1, 32), "4",
                "With `simt`: the most blocks that a core's threads suffice for.");
}

Schema<Harness> harness_schema() {
  return Schema<Harness>()
      .optional("warm_caches", &Harness::warm_caches, accepts::flag(), "false",
                "Each of a list of `ops` has just run on the same tensors, as in a timing loop.")
      .optional(
          "weight_copies", &Harness::weight_copies, accepts::count(1, 64), "1",
          "With `warm_caches`: the loop rotates through this many copies of a matmul's weights.")
      .optional("wide_outputs", &Harness::wide_outputs, accepts::flag(), "false",
                "An 8-bit matmul in a list of `ops` writes 16-bit results.")
      .optional("adds_bias", &Harness::adds_bias, accepts::flag(), "false",
                "A matmul in a list of `ops` is followed by a kernel that adds a bias.")
      .optional("gemv_rows", &Harness::gemv_rows, accepts::count(0, 1024), "0",
                "A matmul of up to so many rows has a kernel that needs no `integer_overhead`.")
      .optional(
          "fp8_passes", &Harness::fp8_passes, accepts::count(0, 8), "0",
          "Kernels that pass over the 16-bit input of such an fp8 matmul to scale and convert it.")
      .optional("fp8_row_blocks", &Harness::fp8_row_blocks, accepts::flag(), "false",
                "With `simt`: those kernels have a block for each row, however short it is.")
      .optional("fp8_row_step", &Harness::fp8_row_step, accepts::count(32, 65536), "8192",
                "The values of its row that such a block loads at once.")
      .optional("fp4_passes", &Harness::fp4_passes, accepts::count(0, 8), "0",
                "As `fp8_passes`, for a matmul with an input of 4 bits.")
      .derived("fp4_row_step", &Harness::fp4_row_step, accepts::count(32, 65536), "none",
               "With `simt`: if given, those have a block for each row too, which loads so many "
               "values at once.")
      .optional("appends_kv", &Harness::appends_kv, accepts::flag(), "false",
                "Attention in a list of `ops` first writes its new keys and values to the cache, "
                "if they are two tensors of one width.")
      .optional("rotates_queries", &Harness::rotates_queries, accepts::flag(), "false",
                "In a prefill, it also applies the rotary embedding to its queries.")
      .optional("rest", &Harness::rest, accepts::delay(), "0 cycles",
                "With `throttles`: idle time that counts into the mean power of a list of `ops`, "
                "since a short timing loop ends before the chip reacts.");
}

}  // namespace

Accepts<Collectives::Library> accepts_collective_library() {
  return accepts::choice<Collectives::Library>({"plain", "nccl", "vllm", "trtllm"});
}

const Schema<Stack>& stack_schema() {
  static const Schema<Stack> schema =
      Schema<Stack>()
          .optional("engine", &Stack::engine, accepts::text(), "none",
                    "vllm, sglang, trtllm or an engine's file: the defaults of the host's costs "
                    "for a step.")
          .include(&Stack::host, host_schema())
          .include(&Stack::library, library_schema())
          .include(&Stack::harness, harness_schema())
          .include(&Stack::collectives, collectives_schema())
          .optional("operand_activity", &Stack::operand_activity, accepts::number(0, 1), "1",
                    "The energy of a multiply-accumulate on its data over that on random values. A "
                    "benchmark's constant weights flip fewer bits.");
  return schema;
}

}  // namespace xsim
