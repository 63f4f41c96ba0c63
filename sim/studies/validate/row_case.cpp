#include "sim/studies/validate/row_case.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/frontend/unused_settings.hpp"
#include "sim/frontend/workload_loader.hpp"
#include "sim/input/bundled.hpp"
#include "sim/ops/common/op_kinds.hpp"

namespace xsim {
namespace {

const std::vector<std::string>& op_columns() {
  static const std::vector<std::string> columns = [] {
    std::vector<std::string> names{"dtype",   "weight_dtype", "kv_dtype",
                                   "threads", "strategy",     "repeat"};
    for (const OpKind& kind : op_kinds()) {
      for (const Parameter& parameter : kind.parameters) {
        add_once(names, parameter.name);
      }
    }
    return names;
  }();
  return columns;
}

const std::vector<std::string>& model_columns() {
  static const std::vector<std::string> columns{
      "model", "dtype",        "weight_dtype",  "kv_dtype", "tensor_parallel", "pipeline_parallel",
      "batch", "input_tokens", "output_tokens", "fusion",   "data_parallel",   "expert_parallel"};
  return columns;
}

NumberKind number_kind_of(const std::string& column) {
  return column == "time_us" || column == "value" ? NumberKind::measure : NumberKind::count;
}

/// A window's sides may be a list, such as 3,5.
bool is_list_column(const std::string& column) {
  return column == "filter" || column == "stride" || column == "padding" || column == "dilation";
}

bool is_label_column(const std::string& column) { return column == "device" || column == "source"; }

/// A cell's value, with PyTorch and NumPy dtype names translated to xsim's.
std::string value_in(const CaseRow& row, const std::string& column) {
  if (!column.ends_with("dtype")) return row.value(column);
  static const std::map<std::string, std::string> names{
      {"float32", "fp32"},  {"float16", "fp16"},      {"half", "fp16"},
      {"bfloat16", "bf16"}, {"float8_e4m3fn", "fp8"}, {"float8_e5m2", "fp8"}};
  std::string name = row.value(column);
  if (name.starts_with("torch.")) name.erase(0, name.find('.') + 1);
  const auto found = names.find(lower(name));
  return found != names.end() ? found->second : name;
}

/// Names the row's dtypes, and gives it a reason if xsim lacks one of them.
void read_dtypes(const CaseRow& row, Case& subject) {
  const std::string base = row.value("dtype").empty() ? "bf16" : lower(value_in(row, "dtype"));
  subject.dtype = base;
  try {
    parse_precision(base);
    for (const char* column : {"weight_dtype", "kv_dtype"}) {
      const std::string name = lower(value_in(row, column));
      if (name.empty() || subject.dtype.ends_with(name)) continue;
      subject.dtype += '/' + name;
      parse_dtype(name);
    }
  } catch (const ValueError& error) {
    subject.reason = error.what();
  }
}

/// Tables fill the cells that an op has no use for with 0, or with a batch of 1.
bool is_filler(const Case& subject, const std::string& column, const std::string& value) {
  if (value != "0" && (column != "batch" || value != "1")) return false;
  const auto kind = std::ranges::find(op_kinds(), subject.op, &OpKind::name);
  return column != "repeat" && kind != op_kinds().end() &&
         std::ranges::count(kind->parameters, column, &Parameter::name) == 0;
}

/// Tables repeat `dtype` where an op has no weights or no cache, and that loses nothing.
void note_unused_dtypes(const CaseRow& row, const Op& op, Omissions& omissions) {
  const auto note = [&](const std::string& column, bool is_used, Dtype dtype) {
    const std::string name = value_in(row, column);
    if (!is_used && !name.empty() && !equal_but_for_case(name, info(dtype).name))
      omissions.add(row.row->where, column + " has no effect on this " + op.kind);
  };
  if (op.kind != "attention") {
    note("weight_dtype", has_weights(op), op.precision.activations);
    note("kv_dtype", has_kv_cache(op), op.precision.activations);
  } else if (!equal_but_for_case(value_in(row, "weight_dtype"),
                                 info(op.precision.activations).name)) {
    note("weight_dtype", false, op.precision.kv);
  }
}

/// The names that nccl-tests and profilers have for ops.
std::string op_name(const std::string& written) {
  static const std::map<std::string, std::string> names{{"allreduce", "all_reduce"},
                                                        {"allgather", "all_gather"},
                                                        {"reducescatter", "reduce_scatter"},
                                                        {"alltoall", "all_to_all"},
                                                        {"send_recv", "send_receive"},
                                                        {"sendrecv", "send_receive"},
                                                        {"mla", "attention"}};
  const auto found = names.find(lower(written));
  return found != names.end() ? found->second : lower(written);
}

bool is_collective_column(const std::string& column) {
  return column == "library" || column == "nodes" || column == "bytes";
}

/// A collective's `bytes` stand for its `n`.
std::string values_in_bytes(const CaseRow& row) {
  return located(row.row->where, "bytes", [&] {
    if (!row.value("n").empty() || !row.value("m").empty())
      throw ValueError("a collective's size is either bytes, or m and n");
    const std::string dtype = value_in(row, "dtype");
    const Count each =
        row_bytes(dtype.empty() ? Dtype::bf16 : parse_precision(dtype).activations, 1);
    const Count bytes = parse_count(row.value("bytes"));
    if (bytes < 1 || bytes % each != 0)
      throw ValueError(fmt::format("{} is no whole number of values of {} bytes", bytes, each));
    return std::to_string(bytes / each);
  });
}

/// aiconfigurator's columns for expert layers.
constexpr std::array<const char*, 3> expert_columns{"tokens", "moe_tp", "moe_ep"};

/// Such a row is one chip's share of a balanced routing.
void read_expert_columns(const CaseRow& row, Case& subject, Node& op) {
  const Location& where = row.row->where;
  const auto count_in = [&](const char* column) {
    return located(where, column,
                   [&] { return dimension().read(Node::scalar("", row.value(column), where)); });
  };
  for (const char* column : expert_columns) {
    if (!row.value(column).empty()) subject.keys.emplace_back(column, row.value(column));
  }
  for (const auto& [column, key] : {std::pair("tokens", "m"), {"moe_ep", "expert_parallel"}}) {
    if (row.value(column).empty()) continue;
    if (op.find(key) != nullptr)
      throw InputError(where, fmt::format("{}: is another name for {}; give one", column, key));
    op.set(key, std::to_string(count_in(column)));
  }
  if (!row.value("moe_tp").empty())
    op.set("intermediate", std::to_string(ceil_div(count_in("intermediate"), count_in("moe_tp"))));
  if (!row.value("tokens").empty() && op.find("balanced") == nullptr) op.set("balanced", "true");
}

/// Latent attention's keys end in a rotary part that its values lack. Without a mask, the row is a
/// step of decoding on the shared cache.
void read_as_latent(const CaseRow& row, Node& op) {
  constexpr Count rotary_values = 64;
  if (op.find("value_dim") == nullptr) {
    const Count width = located(row.row->where, "head_dim", [&] {
      return accepts::count(rotary_values + 1, 65536)
          .read(Node::scalar("", row.value("head_dim"), row.row->where));
    });
    op.set("value_dim", std::to_string(width - rotary_values));
  }
  const Node* causal = op.find("causal");
  if (op.find("latent") == nullptr && (causal == nullptr || !located(causal->where, "causal", [&] {
                                         return accepts::flag().read(*causal);
                                       }))) {
    op.set("latent", "true");
    if (op.find("kv_heads") == nullptr) op.set("kv_heads", "1");
  }
}

/// Why a table of several kinds of op cannot describe this one, or nothing.
std::string why_not_described(const std::string& op, const Sheet& sheet) {
  const auto kind = std::ranges::find(op_kinds(), op, &OpKind::name);
  if (kind == op_kinds().end()) return unknown_name("op", op, names_in(op_kinds()));
  for (const Parameter& key : kind->parameters) {
    if (key.name == "m" && sheet.has("tokens") && op == "moe") continue;
    if (key.name == "n" && sheet.has("bytes") && is_collective(op)) continue;
    if (sheet.has("op") && key.absent == Parameter::Absent::is_error && !sheet.has(key.name))
      return op + " needs a column " + quote(key.name);
  }
  return "";
}

/// Vendors' tables leave the generation out of a model's name.
std::string model_name(const std::string& written) {
  const std::string name = lower(written);
  if (!name.starts_with("llama-") || find_bundled(model_search_path(), name)) return written;
  const std::string second = "llama-2-" + name.substr(6);
  return find_bundled(model_search_path(), second) ? second : written;
}

}  // namespace

CaseTable::CaseTable(const Sheet& sheet)
    : sheet_(&sheet),
      is_of_ops_(sheet.has("time_us")),
      read_columns_(is_of_ops_ ? op_columns() : model_columns()) {
  if (is_of_ops_) read_columns_.emplace_back("bytes");
  if (is_of_ops_ && sheet.has("experts"))
    read_columns_.insert(read_columns_.end(), expert_columns.begin(), expert_columns.end());
  // In a table without collectives, such columns mean something else.
  if (!sheet.has("chips")) std::erase_if(read_columns_, is_collective_column);
  read_columns_.insert(read_columns_.end(),
                       {is_of_ops_ ? "op" : "metric", is_of_ops_ ? "time_us" : "value"});
  NumberFormat of_all(sheet.separator);
  for (const std::string& column : read_columns_) {
    if (!sheet.has(column) || is_list_column(column)) continue;
    NumberFormat& own = formats_.emplace(column, sheet.separator).first->second;
    for (const SheetRow& row : sheet.rows) {
      const std::string cell = sheet.cell(row, column);
      own.learn(cell, number_kind_of(column));
      of_all.learn(cell, number_kind_of(column));
    }
  }
  for (auto& [column, format] : formats_) {
    if (!format.is_known()) format = of_all;
  }
}

std::string CaseTable::value(const SheetRow& row, const std::string& column) const {
  const std::string cell = sheet_->cell(row, column);
  return located(row.where, column, [&] {
    refuse_spreadsheet_error(cell);
    if (const auto found = formats_.find(column); found != formats_.end())
      return found->second.plain(cell, number_kind_of(column));
    // Where semicolons separate, 3,0 is one number.
    const bool is_one_number =
        is_list_column(column) && (sheet_->separator == ';' || cell.find(',') == std::string::npos);
    return is_one_number ? NumberFormat(sheet_->separator).plain(cell, NumberKind::count) : cell;
  });
}

std::vector<std::string> CaseTable::ignored_columns() const {
  std::vector<std::string> absent;
  std::ranges::copy_if(read_columns_, std::back_inserter(absent),
                       [&](const std::string& key) { return key.size() > 1 && !sheet_->has(key); });
  std::vector<std::string> ignored;
  for (std::size_t i = 0; i < sheet_->columns.size(); ++i) {
    const std::string& column = sheet_->columns[i];
    const auto is_empty = [i](const SheetRow& row) { return row.cells[i].empty(); };
    if (std::ranges::count(read_columns_, column) > 0 || is_label_column(column)) continue;
    const std::string* meant = column.empty() ? nullptr : nearest_name(column, absent);
    if (meant == nullptr && std::ranges::all_of(sheet_->rows, is_empty)) continue;
    std::string& shown =
        ignored.emplace_back(column.empty() ? std::to_string(i + 1) : quote(column));
    if (meant != nullptr) shown += " (did you mean " + quote(*meant) + "?)";
  }
  if (ignored.empty()) return {};
  return {ignored_columns_warning(sheet_->where, std::move(ignored))};
}

bool is_op_kind(std::string_view name) {
  return std::ranges::count(op_kinds(), op_name(std::string(name)), &OpKind::name) > 0;
}

bool is_collective(const std::string& op) {
  const auto kind = std::ranges::find(op_kinds(), op, &OpKind::name);
  return kind != op_kinds().end() &&
         std::ranges::count(kind->parameters, "chips", &Parameter::name) > 0;
}

Case op_case(const CaseRow& row, Omissions& omissions) {
  Case subject;
  subject.op = op_name(row.value("op"));
  if (!row.table->sheet().has("op")) {
    subject.op = !row.value("heads").empty()     ? "attention"
                 : !row.value("experts").empty() ? "moe"
                                                 : "matmul";
  }
  if (subject.op.empty()) throw InputError(row.row->where, "op: is missing");
  read_dtypes(row, subject);
  Node op = Node::map("", row.row->where).set("op", subject.op);
  const bool exchanges = is_collective(subject.op);
  for (const std::string& column : op_columns()) {
    if (!exchanges && is_collective_column(column)) continue;
    if (subject.op == "moe" && column == "tokens") continue;
    const std::string value = value_in(row, column);
    if (value.empty() || is_filler(subject, column, value)) continue;
    subject.keys.emplace_back(column, value);
    const bool is_cache = column == "weight_dtype" && subject.op == "attention";
    if (is_cache && !row.value("kv_dtype").empty()) continue;
    op.overlay(Node::scalar(is_cache ? "kv_dtype" : column, value, row.row->where));
  }
  if (const std::string reason = why_not_described(subject.op, row.table->sheet()); !reason.empty())
    subject.reason = reason;
  if (!subject.reason.empty()) return subject;
  if (exchanges && !row.value("bytes").empty()) {
    subject.keys.emplace_back("bytes", row.value("bytes"));
    op.set("n", values_in_bytes(row));
  }
  if (subject.op == "moe") read_expert_columns(row, subject, op);
  for (const char* column : {"moe_tp", "moe_ep"}) {
    if (subject.op != "moe" && !row.value(column).empty())
      omissions.add(row.row->where, fmt::format("{} has no effect on this {}", column, subject.op));
  }
  if (lower(row.value("op")) == "mla") read_as_latent(row, op);
  op.overlay(Node::scalar("name", subject.op, row.row->where));
  subject.workload =
      build_workload(Node::map("", op.where, {{Node::Kind::list, "ops", "", {op}, op.where}}));
  // Drop the loader's warnings about unused keys; tables report those separately.
  subject.workload->warnings.clear();
  note_unused_dtypes(row, subject.workload->phases[0].stages[0].ops[0], omissions);
  return subject;
}

Case model_case(const CaseRow& row) {
  const Location& where = row.row->where;
  Case subject;
  subject.op = "llm";
  read_dtypes(row, subject);
  Node document = Node::map("", where);
  Node llm = Node::map("llm", where);
  for (const std::string& column : model_columns()) {
    const std::string value = value_in(row, column);
    if (value.empty()) continue;
    subject.keys.emplace_back(column, value);
    (column.ends_with("dtype") ? document : llm)
        .overlay(Node::scalar(column == "input_tokens" ? "prompt_tokens" : column,
                              column == "model" ? model_name(value) : value, where));
  }
  if (lower(row.value("metric")) == "first_token_ms")
    llm.overlay(Node::scalar("output_tokens", "1", where));

  if (!subject.reason.empty()) return subject;
  document.overlay(std::move(llm));
  subject.workload = build_workload(std::move(document));
  return subject;
}

}  // namespace xsim
