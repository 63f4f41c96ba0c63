#pragma once

// What every test file includes.

#include <fmt/format.h>

#include <filesystem>

#include "sim/base/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace xsim::test {

/// The message of the InputError that `action` throws.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no error)";
}

inline std::string shared_path(const std::string& relative) {
  return source_path("../shared/" + relative);
}

/// The reference data lies beside the checkout. CI must have it; elsewhere its tests are skipped.
inline bool has_reference_data() {
  if (std::filesystem::exists(shared_path("memory"))) return true;
  if (std::getenv("XSIM_REQUIRE_REFERENCE_DATA") != nullptr) FAIL("../shared is missing");
  WARN("the reference data is absent");
  return false;
}

constexpr std::array<const char*, 9> dram_standards{"ddr4", "ddr5",  "lpddr4", "lpddr5", "gddr6",
                                                    "hbm2", "hbm2e", "hbm3",   "hbm3e"};

/// A machine of one bundled DRAM standard, whose component is named "memory".
inline Machine dram_standard(const std::string& name, const Sets& sets = {}) {
  return machine("components/" + name, sets);
}

/// `pattern` so many times, with {0} for the iteration's number and {1} for the next one's.
inline std::string repeated(int times, const std::string& pattern) {
  std::string text;
  for (int i = 0; i < times; ++i) text += fmt::format(fmt::runtime(pattern), i, i + 1);
  return text;
}

/// A tile trace that runs one kernel once.
inline std::string one_kernel(const std::string& attributes, const std::string& body) {
  return fmt::format("xsim-trace 1\nkernel k {}\n{}\nend\nrun k\n", attributes, body);
}

}  // namespace xsim::test
