#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sim/base/clock.hpp"
#include "sim/base/dtype.hpp"
#include "sim/base/parameters.hpp"

namespace xsim {

using TileList = std::vector<std::pair<Count, Count>>;

/// What the host and its driver add to a chip's time.
struct Host {
  Delay launch_overhead;
  Delay fork_join;
  Delay block_overhead;
  Delay op_overhead;
  Delay attention_overhead;
  Delay quantised_overhead;
  Delay library_overhead;
  Delay step_overhead;
  Delay nccl_overhead;
  Delay vllm_overhead;
  Delay trtllm_overhead;
  Delay fp8_overhead;
  Delay integer_overhead;
  Delay sampling_overhead;
  Delay sequence_overhead;
  Delay step_preparation;
  Delay request_overhead;
};

/// By the trace's HostWork.
inline constexpr std::array host_overheads{
    &Host::op_overhead,       &Host::attention_overhead, &Host::quantised_overhead,
    &Host::library_overhead,  &Host::step_overhead,      &Host::nccl_overhead,
    &Host::vllm_overhead,     &Host::trtllm_overhead,    &Host::fp8_overhead,
    &Host::sampling_overhead, &Host::sequence_overhead,  &Host::step_preparation,
    &Host::integer_overhead};

/// The kernels that the software has for the chip.
struct KernelLibrary {
  enum class KeySplits { always, grouped_heads, per_batch };

  Count buffering = 2;
  TileList tiles;
  TileList batched_tiles;
  TileList prefill_tiles;
  TileList decode_tiles;
  TileList latent_tiles;
  Count max_splits = 1;
  Count max_key_splits = 1;
  KeySplits splits_keys = KeySplits::always;
  Count max_resident = 1;
  Count prefill_resident = 0;
  bool packs_heads = true;
  bool interleaves_heads = true;
  Count quantised_splits = 0;
  Count deepest_step = 0;
  Count attention_stages = 0;
  double score_instructions = 0;
  double result_instructions = 0;
  double cache_instructions = 0;
  double dot_instructions = 0;
  double prefill_instructions = 0;
  double decode_instructions = 0;
  double unpack_instructions = 0;
  double scale_instructions = 0;
  double fragment_instructions = 0;
  Count min_widening_rows = 0;
  bool groups_quantised_tiles = true;
  bool uses_matrix_units = true;
  std::optional<Dtype> fallback_dtype;
  Count max_packed_heads = 1;
  Count min_packed_heads = 1;
  bool depthwise_on_arrays = false;
  Count dot_rows = 0;
  double pack_instructions = 0;
  double row_instructions = 0;
  bool widens_attention = false;
};

/// The software that exchanges data between chips.
struct Collectives {
  enum class Library { plain, nccl, vllm, trtllm };

  Library library = Library::plain;
  Count channels = 1;
  Delay ll128_latency;
  Delay fence_latency;
  Delay drain_latency;
  Count one_shot_buffer = 0;
  Count one_shot_piece = 1;
};

Accepts<Collectives::Library> accepts_collective_library();

/// What a benchmark's timing loop adds to each of a list of ops. A model pays none of it.
struct Harness {
  bool warm_caches = false;
  bool wide_outputs = false;
  Count weight_copies = 1;
  bool adds_bias = false;
  Count gemv_rows = 0;
  Count fp8_passes = 0;
  bool fp8_row_blocks = false;
  Count fp8_row_step = 0;
  Count fp4_passes = 0;
  Count fp4_row_step = 0;
  bool appends_kv = false;
  bool rotates_queries = false;
  Delay rest;
};

/// The software that drives the chip. A config has the keys of all its parts in one map.
struct Stack {
  /// The path of the engine's file; empty for none.
  std::string engine;
  Host host;
  KernelLibrary library;
  Harness harness;
  Collectives collectives;
  double operand_activity = 1;
};

const Schema<Stack>& stack_schema();

}  // namespace xsim
