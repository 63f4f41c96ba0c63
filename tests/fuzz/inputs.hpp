#pragma once

#include "sim/input/yaml_reader.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/inputs.hpp"

// From a fuzzer's bytes to files and flags, and from the tree's files to seeds.
namespace xsim::fuzz {

/// Writes a file into this process's folder and returns its path.
std::string saved(const std::string& name, const std::string& bytes);

/// Throws InputError if the text could name a file outside that folder and the bundled ones.
void refuse_outside_paths(const std::string& text);

/// A file, a second one that it may name as "base", and a `--set` on each further line.
struct Documents {
  /// The parts of `input` lie between form feeds. The first is saved as `name`.
  Documents(const std::string& name, const std::string& input);

  std::string path;
  std::vector<Override> sets;
};

/// The starts of the files under a folder of the tree, without their comment lines. A folder that
/// is absent, as the reference data may be, has none.
std::vector<std::string> samples(const std::string& folder, const std::string& suffix,
                                 std::size_t max_lines = 200);

std::vector<std::string> joined(std::initializer_list<std::vector<std::string>> lists);

}  // namespace xsim::fuzz
