#pragma once

#include <string>
#include <vector>

#include "sim/base/dtype.hpp"
#include "sim/ir/graph/size.hpp"

namespace xsim {

enum class Content { activations, weights, experts, kv_cache };

/// Where something is in a pipeline of chips: some layers of it on each, on the first, on the last,
/// or once between each two.
enum class PipelinePlace { spread, first, last, between };

/// Room in memory for tensors, each of which overwrites the one before.
struct Storage {
  std::string name;
  /// The last dimension is contiguous.
  std::vector<Size> shape;
  Dtype dtype = Dtype::bf16;
  Content content = Content::activations;
  /// Each layer has its own memory.
  Count layers = 1;
  PipelinePlace place = PipelinePlace::spread;
  /// For a KV cache: new tokens overwrite the oldest.
  bool wraps = false;
  /// Something that the graph does not show reads it, so it must reach the memory.
  bool is_output = false;
  /// Each die has a copy in its own part of the memory.
  bool is_replicated = false;
  /// For a KV cache: it is a recurrent layer's state, which does not grow with the tokens.
  bool is_state = false;

  /// The bytes of one layer.
  [[nodiscard]] Count bytes() const;
  /// The bytes of one layer, padded to the start of the next.
  [[nodiscard]] Count aligned_bytes() const;
  [[nodiscard]] Count total_bytes() const { return product(aligned_bytes(), layers); }
};

/// Where a task's operand starts in a storage, in each layer and step.
struct TensorRef {
  std::size_t storage = 0;
  /// In bytes.
  Size offset{};
  Count per_step = 0;
  /// The storage's layer that the op's first one uses.
  Count first_layer = 0;
  /// For experts: the operand starts at a seeded index below `choices` along the storage's first
  /// dimension, drawn anew for each layer and step.
  Count choices = 1;
  Count seed = 0;

  /// The placement pass sets the number of the store that it lies in.
  std::size_t store = 0;
  /// The layout pass sets these: its address, and how far that moves with each layer and choice.
  Count base = 0;
  Count per_layer = 0;
  Count per_choice = 0;

  static constexpr Count seeds_per_step = 1'000'003;

  [[nodiscard]] TensorRef plus(const Size& bytes) const {
    TensorRef moved = *this;
    moved.offset = offset + bytes;
    return moved;
  }
  [[nodiscard]] Count address(Count layer, Count step) const;
};

/// A workload's storages, in the order in which they lie in memory.
class StorageList {
 public:
  /// Throws ValueError if they no longer fit the address space.
  TensorRef add(Storage storage);

  [[nodiscard]] const Storage& of(const TensorRef& tensor) const { return all_.at(tensor.storage); }
  [[nodiscard]] std::vector<Storage>& all() { return all_; }
  [[nodiscard]] const std::vector<Storage>& all() const { return all_; }

 private:
  std::vector<Storage> all_;
  Count added_bytes_ = 0;
};

}  // namespace xsim
