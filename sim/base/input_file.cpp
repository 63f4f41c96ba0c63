#include "sim/base/input_file.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "sim/base/units.hpp"

namespace xsim {
namespace {

constexpr std::size_t chunk_bytes = 64 * KiB;
constexpr std::size_t longest_line = 16 * MiB;

int leave_open(std::FILE* /*file*/) { return 0; }

const char* utf16_kind(std::string_view head) {
  if (head.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (head.starts_with("\xFE\xFF")) return "UTF-16BE";
  if (head.size() < 4) return nullptr;
  if (head[0] != 0 && head[1] == 0 && head[2] != 0 && head[3] == 0) return "UTF-16LE";
  if (head[0] == 0 && head[1] != 0 && head[2] == 0 && head[3] != 0) return "UTF-16BE";
  return nullptr;
}

std::vector<std::string>& reserved_outputs() {
  static std::vector<std::string> paths;
  return paths;
}

}  // namespace

void refuse_as_input(const std::string& path) {
  throw InputError({path}, "is an input of this command; name another file to write");
}

void reserve_outputs(std::vector<std::string> paths) { reserved_outputs() = std::move(paths); }

void check_is_no_output(const std::string& path) {
  for (std::error_code ignored; const std::string& output : reserved_outputs()) {
    if (std::filesystem::is_regular_file(output, ignored) &&
        std::filesystem::equivalent(output, path, ignored))
      refuse_as_input(output);
  }
}

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb"),
            path == "-" ? leave_open : std::fclose) {
  if (!file_) throw InputError({name_}, std::string("cannot open: ") + std::strerror(errno));
  check_is_no_output(path);
  read_into(buffer_);
  if (buffer_.starts_with("\x1F\x8B"))
    throw InputError({name_}, "is compressed with gzip; unpack it, or pipe it through zcat");
  if (const char* encoding = utf16_kind(buffer_)) {
    decoder_.reset(iconv_open("UTF-8", encoding));
    undecoded_.swap(buffer_);
    decode();
  }
  if (buffer_.starts_with("\xEF\xBB\xBF")) start_ = 3;
  lone_returns_ =
      buffer_.find('\n') == std::string::npos && buffer_.find('\r') != std::string::npos;
}

InputFile::InputFile(const std::string& path, std::size_t limit) : InputFile(path) {
  peek_all(limit);
}

void InputFile::read_into(std::string& bytes) {
  const std::size_t kept = bytes.size();
  bytes.resize(kept + chunk_bytes);
  const std::size_t got = std::fread(&bytes[kept], 1, chunk_bytes, file_.get());
  if (std::ferror(file_.get()) != 0) {
    throw InputError({name_}, std::string("cannot read: ") + std::strerror(errno));
  }
  bytes.resize(kept + got);
  ended_ = got < chunk_bytes;
}

void InputFile::decode() {
  const std::size_t kept = buffer_.size();
  std::size_t input_left = undecoded_.size();
  std::size_t room = 2 * input_left;
  buffer_.resize(kept + room);
  char* input = undecoded_.data();
  char* output = &buffer_[kept];
  const bool stopped =
      iconv(decoder_.get(), &input, &input_left, &output, &room) == static_cast<std::size_t>(-1);
  // EINVAL is a character cut by the end of the chunk.
  if (stopped && (errno != EINVAL || ended_)) throw InputError({name_}, "is not valid UTF-16 text");
  buffer_.resize(buffer_.size() - room);
  undecoded_.erase(0, undecoded_.size() - input_left);
}

bool InputFile::refill() {
  if (ended_) return false;
  buffer_.erase(0, start_);
  start_ = 0;
  read_into(decoder_ ? undecoded_ : buffer_);
  if (decoder_) decode();
  return true;
}

std::string_view InputFile::peek(std::size_t count) {
  while (buffer_.size() - start_ < count && refill()) {
  }
  return std::string_view(buffer_).substr(start_);
}

std::optional<std::string_view> InputFile::next_line() {
  const char ending = lone_returns_ ? '\r' : '\n';
  std::size_t end = std::string_view(buffer_).find(ending, start_);
  while (end == std::string::npos) {
    const std::size_t searched = buffer_.size() - start_;
    if (searched > longest_line) throw InputError({name_, line_ + 1}, "the line is too long");
    if (!refill()) {
      if (searched == 0) return std::nullopt;
      buffer_ += ending;
    }
    end = buffer_.find(ending, start_ + searched);
  }
  std::string_view line(&buffer_[start_], end - start_);
  if (line.ends_with('\r')) line.remove_suffix(1);
  start_ = end + 1;
  ++line_;
  return line;
}

std::string_view InputFile::peek_all(std::size_t limit) {
  const std::string_view rest = peek(limit + 1);
  if (rest.size() > limit) {
    throw InputError({name_}, "is larger than " + format_bytes(static_cast<Count>(limit)));
  }
  return rest;
}

std::string InputFile::read_all(std::size_t limit) {
  std::string rest(peek_all(limit));
  start_ = buffer_.size();
  return rest;
}

}  // namespace xsim
