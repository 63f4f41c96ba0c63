#pragma once

#include <filesystem>
#include <iosfwd>

#include "sim/input/yaml_reader.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// A config that extends another and changes a few keys. What is simulated and what is written are
/// the same document.
class FittedConfig {
 public:
  /// `sets` are the user's changes, which the result keeps.
  FittedConfig(const std::string& original, std::vector<Override> sets);

  [[nodiscard]] FittedConfig with_stack(const Node& name) const;
  [[nodiscard]] FittedConfig with(Override change) const;
  /// Whether the user has named a stack.
  [[nodiscard]] bool pins_stack() const;

  [[nodiscard]] Machine machine() const;
  [[nodiscard]] bool is_read_from(const std::filesystem::path& file) const;
  /// For a file at `path`, to which the files that it names are made relative.
  void write(const Calibration& calibration, const std::filesystem::path& path,
             std::ostream& out) const;

 private:
  [[nodiscard]] Node document() const;

  std::string original_;
  std::vector<Override> changes_;
};

}  // namespace xsim
