#include "sim/studies/validate/measurements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/studies/validate/row_case.hpp"

namespace xsim {
namespace {

/// "a100-pcie" and "A100_PCIe" are one name.
std::string folded(std::string_view name) {
  std::string letters = lower(name);
  std::erase_if(letters,
                [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  return letters;
}

std::vector<std::string> devices_in(const Sheet& sheet) {
  std::vector<std::string> devices;
  std::set<std::string> seen;
  for (const SheetRow& row : sheet.rows) {
    const std::string device = sheet.cell(row, "device");
    if (!device.empty() && seen.insert(folded(device)).second) devices.push_back(device);
  }
  return devices;
}

/// Takes out the headings, remarks and totals between the rows.
void drop_other_rows(Sheet& sheet) {
  const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
  std::erase_if(sheet.rows, [&](const SheetRow& row) {
    const std::string& first = *std::ranges::find_if(row.cells, is_filled);
    const bool is_total = is_total_label(first);
    const bool is_title = std::ranges::count_if(row.cells, is_filled) == 1 &&
                          first.find_first_not_of("0123456789.,-") != std::string::npos &&
                          !is_op_kind(sheet.cell(row, "op")) && !is_spreadsheet_error(first);
    if (is_total || is_title)
      sheet.omissions.skip_line(row.where, first, is_total ? "as a row of totals" : "as a title");
    if (!is_title) note_summary_label(first, row.where, sheet.omissions);
    return is_total || is_title;
  });
}

double positive_number(const CaseRow& row, const std::string& column) {
  return located(row.row->where, column, [&] {
    const std::string text = row.value(column);
    if (text.empty()) throw ValueError("is missing");
    const double value = parse_number(text);
    if (!std::isfinite(value) || value <= 0)
      throw ValueError("must be above zero, and it is " + quote(text));
    return value;
  });
}

double model_time_us(const CaseRow& row) {
  const std::string metric = lower(row.value("metric"));
  const double value = positive_number(row, "value");
  if (metric == "first_token_ms") return value * 1e3;
  if (metric != "output_tokens_per_s_per_gpu") {
    throw InputError(
        row.row->where,
        unknown_name("metric", metric, {"first_token_ms", "output_tokens_per_s_per_gpu"}));
  }
  const auto or_one = [&](const char* column) {
    return row.value(column).empty() ? 1 : positive_number(row, column);
  };
  return 1e6 * or_one("batch") * positive_number(row, "output_tokens") /
         (value * or_one("tensor_parallel") * or_one("pipeline_parallel") *
          or_one("data_parallel"));
}

}  // namespace

std::string choose_device(const std::vector<std::string>& devices, const std::string& asked,
                          const std::string& machine, const std::string& file) {
  const std::string wanted = folded(asked.empty() ? machine : asked);
  const auto same = std::ranges::find(devices, wanted, folded);
  if (same != devices.end()) return *same;
  if (!asked.empty())
    throw InputError({"--device"}, printable(file) + ": " + unknown_name("device", asked, devices));
  if (devices.size() <= 1) return devices.empty() ? "" : devices.front();
  const auto is_variant = [&](const std::string& name) { return folded(name).starts_with(wanted); };
  if (std::ranges::count_if(devices, is_variant) == 1)
    return *std::ranges::find_if(devices, is_variant);
  throw InputError({file},
                   printable(fmt::format("holds several devices: {}; pick one with --device",
                                         fmt::join(devices, ", "))));
}

std::vector<Measurement> Measurements::select(Rows which) const {
  std::vector<Measurement> chosen;
  std::ranges::copy_if(rows, std::back_inserter(chosen), [&](const Measurement& each) {
    return which == Rows::all || (each.row % 2 == 0) == (which == Rows::even);
  });
  return chosen;
}

Measurements read_measurements(const std::string& path, const std::string& device,
                               const std::string& machine) {
  Sheet sheet = read_sheet(path, {"time_us", "metric"});
  drop_other_rows(sheet);
  if (sheet.rows.empty()) throw InputError(sheet.where, "no measurement follows this header");
  const CaseTable table(sheet);
  const std::vector<std::string> devices = devices_in(sheet);

  Measurements measurements{
      choose_device(devices, device, machine, sheet.where.source), {}, table.ignored_columns()};
  for (const SheetRow& cells : sheet.rows) {
    const CaseRow row{&table, &cells};
    if (devices.size() > 1) {
      if (row.value("device").empty())
        throw InputError(cells.where, "device: is missing, and the file holds several");
      if (folded(row.value("device")) != folded(measurements.device)) continue;
    }
    const double time_us = table.is_of_ops() ? positive_number(row, "time_us") : model_time_us(row);
    // Ratios of such times, and their logarithms, stay finite. NaN fails this too.
    const bool is_plausible = time_us >= 1e-9 && time_us <= 1e15;
    if (!is_plausible) throw InputError(cells.where, "the time is out of range: 1e-9 to 1e15 us");
    measurements.rows.push_back(
        {measurements.rows.size(), cells.where,
         table.is_of_ops() ? op_case(row, sheet.omissions) : model_case(row), time_us});
  }
  if (const std::size_t others = sheet.rows.size() - measurements.rows.size();
      others > 0 && device.empty()) {
    measurements.warnings.push_back(
        fmt::format("{}: skipping {} of {} rows, whose device is not {}; --device picks another",
                    sheet.where.text(), others, sheet.rows.size(), quote(measurements.device)));
  }
  std::ranges::move(sheet.omissions.warnings(), std::back_inserter(measurements.warnings));
  return measurements;
}

}  // namespace xsim
