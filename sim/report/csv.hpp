#pragma once

#include <iosfwd>

#include "sim/report/fields.hpp"

namespace xsim {

/// One row for each op, and one for the total.
std::vector<Fields> csv_rows(const RunResult& result);
void write_csv_line(const std::vector<FieldValue>& values, std::ostream& out);
/// A column for each name that any row has, in the order in which they first appear.
void write_csv_rows(const std::vector<Fields>& rows, std::ostream& out);

}  // namespace xsim
