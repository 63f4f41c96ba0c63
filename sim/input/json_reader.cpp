#include "sim/input/json_reader.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "sim/base/text.hpp"
#include "sim/input/tree_builder.hpp"

namespace xsim {
namespace {

/// Takes the parser's events, which keep the repeated keys that its own tree hides. They carry no
/// place, so that comes from how far the stream has been read.
class JsonEvents final : public nlohmann::json::json_sax_t {
 public:
  JsonEvents(const std::string& text, const std::string& source, std::int64_t first_line)
      : text_(text), stream_(text), where_{source, first_line} {}

  Node read() {
    nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json,
                              /*strict=*/true, /*ignore_comments=*/true);
    return tree_.take_root();
  }

  bool null() override { return add(tree_.null(token_start())); }
  bool boolean(bool value) override { return add_scalar(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add_scalar(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override {
    return add_scalar(std::to_string(value));
  }
  bool number_float(number_float_t /*value*/, const string_t& written) override {
    return add_scalar(written);
  }
  bool string(string_t& value) override { return add_scalar(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool key(string_t& name) override { return add_scalar(name); }
  bool start_object(std::size_t /*size*/) override { return open(Node::Kind::map); }
  bool end_object() override { return close(); }
  bool start_array(std::size_t /*size*/) override { return open(Node::Kind::list); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t read, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // The library's message starts with its own name for the error, and a place.
    std::string_view cause = error.what();
    const std::size_t dash = cause.find(" - ");
    cause.remove_prefix(dash != std::string::npos ? dash + 3 : cause.find(']') + 2);
    constexpr std::size_t longest_cause = 200;
    throw JsonSyntaxError(place_of(std::max<std::size_t>(1, std::min(read, text_.size())) - 1),
                          "not valid JSON: " + printable(cause.substr(0, longest_cause)));
  }

 private:
  bool add(Node node) {
    tree_.add(std::move(node));
    return true;
  }
  bool add_scalar(std::string text) { return add(tree_.scalar(std::move(text), token_start())); }
  bool open(Node::Kind kind) {
    tree_.open(kind, token_start());
    return true;
  }
  bool close() {
    token_start();
    return add(tree_.close());
  }

  /// The location of the token just read. Only blanks, separators and comments precede it.
  Location token_start() {
    const auto end = static_cast<std::size_t>(
        static_cast<std::streamoff>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in)));
    std::size_t start = token_end_;
    while ((start = text_.find_first_not_of(" \t\r\n,:", start)) < end && text_[start] == '/') {
      const std::string_view ending = text_.substr(start).starts_with("/*") ? "*/" : "\n";
      start = std::min(text_.find(ending, start + 2), end) + ending.size();
    }
    start = std::min(start, end - 1);
    // The parser reads one character past a number.
    const bool is_number = text_[start] == '-' || (text_[start] >= '0' && text_[start] <= '9');
    token_end_ = is_number ? end - 1 : end;
    return place_of(start);
  }

  /// Offsets must not decrease from call to call.
  Location place_of(std::size_t offset) {
    for (; counted_ < offset; ++counted_) {
      if (text_[counted_] != '\n') continue;
      ++where_.line;
      line_start_ = counted_ + 1;
    }
    where_.column = static_cast<int>(counted_ - line_start_) + 1;
    return where_;
  }

  std::string_view text_;
  std::istringstream stream_;
  TreeBuilder tree_{TreeBuilder::Syntax::json};
  Location where_;
  std::size_t token_end_ = 0;
  std::size_t counted_ = 0;
  std::size_t line_start_ = 0;
};

}  // namespace

Node read_json_text(const std::string& text, const std::string& source, std::int64_t first_line) {
  check_number_of_values(text, source);
  return JsonEvents(text, source, first_line).read();
}

}  // namespace xsim
