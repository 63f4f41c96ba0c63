#include "sim/report/report.hpp"

namespace xsim {

void write_run(const RunResult& result, Format format, bool all_ops, std::ostream& out) {
  switch (format) {
    case Format::table: write_table(result, all_ops, out); break;
    case Format::json: write_json(result, out); break;
    case Format::csv: write_csv(result, out); break;
  }
}

}  // namespace xsim
