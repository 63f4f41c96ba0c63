#pragma once

#include <functional>
#include <optional>

#include "sim/base/output_file.hpp"

namespace xsim {

/// The output file of an optional flag. Construct it before the study, so that a bad path fails
/// early. With an empty path it does nothing.
class OptionalOutput {
 public:
  explicit OptionalOutput(const std::string& path) {
    if (!path.empty()) file_.emplace(path);
  }

  /// Null without a file.
  [[nodiscard]] std::ostream* stream() { return file_ ? &file_->stream() : nullptr; }

  void commit() {
    if (file_) file_->commit();
  }

  void save(const std::function<void(std::ostream&)>& contents) {
    if (file_) contents(file_->stream());
    commit();
  }

 private:
  std::optional<OutputFile> file_;
};

}  // namespace xsim
