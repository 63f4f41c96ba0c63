#include "sim/studies/common/design_digest.hpp"

#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "sim/base/text.hpp"
#include "sim/frontend/llm/checkpoint/gguf_header.hpp"
#include "sim/frontend/llm/family.hpp"
#include "sim/frontend/llm/model_files.hpp"
#include "sim/input/bundled.hpp"

namespace xsim {
namespace {

namespace fs = std::filesystem;

/// Concatenates length-prefixed strings, so that different sequences never hash the same input.
struct Row {
  std::string bytes;

  template <class... Values>
  void add(const Values&... values) {
    for (const std::string& text : {fmt::format("{}", values)...})
      bytes += fmt::format("{}:{}", text.size(), text);
  }

  void add_tree(const Node& node) {
    add(static_cast<int>(node.kind), node.key, node.text, node.children.size());
    for (const Node& child : node.children) add_tree(child);
  }
};

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* into) {
        static_cast<std::vector<std::string>*>(into)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

const std::size_t libraries_at_start = loaded_libraries().size();

void add_family_files(const Node& type, Row& row) {
  try {
    const Family family(type);
    for (const std::string& path : family.files()) row.add(digest_of_file(path));
  } catch (const InputError&) {
    row.add("no family");
  }
}

void add_named_files(const Node& node, const std::string& key, Row& row, int depth = 0) {
  for (const Node& child : node.children) add_named_files(child, lower(child.key), row, depth);
  if (key == "model_type") return add_family_files(node, row);
  const bool is_model = key == "model" || key == "extends";
  // Stops on a cyclic chain of files, which the loader reports.
  constexpr int longest_chain = 64;
  if (node.kind != Node::Kind::scalar || (!is_model && key != "file") || depth > longest_chain)
    return;
  std::string path;
  try {
    path = is_model ? find_model_file(model_search_path(), node.text, node.where)
                    : find_file({}, node.text, node.where);
  } catch (const InputError&) {
    // Either another value replaces this one, or the loader reports it.
    return;
  }
  row.add(digest_of_file(path));
  if (!is_model || is_gguf(path)) return;
  if (const auto beside = quantization_file_beside(path)) row.add(digest_of_file(*beside));
  add_named_files(read_yaml_file(path), "", row, depth + 1);
}

}  // namespace

/// A graph may hold gigabytes of weights, so a file is read again only once it has changed.
std::string digest_of_file(const fs::path& path) {
  static std::map<fs::path, std::pair<fs::file_time_type, std::string>> known;
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored))
    throw InputError({path}, "stored results are keyed by this, so it must be a plain file");
  auto& [written, digest] = known[path];
  if (const auto now = fs::last_write_time(path, ignored); digest.empty() || written != now) {
    std::ifstream file(path, std::ios::binary);
    std::string chunk(64 * KiB, '\0');
    Row row;
    // Only a GGUF file's header is ever read.
    const Count end = is_gguf(path) ? GgufHeader::max_bytes : INT64_MAX;
    for (Count at = 0; at < end && file.read(chunk.data(), std::ssize(chunk)).gcount() > 0;
         at += std::ssize(chunk))
      row.add(std::hash<std::string_view>()(std::string_view(chunk).substr(0, file.gcount())));
    written = now;
    digest = digest_of(row.bytes);
  }
  return digest;
}

std::string digest_of_program() {
  Row row;
  row.add(digest_of_file("/proc/self/exe"));
  const std::vector<std::string> libraries = loaded_libraries();
  for (std::size_t i = libraries_at_start; i < libraries.size(); ++i) {
    // The C library loads these to read UTF-16.
    if (libraries[i].find("/gconv/") == std::string::npos) row.add(digest_of_file(libraries[i]));
  }
  return digest_of(row.bytes);
}

std::string digest_of(const Machine& machine) {
  Row row;
  row.add(machine.name, fmt::to_string(fmt::join(machine.caveats, "\n")));
  for (const Setting& setting : machine.settings) row.add(setting.name, setting.text);
  for (const Component& component : machine.components) {
    const Costs& costs = component.costs;
    row.add(component.name, component.type->name, component.count, costs.area_mm2,
            costs.static_w.value_or(0));
    for (const std::size_t back : component.next) row.add(back);
    for (const auto& [counter, joules] : costs.joules) row.add(counter, joules);
    for (const Setting& setting : component.settings) row.add(setting.name, setting.text);
    std::vector<Node> keys = component.keys.children;
    std::ranges::sort(keys, {}, &Node::key);
    for (const Node& key : keys) row.add_tree(key);
  }
  return digest_of(row.bytes);
}

std::string digest_of(const Node& document, const WorkloadChanges& changes) {
  Row row;
  // A config.json's keys are read in another way.
  row.add(lower(document.where.source).ends_with(".json"));
  row.add_tree(document);
  add_named_files(document, "", row);
  if (const auto beside = quantization_file_beside(document.where.source))
    row.add(digest_of_file(*beside));
  for (const Override& change : changes.overrides) {
    row.add(fmt::to_string(fmt::join(change.path, "\n")));
    row.add_tree(change.value);
    add_named_files(change.value, lower(change.path.back()), row);
  }
  const auto name = [](std::optional<Dtype> dtype) { return dtype ? info(*dtype).name : ""; };
  row.add(name(changes.precision.weights), name(changes.precision.kv));
  for (const std::optional<Precision>& given : {changes.precision.base, changes.of_topologies}) {
    row.add(given.has_value());
    if (given)
      row.add(name(given->activations), name(given->weights), name(given->kv),
              name(given->block_input));
  }
  const SearchPath families = family_search_path();
  for (const std::string& family : bundled_names(families))
    row.add(digest_of_file(find_bundled(families, family).value_or(family)));
  return digest_of(row.bytes);
}

}  // namespace xsim
