#include "sim/frontend/llm/model_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

using Path = std::filesystem::path;

bool is_plain_file(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

std::optional<std::string> model_in_folder(const Path& folder, const Location& mentioned) {
  if (is_plain_file(folder / "config.json")) return folder / "config.json";
  std::vector<std::string> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    const bool is_later_part =
        name.find("-of-") != std::string::npos && name.find("-00001-of-") == std::string::npos;
    // llama.cpp keeps a vision tower in a file of its own.
    if (is_gguf(name) && !is_later_part && !name.starts_with("mmproj")) files.push_back(name);
  }
  if (files.empty()) return std::nullopt;
  if (files.size() == 1) return folder / files.front();
  std::ranges::sort(files);
  throw InputError(mentioned, printable(fmt::format("{} has several GGUF files; name one of {}",
                                                    folder.string(), fmt::join(files, ", "))));
}

Path hub_cache() {
  for (const auto& [variable, inside] : {std::pair("HF_HUB_CACHE", ""),
                                         {"HUGGINGFACE_HUB_CACHE", ""},
                                         {"HF_HOME", "hub"},
                                         {"XDG_CACHE_HOME", "huggingface/hub"},
                                         {"HOME", ".cache/huggingface/hub"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0')
      return Path(value) / inside;
  }
  return {};
}

/// The snapshot that `main` names, or else the first by name.
std::optional<std::string> cached_model(const std::string& name, const Location& mentioned) {
  const Path model = hub_cache() / fmt::format("models--{}", fmt::join(split(name, "/"), "--"));
  std::string revision;
  if (is_plain_file(model / "refs/main")) std::ifstream(model / "refs/main") >> revision;
  if (!revision.empty()) return model_in_folder(model / "snapshots" / revision, mentioned);
  std::error_code ignored;
  const std::vector<Path> snapshots(
      std::filesystem::directory_iterator(model / "snapshots", ignored), {});
  return snapshots.empty() ? std::nullopt : model_in_folder(std::ranges::min(snapshots), mentioned);
}

}  // namespace

std::string find_model_file(const SearchPath& search_path, const std::string& name,
                            const Location& mentioned) {
  try {
    return find_file(search_path, name, mentioned);
  } catch (const InputError&) {
    const Path folder = (mentioned.line > 0 ? Path(mentioned.source).parent_path() : Path()) / name;
    if (const auto found = model_in_folder(folder, mentioned)) return *found;
    if (const auto found = cached_model(name, mentioned)) return *found;
    if (std::error_code ignored; std::filesystem::is_directory(folder, ignored))
      throw InputError(mentioned,
                       quote(name) + " is a folder without a config.json or a GGUF file");
    const bool is_hub_name = split(name, "/").size() == 2 && !name.starts_with('/') &&
                             !name.starts_with('.') && !is_json(name) && !is_gguf(name) &&
                             !name.ends_with(".yaml");
    if (!is_hub_name) throw;
    throw InputError(mentioned,
                     fmt::format("no such file, and the Hugging Face cache in {} has no {}; "
                                 "xsim downloads nothing",
                                 printable(hub_cache().string()), quote(name)));
  }
}

std::optional<std::string> quantization_file_beside(const std::string& config) {
  if (Path(config).filename() != "config.json") return std::nullopt;
  for (const char* name : {"hf_quant_config.json", "quantize_config.json", "quant_config.json"}) {
    if (Path beside = Path(config).replace_filename(name); is_plain_file(beside)) return beside;
  }
  return std::nullopt;
}

bool is_gguf(const std::string& path) { return lower(path).ends_with(".gguf"); }

bool is_json(const std::string& path) { return lower(path).ends_with(".json"); }

}  // namespace xsim
