#include "sim/input/yaml_reader.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "sim/base/input_file.hpp"
#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/input/bundled.hpp"
#include "sim/input/json_reader.hpp"
#include "sim/input/tree_builder.hpp"

namespace xsim {
namespace {

constexpr Count format_version = 1;

/// Takes the parser's events, which keep the repeated keys that its own tree hides.
class YamlEvents final : public YAML::EventHandler {
 public:
  explicit YamlEvents(std::string source) : source_(std::move(source)) {}

  Node take_root() { return tree_.take_root(); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(tree_.null(at(mark)), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw InputError(at(mark), "an alias refers to what holds it");
    tree_.count_copy(found->second, at(mark));
    tree_.add(found->second);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add(tree_.scalar(value, at(mark)), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::list, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Node::Kind::map, mark, anchor);
  }
  void OnMapEnd() override { close(); }

  [[nodiscard]] Location at(const YAML::Mark& mark) const {
    return {source_, mark.line + 1, mark.column + 1};
  }

 private:
  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    tree_.open(kind, at(mark));
    open_anchors_.push_back(anchor);
  }

  void close() {
    add(tree_.close(), open_anchors_.back());
    open_anchors_.pop_back();
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      tree_.count_copy(node, node.where);
      anchors_[anchor] = node;
    }
    tree_.add(std::move(node));
  }

  std::string source_;
  TreeBuilder tree_{TreeBuilder::Syntax::yaml};
  std::vector<YAML::anchor_t> open_anchors_;
  std::map<YAML::anchor_t, Node> anchors_;
};

std::string with_tabs_as(std::size_t width, std::string_view text) {
  std::string result;
  bool is_indenting = true;
  for (const char letter : text) {
    is_indenting = letter == '\n' || (is_indenting && (letter == ' ' || letter == '\t'));
    const bool widens = is_indenting && letter == '\t';
    result.append(widens ? width : 1, widens ? ' ' : letter);
  }
  return result;
}

/// YAML forbids tabs as indentation. They are accepted if all usual tab widths that parse agree.
Node read_with_tabs(const std::string& text, const std::string& source) {
  std::optional<Node> read;
  std::exception_ptr failure;
  for (const std::size_t width : {2, 4, 8}) {
    std::optional<Node> own;
    try {
      own = read_yaml_text(with_tabs_as(width, text), source);
    } catch (const InputError&) {
      failure = std::current_exception();
      continue;
    }
    if (read && read->flow_text() != own->flow_text()) {
      const std::size_t tab = text.starts_with('\t') ? 0 : text.find("\n\t") + 1;
      throw InputError(
          {source, 1 + std::ranges::count(text.substr(0, tab), '\n')},
          "tabs and spaces are mixed, so the nesting depends on a tab's width; indent with spaces");
    }
    if (!read) read = std::move(own);
  }
  if (!read) std::rethrow_exception(failure);
  return *read;
}

Node read_yaml_document(const std::string& text, const std::string& source) {
  return (with_tabs_as(2, text) != text ? read_with_tabs : read_yaml_text)(text, source);
}

/// YAML takes a JSON comment for a part of the next key, which is then lost.
void refuse_json_comments(const Node& node) {
  if (node.key.starts_with("//") || node.key.starts_with("/*"))
    throw InputError(node.where, "a comment in YAML starts with #");
  std::ranges::for_each(node.children, refuse_json_comments);
}

/// YAML takes the 008 of `"size": 11,008` for a key without a value, and the size for 11.
void refuse_split_numbers(const Node& node) {
  if (node.kind == Node::Kind::empty && !node.key.empty() &&
      node.key.find_first_not_of("0123456789.") == std::string::npos) {
    throw InputError(node.where,
                     "a number has a comma; write 1.5 for a fraction, 1500 for thousands");
  }
  std::ranges::for_each(node.children, refuse_split_numbers);
}

/// What only looks like JSON may be YAML's flow style, which allows a trailing comma and the NaN
/// and Infinity that Python writes.
Node read_json_or_flow_yaml(const std::string& text, const std::string& source) {
  try {
    return read_json_text(text, source);
  } catch (const JsonSyntaxError& as_json) {
    Node read;
    try {
      read = read_yaml_document(text, source);
      refuse_json_comments(read);
    } catch (const InputError&) {
      if (lower(source).ends_with(".json")) throw JsonSyntaxError(as_json);
      throw;
    }
    refuse_split_numbers(read);
    return read;
  }
}

Node read_inline_document(const std::string& text) {
  Node document = read_json_or_flow_yaml(text, "inline");
  // A model is read as Hugging Face's config.json only if its source is a JSON file.
  const bool is_hugging_face =
      document.find("architectures") != nullptr || document.find("transformers_version") != nullptr;
  return is_hugging_face ? read_json_or_flow_yaml(text, "inline.json") : document;
}

}  // namespace

