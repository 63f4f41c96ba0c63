#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/ir/graph/workload.hpp"

namespace xsim {

/// What a row says was run. A prediction sees this and never the time.
struct Case {
  /// An op's kind, or "llm".
  std::string op;
  /// "bf16", or "fp16/int4" when the weights or the KV cache differ.
  std::string dtype;
  /// The cells that describe the case, by column.
  std::vector<std::pair<std::string, std::string>> keys;
  /// Absent if xsim cannot express the row, and then `reason` says why.
  std::optional<Workload> workload;
  std::string reason;
};

struct Measurement {
  /// Counts from 0, among the rows of its device.
  std::size_t row = 0;
  Location where;
  Case subject;
  /// The measured time of one run.
  double time_us = 0;
};

enum class Rows { all, even, odd };

struct Measurements {
  /// Empty if the file names none.
  std::string device;
  std::vector<Measurement> rows;
  std::vector<std::string> warnings;

  [[nodiscard]] std::vector<Measurement> select(Rows which) const;
};

/// The one of a file's `devices` that was `asked` for, or else that of `machine`. Throws
/// InputError.
std::string choose_device(const std::vector<std::string>& devices, const std::string& asked,
                          const std::string& machine, const std::string& file);

/// Of a file that holds several devices, reads the rows of `device`; if that is empty, those of
/// the one device whose name begins with `machine`.
Measurements read_measurements(const std::string& path, const std::string& device = "",
                               const std::string& machine = "");

}  // namespace xsim
