#include "sim/config/yaml_reader.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "sim/core/input_file.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace xsim {
namespace {

constexpr Count format_version = 1;
constexpr std::size_t deepest_nesting = 64;
constexpr std::size_t most_values = 1'000'000;
constexpr std::size_t most_keys = 10'000;
constexpr const char* too_many_values = "the file has over a million values";
constexpr const char* too_deep = "the nesting is too deep";

/// Builds Nodes from the parser's events, which keep the repeated keys that its own tree hides.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string source) : source_(std::move(source)) {}

  Node take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(make(Node::Kind::empty, mark), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw InputError(at(mark), "an alias refers to what holds it");
    count_copy(found->second, open_.size(), at(mark));
    add(found->second, YAML::NullAnchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = make(Node::Kind::scalar, mark);
    node.text = value;
    add(std::move(node), anchor);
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
  struct Open {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Node> key{};
    /// The line of each key, in lower case.
    std::map<std::string, std::int64_t> lines{};
  };

  /// A few aliases can stand for a tree of any size, so a copy is counted before it is made.
  void count_copy(const Node& node, std::size_t depth, const Location& where) {
    if (++values_ > most_values) throw InputError(where, too_many_values);
    copied_bytes_ += node.key.size() + node.text.size();
    if (copied_bytes_ > largest_text_file)
      throw InputError(where, "the file's aliases stand for over 16 MiB");
    if (depth == deepest_nesting && !node.children.empty()) throw InputError(where, too_deep);
    for (const Node& child : node.children) count_copy(child, depth + 1, where);
  }

  Node make(Node::Kind kind, const YAML::Mark& mark) {
    if (++values_ > most_values) throw InputError(at(mark), too_many_values);
    Node node;
    node.kind = kind;
    node.where = at(mark);
    return node;
  }

  void open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    if (open_.size() == deepest_nesting) throw InputError(at(mark), too_deep);
    open_.push_back({make(kind, mark), anchor});
  }

  void close() {
    Open finished = std::move(open_.back());
    open_.pop_back();
    if (std::optional<Node> merged = finished.node.take("<<")) merge(finished, *merged);
    add(std::move(finished.node), finished.anchor);
  }

  static void merge(Open& map, const Node& merged) {
    if (merged.kind == Node::Kind::list) {
      for (const Node& each : merged.children) merge(map, each);
      return;
    }
    merged.expect_map("what << merges");
    for (const Node& child : merged.children) {
      if (note_key(map, child.key, child.where)) map.node.children.push_back(child);
    }
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_copy(node, open_.size(), node.where);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.kind == Node::Kind::list) {
      node.key.clear();
      parent.node.children.push_back(std::move(node));
    } else if (parent.key) {
      node.key = parent.key->text;
      node.where = parent.key->where;
      parent.node.children.push_back(std::move(node));
      parent.key.reset();
    } else {
      check_key(parent, node);
      parent.key = std::move(node);
    }
  }

  /// Whether it is new.
  static bool note_key(Open& map, const std::string& key, const Location& where) {
    const bool is_new = map.lines.emplace(lower(key), where.line).second;
    if (map.lines.size() > most_keys) throw InputError(where, "the map has too many keys");
    return is_new;
  }

  static void check_key(Open& map, const Node& key) {
    if (key.kind != Node::Kind::scalar) throw InputError(key.where, "a key must be plain text");
    if (!note_key(map, key.text, key.where)) {
      throw InputError(key.where, fmt::format("repeated key {}; it is first set on line {}",
                                              quote(key.text), map.lines.at(lower(key.text))));
    }
  }

  std::string source_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  Node root_;
  std::size_t values_ = 0;
  std::size_t copied_bytes_ = 0;
};

/// yaml-cpp takes seconds over a million values, and scans all that stands in brackets before it
/// reports any, which may take gigabytes. So the marks that start a value are counted first.
void check_number_of_values(std::string_view text, const std::string& source) {
  std::size_t marks = 0;
  char last = ' ';
  for (const char letter : text) {
    const bool is_mark = letter == ',' || letter == ':' || letter == '[' || letter == '{' ||
                         letter == '&' || (last == '-' && letter == ' ');
    if (is_mark && ++marks > most_values) throw InputError({source}, too_many_values);
    last = letter;
  }
}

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

/// YAML forbids tabs as indentation. They are taken if the usual widths that parse all agree.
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

}  // namespace

Node read_yaml_text(const std::string& text, const std::string& source) {
  check_number_of_values(text, source);
  std::istringstream stream(text);
  TreeBuilder builder(source);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    Node root = builder.take_root();
    if (root.kind == Node::Kind::empty) root.where = {source, 1};
    TreeBuilder second(source);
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
  InputFile file(path, largest_text_file);
  std::string text;
  while (const auto line = file.next_line()) {
    if (line->find('\0') != std::string_view::npos) throw InputError(file.where(), "is not text");
    text.append(*line).push_back('\n');
  }
  const bool has_tabs = with_tabs_as(2, text) != text;
  return (has_tabs ? read_with_tabs : read_yaml_text)(text, file.name());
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
  // Each of its values keeps a copy.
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
  if (path.size() > deepest_nesting) throw InputError(value.where, too_deep);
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