Node read_yaml_text(const std::string& text, const std::string& source) {
  check_number_of_values(text, source);
  std::istringstream stream(text);
  YamlEvents builder(source);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    Node root = builder.take_root();
    if (root.kind == Node::Kind::empty) root.where = {source, 1};
    YamlEvents second(source);
    if (parser.HandleNextDocument(second)) {
      const Node extra = second.take_root();
      if (extra.kind != Node::Kind::empty) {
        throw InputError(extra.where, "a second YAML document starts here; a file holds one");
      }
    }
    return root;
  } catch (const YAML::Exception& error) {
    throw InputError(builder.at(error.mark), "not valid YAML: " + printable(error.msg));
  }
}

Node read_yaml_file(const std::string& path) {
  if (is_inline_document(path)) return read_inline_document(path);
  InputFile file(path, largest_text_file);
  std::string text;
  while (const auto line = file.next_line()) {
    if (line->find('\0') != std::string_view::npos) throw InputError(file.where(), "is not text");
    text.append(*line).push_back('\n');
  }
  const bool may_be_json = lower(path).ends_with(".json") || trim(text).starts_with('{');
  return (may_be_json ? read_json_or_flow_yaml : read_yaml_document)(text, file.name());
}

void relocate(Node& node, const Location& where) {
  node.where = where;
  for (Node& child : node.children) relocate(child, where);
}

std::string yaml_string(const std::string& text) {
  YAML::Emitter emitter;
  return (emitter << YAML::DoubleQuoted << text).c_str();
}

Override parse_override(const std::string& assignment, std::string source) {
  if (source.empty()) source = "--set " + printable(assignment);
  // Every node of the value stores a copy of `source`, so its length is limited.
  constexpr std::size_t longest_source = 400;
  if (source.size() > longest_source) source.replace(longest_source, std::string::npos, "...");
  const Location where{std::move(source)};
  const std::size_t equals = assignment.find('=');
  Override result{split(trim(std::string_view(assignment).substr(0, equals)), "."), {}};
  if (equals == std::string::npos || result.path.empty()) {
    throw InputError(where, "write KEY=VALUE or COMPONENT.KEY=VALUE");
  }
  const std::string text(trim(std::string_view(assignment).substr(equals + 1)));
  if (text.starts_with('{') || text.starts_with('[')) {
    result.value = read_yaml_text(text, where.source);
  } else if (!text.empty()) {
    result.value = Node::scalar("", text, where);
  }
  relocate(result.value, where);
  return result;
}

void Override::apply(Node& map, std::size_t skipped) const {
  if (path.size() > max_nesting) throw InputError(value.where, nesting_too_deep);
  Node nested = value;
  nested.key = path.back();
  for (std::size_t depth = path.size() - 1; depth > skipped; --depth) {
    nested = Node{Node::Kind::map, path[depth - 1], "", {std::move(nested)}, value.where};
  }
  map.overlay(std::move(nested));
}

void take_format_version(Node& document) {
  const std::optional<Node> version = document.take("version");
  if (!version) return;
  located(version->where, "version", [&] {
    if (parse_count(version->value()) != format_version) {
      throw ValueError(
          fmt::format("this xsim reads version {}, not {}", format_version, version->text));
    }
  });
}

}  // namespace xsim
