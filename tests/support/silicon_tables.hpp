#pragma once

#include <algorithm>
#include <filesystem>

#include "tests/support/inputs.hpp"

namespace xsim::test {

/// A table of the reference data, and the config that was fitted to its even rows.
struct SiliconTable {
  std::string name;
  std::string path;
  std::string fit;
};

/// Empty without the reference data.
inline std::vector<SiliconTable> silicon_tables() {
  std::vector<SiliconTable> tables;
  for (const auto& fit : std::filesystem::directory_iterator(source_path("configs/fits"))) {
    const std::string name = fit.path().stem();
    const std::string path = source_path("../shared/silicon/" + name + ".csv");
    if (std::filesystem::exists(path)) tables.push_back({name, path, fit.path()});
  }
  std::ranges::sort(tables, {}, &SiliconTable::name);
  return tables;
}

}  // namespace xsim::test
