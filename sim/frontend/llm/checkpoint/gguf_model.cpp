#include "sim/frontend/llm/checkpoint/gguf_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/frontend/llm/family.hpp"

namespace xsim {
namespace {

/// The first part of a split file has the metadata, and each part some of the tensors.
void add_further_parts(const std::string& path, GgufHeader& header) {
  const Count parts = header.count("split.count", 999);
  const auto suffix = [&](Count part) { return fmt::format("-{:05}-of-{:05}.gguf", part, parts); };
  if (parts > 1 && !path.ends_with(suffix(1)))
    throw ValueError("this is a part of a split model; name the one that ends in " + suffix(1));
  for (Count part = 2; part <= parts; ++part) {
    GgufHeader next =
        read_gguf_header(path.substr(0, path.size() - suffix(1).size()) + suffix(part));
    std::ranges::move(next.tensors, std::back_inserter(header.tensors));
    if (std::ssize(header.tensors) > GgufHeader::max_entries)
      throw ValueError(
          fmt::format("the parts' tensors are over the limit of {}", GgufHeader::max_entries));
  }
}

GgufModel model_in(const std::string& path, GgufHeader header) {
  add_further_parts(path, header);
  const std::string architecture = header.metadata["general.architecture"];
  if (architecture.empty()) throw ValueError("the header has no general.architecture");
  const auto count = [&](const char* key) {
    return header.count(architecture + '.' + key, Checkpoint::max_layers);
  };
  const Count further = count("nextn_predict_layers");
  const Count blocks = count("block_count") - further;
  if (blocks < 1) throw ValueError("the header has no " + quote(architecture + ".block_count"));
  // The blocks of an encoder-decoder are its encoder's, and its decoder's unless those are counted.
  const bool has_decoder = std::ranges::any_of(
      header.tensors, [](const GgufTensor& tensor) { return tensor.name.starts_with("dec.blk."); });
  const Count of_decoder = has_decoder ? count("decoder_block_count") : 0;
  try {
    const GgufTensors tensors(header, of_decoder > 0 ? of_decoder : blocks,
                              has_decoder ? blocks : 0, further);
    return {gguf_keys(header, architecture, tensors, {path}), tensors.formats(), tensors.values};
  } catch (const ValueError&) {
    // An unknown architecture explains more than this error does. It is no error by itself, since
    // the user may name a family for it.
    static_cast<void>(Family(Node::scalar("model_type", architecture, {path})));
    throw;
  }
}

}  // namespace

GgufModel read_gguf_model(const std::string& path) {
  return located({path}, "", [&] { return model_in(path, read_gguf_header(path)); });
}

}  // namespace xsim
