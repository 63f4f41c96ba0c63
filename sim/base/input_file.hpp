#pragma once

#include <iconv.h>

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/error.hpp"

namespace xsim {

/// The limit of every input but traces and ONNX graphs: 16 MiB.
constexpr std::size_t largest_text_file = std::size_t{16} << 20;

/// Throws InputError for an output that would replace an input.
[[noreturn]] void refuse_as_input(const std::string& path);
/// Names the files that this process will write, since it learns of most inputs only from others.
void reserve_outputs(std::vector<std::string> paths);
/// Throws InputError if `path` is one of those. Whatever opens an input calls this.
void check_is_no_output(const std::string& path);

/// Reads a file, or standard input for "-", in constant memory. Text comes out as UTF-8 whether
/// it was saved as UTF-8 or UTF-16, with or without a byte-order mark, with any line ending.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  /// Reads the whole file at once, so that one over `limit` bytes is refused before any parsing.
  InputFile(const std::string& path, std::size_t limit);

  /// The next bytes, without taking them: at least `count` unless the file ends first.
  std::string_view peek(std::size_t count);
  /// Valid until the next call.
  std::optional<std::string_view> next_line();
  /// All that is left, which may be at most `limit` bytes.
  std::string read_all(std::size_t limit);

  /// The line that `next_line` last returned.
  [[nodiscard]] Location where() const { return {name_, line_}; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string_view peek_all(std::size_t limit);
  bool refill();
  void read_into(std::string& bytes);
  void decode();

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<void, int (*)(iconv_t)> decoder_{nullptr, iconv_close};
  std::string undecoded_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::int64_t line_ = 0;
  bool ended_ = false;
  bool lone_returns_ = false;
};

}  // namespace xsim
