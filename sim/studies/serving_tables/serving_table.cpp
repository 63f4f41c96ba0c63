#include "sim/studies/serving_tables/serving_table.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "sim/base/text.hpp"
#include "sim/frontend/llm/model.hpp"
#include "sim/frontend/precision.hpp"
#include "sim/input/bundled.hpp"
#include "sim/input/sheet_numbers.hpp"
#include "sim/input/spreadsheet.hpp"
#include "sim/serving/settings.hpp"

namespace xsim {
namespace {

const std::vector<std::string> header_columns{"tpot_ms", "ttft_ms", "metric", "last_token_ms"};
constexpr const char* offline_metric = "output_tokens_per_s";

/// Remembers which columns were read, so that the others get a warning.
class TableReader {
 public:
  explicit TableReader(const std::string& path)
      : sheet(read_sheet(path, header_columns)), numbers_(sheet.separator) {
    for (const SheetRow& row : sheet.rows) {
      for (const char* column : {"ttft_ms", "tpot_ms", "value", "measured"})
        numbers_.learn(sheet.cell(row, column), NumberKind::measure);
    }
  }

  std::string text(const SheetRow& row, const std::string& column) {
    read_.insert(column);
    return sheet.cell(row, column);
  }

  std::string needed(const SheetRow& row, const std::string& column) {
    std::string cell = text(row, column);
    if (cell.empty()) throw InputError(row.where, column + ": is missing");
    return cell;
  }

  /// Copies a count into `map`, if the row has it.
  void copy(const SheetRow& row, const std::string& column, Node& map, const std::string& key) {
    if (const std::string cell = text(row, column); !cell.empty())
      map.set(key,
              located(row.where, column, [&] { return numbers_.plain(cell, NumberKind::count); }));
  }

  double measure(const SheetRow& row, const std::string& column) {
    const std::string cell = needed(row, column);
    return located(row.where, column, [&] {
      const double value = parse_number(numbers_.plain(cell, NumberKind::measure));
      if (value < 1e-9 || value > 1e15) throw ValueError("is out of range: 1e-9 to 1e15");
      return value;
    });
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::vector<std::string> all = sheet.omissions.warnings();
    std::vector<std::string> ignored;
    for (const std::string& column : sheet.columns) {
      if (!column.empty() && !read_.contains(column)) ignored.push_back(quote(column));
    }
    if (!ignored.empty()) all.push_back(ignored_columns_warning(sheet.where, ignored));
    return all;
  }

  Sheet sheet;

