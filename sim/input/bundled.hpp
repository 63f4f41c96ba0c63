#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/error.hpp"

namespace xsim {

/// A kind of file that ships with xsim, and the folders that hold it.
struct Shelf {
  std::string what;
  std::vector<std::string> folders;
};

Shelf machine_shelf();
Shelf part_shelf();
Shelf stack_shelf();
Shelf workload_shelf();
Shelf model_shelf();
Shelf family_shelf();

/// The folder that holds `configs` and `workloads`.
std::filesystem::path data_root();

std::vector<std::string> bundled_names(const Shelf& shelf);
std::optional<std::string> find_bundled(const Shelf& shelf, const std::string& name);

/// Finds `name` as a path, relative to the file that mentions it, or else on the shelf.
std::string find_file(const Shelf& shelf, const std::string& name, const Location& mentioned);

}  // namespace xsim
