#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/json.hpp"
#include "sim/report/text_table.hpp"
#include "sim/studies/capacity/capacity.hpp"

namespace xsim {
namespace {

std::vector<Fields> tried_rows(const Capacity& capacity) {
  std::vector<Fields> rows;
  for (const auto& [batch, result] : capacity.tried) {
    Fields& row = rows.emplace_back(Fields{{"batch", batch}});
    std::ranges::copy(llm_fields(*result.llm), std::back_inserter(row));
    row.emplace_back("largest", batch == capacity.batch);
  }
  return rows;
}

void write_as_json(const Capacity& capacity, std::ostream& out) {
  const RunResult& any = capacity.tried.begin()->second;
  Json document{{"machine", any.machine},
                {"workload", any.workload},
                {"fidelity", name_in(fidelity_names, any.fidelity)},
                {"batch", capacity.batch},
                {"limited_by", capacity.limited_by},
                {"largest_batch_that_fits", capacity.largest_that_fits}};
  for (const Fields& row : tried_rows(capacity)) document["tried"].push_back(to_json(row));
  write_document(document, out);
}

std::string answer_of(const Capacity& capacity) {
  const std::string subject =
      capacity.batch == 0 ? "even one sequence"
                          : fmt::format("the largest batch is {}; one more", capacity.batch);
  if (capacity.limited_by == "memory") return subject + " does not fit";
  return fmt::format("{} takes too long {} ({} would fit)", subject,
                     capacity.limited_by == "tpot" ? "for each token" : "to the first token",
                     capacity.largest_that_fits);
}

void write_as_table(const Capacity& capacity, std::ostream& out) {
  const RunResult& any = capacity.tried.begin()->second;
  out << fmt::format("{} on {}: {}\n\n", printable(any.workload), printable(any.machine),
                     answer_of(capacity));
  std::vector<TextRow> rows{{"batch", "a token", "first token", "tokens/s", "memory a chip", ""}};
  for (const auto& [batch, result] : capacity.tried) {
    const LlmResult& llm = *result.llm;
    rows.push_back({std::to_string(batch), llm.tpot_s ? format_seconds(*llm.tpot_s) : "-",
                    format_seconds(llm.ttft_s), format_plain(llm.tokens_per_s),
                    format_bytes(llm.memory_bytes_per_chip),
                    batch == capacity.batch ? "the largest" : ""});
  }
  write_columns(rows, "rrrrrl", out);
  out << "\nthis is one static batch; `xsim plan` sizes a system that batches continuously\n";
  if (any.fidelity == Fidelity::roofline)
    out << "\nthese times are the roofline's lower bounds, so the real batch may be much smaller\n";
}

}  // namespace

void write_capacity(const Capacity& capacity, Format format, std::ostream& out) {
  switch (format) {
    case Format::table: write_as_table(capacity, out); break;
    case Format::json: write_as_json(capacity, out); break;
    case Format::csv: write_csv_rows(tried_rows(capacity), out); break;
  }
}

}  // namespace xsim