 private:
  NumberFormat numbers_;
  /// These describe a row and do not change it. The layout's other degrees give `moe_tp`.
  std::set<std::string> read_{
      "device", "source",         "date",          "version",
      "moe_tp", "prefill_moe_tp", "decode_moe_tp", "llmservingsim_predicted"};
};

/// A bundled model also goes by its checkpoint's name, such as meta-llama/Llama-3.1-8B-Instruct.
std::string bundled_model(const std::string& written) {
  std::string name = lower(written.substr(written.rfind('/') + 1));
  for (const std::string_view suffix : {"-fp8", "-instruct"}) {
    if (name.ends_with(suffix)) name.erase(name.size() - suffix.size());
  }
  return find_bundled(model_search_path(), name) ? name : written;
}

void read_layout(TableReader& table, const SheetRow& row, const std::string& prefix, Node& map) {
  table.copy(row, prefix + "tp", map, "tensor_parallel");
  table.copy(row, prefix + "attention_dp", map, "data_parallel");
  table.copy(row, prefix + "moe_ep", map, "expert_parallel");
  // Ranks that split each expert among them are timed as if each had whole ones.
  if (const Node* data = map.find("data_parallel"); data != nullptr && data->text != "1") {
    const Node* tensor = map.find("tensor_parallel");
    map.set("expert_parallel", std::to_string(located(row.where, prefix + "attention_dp", [&] {
              return product(parse_count(data->text),
                             tensor != nullptr ? parse_count(tensor->text) : 1);
            })));
  }
}

Node llm_of_row(TableReader& table, const SheetRow& row) {
  Node llm = Node::map("llm", row.where);
  llm.set("model", bundled_model(table.needed(row, "model")));
  std::string dtype = lower(table.text(row, "dtype"));
  // A checkpoint that ships in 4 bits has its own format.
  if (dtype == "fp4") dtype = load_model(*llm.find("model")).quantization ? "" : "nvfp4";
  if (!dtype.empty() && dtype != "bf16") llm.set("linear_dtype", dtype);
  table.copy(row, "input_tokens", llm, "prompt_tokens");
  for (const char* key : {"output_tokens", "tensor_parallel", "pipeline_parallel", "data_parallel"})
    table.copy(row, key, llm, key);
  read_layout(table, row, table.sheet.has("decode_tp") ? "decode_" : "", llm);
  return llm;
}

/// Any key of `serving`, and `kv_dtype`, may be a column.
ServingRow run_of_row(TableReader& table, const SheetRow& row, Node serving) {
  for (const Parameter& key : serving::serving_parameters()) {
    if (key.domain.kind == Domain::Kind::integer) {
      table.copy(row, key.name, serving, key.name);
    } else if (const std::string cell = table.text(row, key.name); !cell.empty()) {
      serving.set(key.name, cell);
    }
  }
  table.copy(row, "decode_workers", serving, "replicas");
  if (!table.text(row, "prefill_workers").empty()) {
    Node prefill = Node::map("prefill", row.where);
    table.copy(row, "prefill_workers", prefill, "replicas");
    read_layout(table, row, "prefill_", prefill);
    serving.overlay(std::move(prefill));
  }
  Node workload = Node::map("", row.where, {llm_of_row(table, row), std::move(serving)});
  std::vector<std::string> words;
  for (const Node& section : workload.children) {
    for (const Node& key : section.children) {
      if (key.text != "1") words.push_back(key.key + '=' + key.flow_text());
    }
  }
  if (const std::string kv = table.text(row, "kv_dtype"); !kv.empty()) workload.set("kv_dtype", kv);
  return {0, row.where, std::move(workload), {}, fmt::to_string(fmt::join(words, " ")), {}};
}

/// Clients that each wait for their answer, or a batch that is submitted at once.
ServingRow load_test_row(TableReader& table, const SheetRow& row) {
  Node serving = Node::map("serving", row.where);
  const std::string metric = lower(table.text(row, "metric"));
  if (!metric.empty() && metric != offline_metric)
    throw InputError(row.where, unknown_name("metric", metric, {offline_metric}));
  if (!metric.empty()) {
    table.copy(row, "batch", serving, "concurrency");
    table.copy(row, "batch", serving, "count");
    // An engine's maker is the source of its own figures.
    if (lower(table.text(row, "source")) == "tensorrt-llm") serving.set("engine", "trtllm");
  }
  ServingRow run = run_of_row(table, row, std::move(serving));
  if (!metric.empty()) run.measures.push_back({metric, table.measure(row, "value")});
  for (const std::string name : {"tpot", "ttft"}) {
    if (!table.text(row, name + "_ms").empty())
      run.measures.push_back({name + "_s.mean", table.measure(row, name + "_ms") / 1000});
  }
  if (run.measures.empty()) throw InputError(row.where, "the row has no tpot_ms and no ttft_ms");
  return run;
}

/// One statistic of the replay in the file that `table` names.
ServingRow replay_row(TableReader& table, const SheetRow& row) {
  Node serving = Node::map("serving", row.where);
  serving.set("requests", table.needed(row, "table") + ".csv");
  table.copy(row, "max_seqs", serving, "max_sequences");
  table.copy(row, "max_batched_tokens", serving, "max_step_tokens");
  ServingRow run = run_of_row(table, row, std::move(serving));
  // Its times start in the engine's queue.
  run.machine_changes.push_back(
      {{"stack", "request_overhead"}, Node::scalar("", "0 us", row.where)});
  std::vector<std::string> parts = split(lower(table.needed(row, "metric")), "_");
  if (parts.size() != 3 || parts[2] != "ms")
    throw InputError(row.where, "metric: is not a name such as ttft_p99_ms");
  run.measures.push_back({parts[0] + "_s." + (parts[1] == "median" ? "p50" : parts[1]),
                          table.measure(row, "measured") / 1000});
  return run;
}

std::string device_of_row(const Sheet& sheet, const SheetRow& row) {
  const std::string replay = sheet.cell(row, "table");
  return replay.empty() ? sheet.cell(row, "device") : replay.substr(0, replay.find('.'));
}

}  // namespace

bool is_serving_table(const std::string& path) {
  // What comes through a pipe cannot be read twice.
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  try {
    InputFile file(path, largest_text_file);
    Sheet sheet = read_header(file, header_columns);
    if (sheet.has("time_us")) return false;
    bool is_of_serving = !sheet.has("metric") || sheet.has("table");
    scan_rows(file, sheet, [&](const SheetRow& row) {
      is_of_serving |= lower(sheet.cell(row, "metric")) == offline_metric;
      return false;
    });
    return is_of_serving;
  } catch (const InputError&) {
    // The reader of the other tables names the cause.
    return false;
  }
}

ServingTable read_serving_table(const MeasurementSource& source, const std::string& machine) {
  TableReader table(source.path);
  if (table.sheet.has("last_token_ms")) {
    const std::filesystem::path replay = source.path;
    table = TableReader(find_file({}, replay.parent_path() / "replay_summary.csv", {source.path}));
    std::erase_if(table.sheet.rows, [&](const SheetRow& row) {
      return table.sheet.cell(row, "table") != replay.stem();
    });
  }
  const Sheet& sheet = table.sheet;
  if (sheet.rows.empty()) throw InputError(sheet.where, "no measurement follows this header");
  std::vector<std::string> devices;
  for (const SheetRow& row : sheet.rows) {
    if (const std::string device = device_of_row(sheet, row);
        std::ranges::count(devices, device) == 0)
      devices.push_back(device);
  }
  ServingTable result{choose_device(devices, source.device, machine, sheet.where.source), {}, {}};
  for (const SheetRow& row : sheet.rows) {
    if (device_of_row(sheet, row) != result.device) continue;
    result.rows.push_back(sheet.has("table") ? replay_row(table, row) : load_test_row(table, row));
    result.rows.back().row = result.rows.size() - 1;
  }
  result.warnings = table.warnings();
  return result;
}

}  // namespace xsim
