#include "sim/studies/sweep/sweep_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/base/text.hpp"
#include "sim/report/csv.hpp"
#include "sim/report/text_table.hpp"
#include "sim/studies/common/design_digest.hpp"
#include "sim/studies/serve/serving_report.hpp"

namespace xsim {
namespace {

using Status = SweepPoint::Status;

/// Each column's name, and its place in a point's JSON.
std::vector<std::pair<std::string, std::string>> figure_columns(bool serves) {
  std::vector<std::pair<std::string, std::string>> columns;
  for (const char* name : {"status", "pareto", "error", "reason", "fits"})
    columns.emplace_back(name, name);
  if (serves) {
    for (const std::string name : {"area_mm2", "power_w"})
      columns.emplace_back(name, "total." + name);
    for (const auto& field : serving_fields({}))
      columns.emplace_back(field.first, "serving." + field.first);
    return columns;
  }
  RunResult any;
  any.ops.emplace_back();
  for (const auto& field : total_fields(any))
    columns.emplace_back(field.first, "total." + field.first);
  for (const auto& field : llm_fields({})) {
    if (field.first != "fits") columns.emplace_back(field.first, "llm." + field.first);
  }
  return columns;
}

TextRow figure_cells(const SweepPoint& point) {
  if (point.status == Status::failed) return {"", "", "", ""};
  const Merit& merit = point.merit;
  const std::string bound_mark = point.has_run() ? "" : ">";
  return {bound_mark + format_seconds(merit.time_s),
          bound_mark + format_measure(merit.energy_j, "J"), format_plain(merit.area_mm2) + " mm2",
          point.has_run() ? format_measure(share(merit.energy_j, merit.time_s), "W") : ""};
}

TextRow serving_cells(const Json& point) {
  if (!point.contains("serving")) return {"", "", "", ""};
  const Json& serving = point["serving"];
  const Json& cost = serving["cost_per_million_tokens"];
  return {format_seconds(serving["latency_s"]["p99"]),
          cost.is_null() ? format_measure(1e6 * serving["joules_per_token"].get<double>(), "J")
                         : fmt::format("{:.3g}", cost.get<double>()),
          format_plain(point["total"]["area_mm2"]) + " mm2",
          format_measure(point["total"]["power_w"], "W")};
}

}  // namespace

Json SweepReport::heading() const {
  Json axes = Json::object();
  for (const GridAxis& key : space.spec().vary) {
    for (const Node& value : key.values) axes[key.name].push_back(value.flow_text());
  }
  Json counts = Json::object();
  for (const Status status :
       {Status::pareto, Status::dominated, Status::infeasible, Status::screened, Status::failed}) {
    counts[std::string(SweepPoint{status, {}, "", ""}.status_name())] =
        std::ranges::count(points, status, &SweepPoint::status);
  }
  return {{"schema", 1},
          {"machine", space.machine_name()},
          {"workload", space.workload_name()},
          {"fidelity", name_in(fidelity_names, space.spec().fidelity)},
          {"axes", axes},
          {"counts", counts}};
}

Json SweepReport::entry(std::size_t i) const {
  const SweepPoint& point = points[i];
  Json entry;
  const std::vector<const Node*> values = space.values_at(i);
  for (std::size_t axis = 0; axis < values.size(); ++axis)
    entry["settings"][space.spec().vary[axis].name] = values[axis]->flow_text();
  entry["status"] = point.status_name();
  entry["pareto"] = point.status == Status::pareto;
  if (!point.reason.empty())
    entry[point.status == Status::failed ? "error" : "reason"] = point.reason;
  if (point.status == Status::screened) {
    entry["bound"] = {{"time_s", point.merit.time_s},
                      {"energy_j", point.merit.energy_j},
                      {"area_mm2", point.merit.area_mm2}};
  } else if (point.has_run()) {
    const std::optional<Json> record = store.find(point.key);
    if (!record) throw InputError({store.folder()}, "a stored point is gone; run the sweep again");
    entry.update(*record);
  }
  return entry;
}

Json SweepReport::summary() const {
  Json document = heading();
  for (std::size_t i = 0; i < points.size(); ++i) {
    Json point = entry(i);
    point.erase("llm");
    if (point.contains("total")) {
      Json shown;
      for (const char* name :
           {"time_s", "energy_j", "area_mm2", "power_w", "utilization", "bottleneck"})
        shown[name] = point["total"][name];
      point["total"] = std::move(shown);
    }
    document["points"].push_back(std::move(point));
  }
  return document;
}

void SweepReport::write_json(std::ostream& out) const {
  out << "{\n";
  const Json head = heading();
  for (const auto& [name, value] : head.items())
    out << "  \"" << name << "\": " << json_text(value) << ",\n";
  out << "  \"points\": [";
  for (std::size_t i = 0; i < points.size(); ++i)
    out << (i == 0 ? "\n    " : ",\n    ") << json_text(entry(i));
  out << "\n  ]\n}\n";
}

void SweepReport::write_csv(std::ostream& out) const {
  const auto columns = figure_columns(space.serves());
  std::vector<FieldValue> line;
  for (const GridAxis& key : space.spec().vary) {
    const bool is_taken =
        std::ranges::count(columns, key.name, &std::pair<std::string, std::string>::first) > 0;
    line.emplace_back(is_taken ? "settings." + key.name : key.name);
  }
  for (const auto& column : columns) line.emplace_back(column.first);
  write_csv_line(line, out);
  for (std::size_t i = 0; i < points.size(); ++i) {
    line.clear();
    for (const Node* value : space.values_at(i)) line.emplace_back(value->flow_text());
    const Json point = entry(i);
    for (const auto& column : columns) line.push_back(field_at(point, column.second));
    write_csv_line(line, out);
  }
}

void SweepReport::write_table(bool shows_all, std::ostream& out) const {
  constexpr std::size_t usual_rows = 18;
  constexpr std::size_t usual_failures = 3;
  std::vector<std::size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::pair(points[i].status, points[i].merit.time_s);
  });
  const auto count = [&](Status status) {
    return static_cast<std::size_t>(std::ranges::count(points, status, &SweepPoint::status));
  };
  if (!shows_all && order.size() > usual_rows) {
    // The whole front, and a few failures to show why they fail.
    const auto failures = order.end() - count(Status::failed);
    const std::size_t best = count(Status::pareto) > 0 ? count(Status::pareto) : usual_rows;
    order.erase(failures + std::min(count(Status::failed), usual_failures), order.end());
    order.erase(order.begin() + std::min(best, points.size() - count(Status::failed)),
                order.begin() + (points.size() - count(Status::failed)));
  }
  std::vector<TextRow> rows{names_in(space.spec().vary)};
  rows[0].insert(rows[0].end(),
                 {space.serves() ? "p99 latency" : "time",
                  space.serves() ? "a million tokens" : "energy", "area", "power", ""});
  for (const std::size_t i : order) {
    TextRow& row = rows.emplace_back();
    for (const Node* value : space.values_at(i)) row.push_back(value->flow_text());
    std::ranges::copy(space.serves() ? serving_cells(entry(i)) : figure_cells(points[i]),
                      std::back_inserter(row));
    row.push_back(fmt::format("{}{}{}", points[i].status_name(),
                              points[i].reason.empty() ? "" : ": ", points[i].reason));
  }
  const Json head = heading();
  std::vector<std::string> counts;
  for (const auto& [name, number] : head["counts"].items()) {
    if (number != 0) counts.push_back(format_count(number) + ' ' + name);
  }
  out << fmt::format("{} on {}, {} fidelity: {}\n\n", printable(space.workload_name()),
                     printable(space.machine_name()), head["fidelity"].get<std::string>(),
                     fmt::join(counts, ", "));
  write_columns(rows, std::string(space.spec().vary.size() + 4, 'r') + 'l', out);
  if (order.size() < points.size())
    out << fmt::format("\n--all shows the other {} points.\n",
                       format_count(points.size() - order.size()));
}

void SweepReport::write(Format format, bool shows_all, std::ostream& out) const {
  switch (format) {
    case Format::table: write_table(shows_all, out); break;
    case Format::json: write_json(out); break;
    case Format::csv: write_csv(out); break;
  }
}

std::filesystem::path SweepReport::save() const {
  std::string digest = digest_of(json_text(heading()));
  for (const SweepPoint& point : points)
    digest =
        digest_of(fmt::format("{}{}{}{}", digest, point.key, point.status_name(), point.reason));
  std::filesystem::path path = store.folder() / fmt::format("sweep-{:.12}.json", digest);
  store.write(path, [&](std::ostream& out) { write_json(out); });
  return path;
}

}  // namespace xsim
