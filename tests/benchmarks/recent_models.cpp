#include <fmt/format.h>

#include <iostream>
#include <set>

#include "sim/report/text_table.hpp"
#include "tests/benchmarks/benchmarks.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/support/inputs.hpp"

namespace xsim::test {

void benchmark_recent_models() {
  const std::string folder = source_path("../shared/models/recent");
  if (!std::filesystem::exists(folder)) {
    std::cout << "the reference data is absent, so no recent model is timed\n";
    return;
  }
  std::set<std::filesystem::path> files;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    const bool is_config = path.extension() == ".json" && path.stem().extension() != ".expected";
    if (is_config || path.extension() == ".gguf") files.insert(path);
  }
  std::vector<TextRow> rows{
      {"2,048 + 128 tokens", "npu", "memory", "5 s, 200 MiB", "h100", "10 s"}};
  for (const std::filesystem::path& path : files) {
    // There are too many to take the median of three.
    const auto on = [&](const char* chip) {
      return must_spawn({xsim_program(), chip, path, "--jobs", "1"});
    };
    const Process npu = on("npu");
    const Process h100 = on("h100");
    rows.push_back({path.filename(), fmt::format("{:.2f} s", npu.cpu_s),
                    fmt::format("{:.0f} MiB", npu.peak_mib),
                    verdict(npu.cpu_s <= 5 && npu.peak_mib <= 200),
                    fmt::format("{:.2f} s", h100.cpu_s), verdict(h100.cpu_s <= 10)});
  }
  write_columns(rows, "lrrlrl", std::cout);
}

}  // namespace xsim::test
