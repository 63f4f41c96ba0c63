#pragma once

#include <string>
#include <vector>

namespace xsim::test {

/// Writes a GGUF header, version 3.
class GgufWriter {
 public:
  static std::string bytes(std::uint64_t number, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += static_cast<char>(number >> 8 * i);
    return text;
  }
  static std::string counted(const std::string& text) { return bytes(text.size(), 8) + text; }

  /// `value` starts with its type.
  GgufWriter& raw(const std::string& key, const std::string& value) {
    keys_ += counted(key) + value;
    ++key_count_;
    return *this;
  }
  GgufWriter& text(const std::string& key, const std::string& value) {
    return raw(key, bytes(8, 4) + counted(value));
  }
  GgufWriter& number(const std::string& key, std::uint64_t value) {
    return raw(key, bytes(4, 4) + bytes(value, 4));
  }
  GgufWriter& tensor(const std::string& name, const std::vector<std::uint64_t>& shape,
                     std::uint64_t type) {
    tensors_ += counted(name) + bytes(shape.size(), 4);
    for (const std::uint64_t extent : shape) tensors_ += bytes(extent, 8);
    tensors_ += bytes(type, 4) + bytes(0, 8);
    ++tensor_count_;
    return *this;
  }

  [[nodiscard]] std::string header() const {
    return "GGUF" + bytes(3, 4) + bytes(tensor_count_, 8) + bytes(key_count_, 8) + keys_ + tensors_;
  }

  /// The keys and the tied table, in q8_0, of a Llama with two layers of 256 values.
  static GgufWriter tiny_llama() {
    GgufWriter file;
    file.text("general.architecture", "llama")
        .raw("tokenizer.ggml.tokens",
             bytes(9, 4) + bytes(8, 4) + bytes(2, 8) + counted("a") + counted("bc"))
        .number("llama.block_count", 2)
        .number("llama.embedding_length", 256)
        .number("llama.feed_forward_length", 512)
        .number("llama.attention.head_count", 4)
        .tensor("token_embd.weight", {256, 100}, 8)
        .tensor("output_norm.weight", {256}, 0);
    return file;
  }

  /// A layer of that model in q4_k, but for its values.
  GgufWriter& layer(int index, std::uint64_t value_type) {
    constexpr std::uint64_t q4_k = 12;
    const auto name = [&](const char* part) {
      return "blk." + std::to_string(index) + '.' + part + ".weight";
    };
    for (const char* part : {"attn_norm", "ffn_norm"}) tensor(name(part), {256}, 0);
    for (const char* part : {"attn_q", "attn_k", "attn_output"})
      tensor(name(part), {256, 256}, q4_k);
    for (const char* part : {"ffn_gate", "ffn_up"}) tensor(name(part), {256, 512}, q4_k);
    return tensor(name("attn_v"), {256, 256}, value_type)
        .tensor(name("ffn_down"), {512, 256}, q4_k);
  }

 private:
  std::string keys_, tensors_;
  std::uint64_t key_count_ = 0;
  std::uint64_t tensor_count_ = 0;
};

}  // namespace xsim::test
