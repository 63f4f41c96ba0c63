#include "sim/input/bundled.hpp"

#include <algorithm>
#include <cstdlib>

#include "sim/base/text.hpp"
#include "sim/input/library_data.hpp"

namespace xsim {

namespace fs = std::filesystem;

namespace {

bool is_readable_file(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !fs::is_directory(path, ignored);
}

}  // namespace

SearchPath machine_search_path() {
  return {"machine", {"configs", "configs/memory", "configs/components"}};
}
SearchPath part_search_path() { return {"part", {"configs/components", "configs"}}; }
SearchPath stack_search_path() { return {"stack", {"configs/stacks", "configs"}}; }
SearchPath engine_search_path() { return {"engine", {"configs/engines"}}; }
SearchPath workload_search_path() { return {"workload", {"workloads", "workloads/models"}}; }
SearchPath family_search_path() { return {"family", {"workloads/families"}}; }
SearchPath model_search_path() { return {"model", {"workloads/models", "workloads"}}; }

fs::path data_root() {
  if (const char* chosen = std::getenv("XSIM_DATA")) return chosen;
  if (!library_data_root().empty()) return library_data_root();
  std::error_code ignored;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
  // The program is PREFIX/bin/xsim or CHECKOUT/build/xsim, unless it was built somewhere else.
  for (const fs::path& folder : {prefix / "share/xsim", prefix}) {
    if (fs::exists(folder / "configs/components", ignored)) return folder;
  }
  return XSIM_SOURCE_DIR;
}

std::vector<std::string> bundled_names(const SearchPath& search_path) {
  std::vector<std::string> names;
  for (const std::string& folder : search_path.folders) {
    // A parent folder is searched only so that "components/hbm2e" is found.
    if (search_path.folders.front().starts_with(folder + '/')) continue;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(data_root() / folder, ignored)) {
      if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
    }
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

std::optional<std::string> find_bundled(const SearchPath& search_path, const std::string& name) {
  // Appending an absolute path would replace the folder.
  if (fs::path(name).is_absolute()) return std::nullopt;
  for (const std::string& folder : search_path.folders) {
    const bool is_parent = search_path.folders.front().starts_with(folder + '/');
    if (is_parent && name.find('/') == std::string::npos) continue;
    for (const char* suffix : {"", ".yaml"}) {
      const fs::path path = data_root() / folder / (lower(name) + suffix);
      if (is_readable_file(path)) return path.lexically_normal();
    }
  }
  return std::nullopt;
}

bool is_inline_document(const std::string& name) {
  return name.starts_with('{') && name.ends_with('}') && !is_readable_file(name);
}

std::string find_file(const SearchPath& search_path, const std::string& name,
                      const Location& mentioned) {
  const bool in_a_file = mentioned.line > 0;
  if (name == "-" && !in_a_file) return name;
  if (mentioned.source.empty() && is_inline_document(name)) return name;
  const fs::path folder = in_a_file ? fs::path(mentioned.source).parent_path() : fs::path();
  for (const char* suffix : {"", ".yaml"}) {
    const fs::path path = folder / (name + suffix);
    std::error_code ignored;
    // "extends: npu" in a user's own npu.yaml means the bundled one.
    if (in_a_file && fs::equivalent(path, mentioned.source, ignored) &&
        find_bundled(search_path, name)) {
      break;
    }
    if (is_readable_file(path)) return path;
  }
  if (std::optional<std::string> bundled = find_bundled(search_path, name)) return *bundled;
  if (search_path.folders.empty()) throw InputError(mentioned, "no such file: " + quote(name));
  throw InputError(
      mentioned, "no such file, and " +
                     unknown_name("bundled " + search_path.what, name, bundled_names(search_path)));
}

}  // namespace xsim
