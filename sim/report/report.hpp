#pragma once

#include <iosfwd>

#include "sim/base/result.hpp"

namespace xsim {

enum class Format { table, json, csv };

/// With `all_ops` false, a long list of ops is cut to those that take most time, to fit a screen.
void write_table(const RunResult& result, bool all_ops, std::ostream& out);
void write_json(const RunResult& result, std::ostream& out);
void write_csv(const RunResult& result, std::ostream& out);
void write_run(const RunResult& result, Format format, bool all_ops, std::ostream& out);

}  // namespace xsim
