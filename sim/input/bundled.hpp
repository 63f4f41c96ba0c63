#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/error.hpp"

namespace xsim {

/// A kind of file that ships with xsim, and the folders that hold it.
struct SearchPath {
  std::string what;
  std::vector<std::string> folders;
};

SearchPath machine_search_path();
SearchPath part_search_path();
SearchPath stack_search_path();
SearchPath engine_search_path();
SearchPath workload_search_path();
SearchPath model_search_path();
SearchPath family_search_path();

/// The folder that holds `configs` and `workloads`.
std::filesystem::path data_root();

std::vector<std::string> bundled_names(const SearchPath& search_path);
std::optional<std::string> find_bundled(const SearchPath& search_path, const std::string& name);

/// Whether `name` is itself a document, such as `{extends: npu}`, rather than a file's name.
bool is_inline_document(const std::string& name);

/// Finds `name` as a path, relative to the file that mentions it, or else on the search path.
std::string find_file(const SearchPath& search_path, const std::string& name,
                      const Location& mentioned);

}  // namespace xsim
