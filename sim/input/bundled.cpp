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

Shelf machine_shelf() { return {"machine", {"configs", "configs/memory", "configs/components"}}; }
Shelf part_shelf() { return {"part", {"configs/components", "configs"}}; }
Shelf stack_shelf() { return {"stack", {"configs/stacks", "configs"}}; }
Shelf workload_shelf() { return {"workload", {"workloads", "workloads/models"}}; }
Shelf family_shelf() { return {"family", {"workloads/families"}}; }
Shelf model_shelf() { return {"model", {"workloads/models", "workloads"}}; }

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

std::vector<std::string> bundled_names(const Shelf& shelf) {
  std::vector<std::string> names;
  for (const std::string& folder : shelf.folders) {
    // A parent folder is searched only so that "components/hbm2e" is found.
    if (shelf.folders.front().starts_with(folder + '/')) continue;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(data_root() / folder, ignored)) {
      if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
    }
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

std::optional<std::string> find_bundled(const Shelf& shelf, const std::string& name) {
  // Appended to a folder, such a path would take its place.
  if (fs::path(name).is_absolute()) return std::nullopt;
  for (const std::string& folder : shelf.folders) {
    const bool is_parent = shelf.folders.front().starts_with(folder + '/');
    if (is_parent && name.find('/') == std::string::npos) continue;
    for (const char* suffix : {"", ".yaml"}) {
      const fs::path path = data_root() / folder / (lower(name) + suffix);
      if (is_readable_file(path)) return path.lexically_normal();
    }
  }
  return std::nullopt;
}

std::string find_file(const Shelf& shelf, const std::string& name, const Location& mentioned) {
  const bool in_a_file = mentioned.line > 0;
  if (name == "-" && !in_a_file) return name;
  const fs::path folder = in_a_file ? fs::path(mentioned.source).parent_path() : fs::path();
  for (const char* suffix : {"", ".yaml"}) {
    const fs::path path = folder / (name + suffix);
    std::error_code ignored;
    // "extends: npu" in a user's own npu.yaml means the bundled one.
    if (in_a_file && fs::equivalent(path, mentioned.source, ignored) && find_bundled(shelf, name)) {
      break;
    }
    if (is_readable_file(path)) return path;
  }
  if (std::optional<std::string> bundled = find_bundled(shelf, name)) return *bundled;
  if (shelf.folders.empty()) throw InputError(mentioned, "no such file: " + quote(name));
  throw InputError(mentioned, "no such file, and " + unknown_name("bundled " + shelf.what, name,
                                                                  bundled_names(shelf)));
}

}  // namespace xsim
