#include "sim/frontend/llm/checkpoint/gguf_header.hpp"

#include <fmt/format.h>

#include <array>
#include <fstream>

#include "sim/base/error.hpp"
#include "sim/base/input_file.hpp"
#include "sim/base/parameters.hpp"
#include "sim/base/text.hpp"

namespace xsim {
namespace {

class GgufReader {
 public:
  explicit GgufReader(const std::string& path) : path_(path), file_(path, std::ios::binary) {
    if (!file_) throw InputError({path}, "cannot open the file");
    check_is_no_output(path);
  }

  GgufHeader read() {
    constexpr std::uint64_t magic = 0x46554747;
    if (integer(4) != magic)
      throw InputError({path_}, "is no GGUF file: it does not start with GGUF");
    if (const std::uint64_t version = integer(4); version != 2 && version != 3)
      refuse(fmt::format("xsim reads GGUF versions 2 and 3, little-endian, not {}", version));
    const Count tensors = count(integer(8), max_entries, "tensors");
    const Count keys = count(integer(8), max_entries, "keys");
    GgufHeader header;
    for (Count i = 0; i < keys; ++i) {
      const std::string key = text();
      header.metadata[key] = value(integer(4), key, header);
    }
    for (Count i = 0; i < tensors; ++i) header.tensors.push_back(tensor());
    return header;
  }

 private:
  static constexpr Count max_entries = GgufHeader::max_entries;
  static constexpr Count max_list = 4096;
  static constexpr std::uint64_t string_type = 8;
  static constexpr std::uint64_t array_type = 9;

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError({path_}, fmt::format("at byte {}: {}", at_, cause));
  }

  Count count(std::uint64_t number, Count limit, const char* what) const {
    if (number > static_cast<std::uint64_t>(limit))
      refuse(fmt::format("{} {} are over the limit of {}; the header may be damaged", number, what,
                         limit));
    return static_cast<Count>(number);
  }

  /// Skips the bytes if `into` is null.
  void take(char* into, Count bytes) {
    if (bytes > GgufHeader::max_bytes - at_) refuse("the header is over the limit of 64 MiB");
    if ((into != nullptr ? file_.read(into, bytes) : file_.ignore(bytes)).gcount() != bytes)
      refuse("the file ends inside its header");
    at_ += bytes;
  }

  std::uint64_t integer(Count bytes) {
    std::array<char, 8> raw{};
    take(raw.data(), bytes);
    std::uint64_t number = 0;
    for (std::size_t i = raw.size(); i-- > 0;)
      number = number << 8 | static_cast<unsigned char>(raw.at(i));
    return number;
  }

  Count text_length() { return count(integer(8), GgufHeader::max_bytes, "bytes of text"); }

  /// No text that xsim needs is long, so only a start is kept.
  std::string text() {
    const Count length = text_length();
    std::string start(std::min<Count>(length, 256), '\0');
    take(start.data(), std::ssize(start));
    take(nullptr, length - std::ssize(start));
    return start;
  }

  static bool is_float(std::uint64_t type) { return type == 6 || type == 12; }

  Count bytes_of(std::uint64_t type) const {
    // u8, i8, u16, i16, u32, i32, f32, bool, string, array, u64, i64, f64
    constexpr std::array<Count, 13> sizes{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
    if (type >= sizes.size() || sizes.at(type) == 0)
      refuse(type == array_type ? "an array of arrays is not supported"
                                : fmt::format("{} is no type of a value", type));
    return sizes.at(type);
  }

  std::string value(std::uint64_t type, const std::string& key, GgufHeader& header) {
    if (type == string_type) return text();
    if (type != array_type) {
      const std::uint64_t bits = integer(bytes_of(type));
      return is_float(type) ? "a fraction" : std::to_string(bits);
    }
    const std::uint64_t element = integer(4);
    const Count length = count(integer(8), GgufHeader::max_bytes, "elements");
    if (element != string_type && !is_float(element) && length <= max_list &&
        listed_ + length <= max_entries) {
      listed_ += length;
      std::vector<Count>& list = header.lists[key];
      list.resize(length);
      for (Count& each : list)
        each = static_cast<Count>(std::min<std::uint64_t>(integer(bytes_of(element)), 1ULL << 40));
    } else if (element != string_type) {
      take(nullptr, length * bytes_of(element));
    }
    for (Count i = 0; element == string_type && i < length; ++i) take(nullptr, text_length());
    return "an array";
  }

  GgufTensor tensor() {
    GgufTensor result{text(), {}};
    result.shape.resize(count(integer(4), 4, "dimensions"));
    for (Count& extent : result.shape)
      extent = count(integer(8), Count{1} << 32, "values in a row");
    result.type = static_cast<std::uint32_t>(integer(4));
    take(nullptr, 8);
    return result;
  }

  std::string path_;
  std::ifstream file_;
  Count at_ = 0;
  /// The values of all lists so far.
  Count listed_ = 0;
};

}  // namespace

Count GgufHeader::count(const std::string& key, Count maximum) const {
  const auto found = metadata.find(key);
  if (found == metadata.end()) return 0;
  try {
    return accepts::count(0, maximum).read(Node::scalar(key, found->second, {}));
  } catch (const ValueError& error) {
    throw ValueError(printable(key) + ": " + error.what());
  }
}

GgufHeader read_gguf_header(const std::string& path) { return GgufReader(path).read(); }

}  // namespace xsim
