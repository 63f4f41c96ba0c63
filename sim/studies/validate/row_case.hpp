#pragma once

#include <map>

#include "sim/input/sheet_numbers.hpp"
#include "sim/input/spreadsheet.hpp"
#include "sim/studies/validate/measurements.hpp"

// Turns a row of measurements into the workload that was timed.
namespace xsim {

/// A table of ops or of whole models: which of its columns are read, and how.
class CaseTable {
 public:
  /// `sheet` must outlive it.
  explicit CaseTable(const Sheet& sheet);

  [[nodiscard]] const Sheet& sheet() const { return *sheet_; }
  [[nodiscard]] bool is_of_ops() const { return is_of_ops_; }
  /// A cell without the marks that a spreadsheet gave its number. Throws InputError.
  [[nodiscard]] std::string value(const SheetRow& row, const std::string& column) const;
  /// Names the columns that hold something and are not read.
  [[nodiscard]] std::vector<std::string> ignored_columns() const;

 private:
  const Sheet* sheet_;
  bool is_of_ops_;
  std::vector<std::string> read_columns_;
  /// The number format of each column that holds one number per cell.
  std::map<std::string, NumberFormat> formats_;
};

struct CaseRow {
  const CaseTable* table;
  const SheetRow* row;

  [[nodiscard]] std::string value(const std::string& column) const {
    return table->value(*row, column);
  }
};

/// These throw InputError for a malformed row. One that is well formed but beyond xsim, such as an
/// op that it lacks, gets a reason instead of a workload.
Case op_case(const CaseRow& row, Omissions& omissions);
Case model_case(const CaseRow& row);

bool is_op_kind(std::string_view name);
bool is_collective(const std::string& op);

}  // namespace xsim
