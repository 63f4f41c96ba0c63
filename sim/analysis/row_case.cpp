#include "sim/analysis/row_case.hpp"

#include <algorithm>
#include <map>

#include "sim/config/bundled.hpp"
#include "sim/core/text.hpp"
#include "sim/workload/op_kinds.hpp"
#include "sim/workload/workload_loader.hpp"

namespace xsim {
namespace {

const std::vector<std::string>& op_columns() {
  static const std::vector<std::string> columns = [] {
    std::vector<std::string> names{"dtype",   "weight_dtype", "kv_dtype",
                                   "threads", "strategy",     "repeat"};
    for (const OpKind& kind : op_kinds()) {
      for (const Parameter& parameter : kind.parameters) {
        if (std::ranges::count(names, parameter.name) == 0) names.push_back(parameter.name);
      }
    }
    return names;
  }();
  return columns;
}

/// A cell, with xsim's name for a dtype that it gives as PyTorch or NumPy print it.
std::string value_in(const CaseRow& row, const std::string& column) {
  if (!column.ends_with("dtype")) return row.number(column);
  static const std::map<std::string, std::string> names{
      {"float32", "fp32"},  {"float16", "fp16"},      {"half", "fp16"},
      {"bfloat16", "bf16"}, {"float8_e4m3fn", "fp8"}, {"float8_e5m2", "fp8"}};
  std::string name = row.number(column);
  if (name.starts_with("torch.")) name.erase(0, name.find('.') + 1);
  const auto found = names.find(lower(name));
  return found != names.end() ? found->second : name;
}

/// Names the row's dtypes, and gives it a reason if xsim lacks one of them.
void read_dtypes(const CaseRow& row, Case& subject) {
  const std::string base = row.text("dtype").empty() ? "bf16" : lower(value_in(row, "dtype"));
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

/// Why a table of several kinds of op cannot describe this one, or nothing.
std::string why_not_described(const std::string& op, const Sheet& sheet) {
  const auto kind = std::ranges::find(op_kinds(), op, &OpKind::name);
  if (kind == op_kinds().end()) return unknown_name("op", op, names_in(op_kinds()));
  for (const Parameter& key : kind->parameters) {
    if (sheet.has("op") && key.absent == Parameter::Absent::is_error && !sheet.has(key.name))
      return op + " needs a column " + quote(key.name);
  }
  return "";
}

/// Vendors' tables leave the generation out of a model's name.
std::string model_name(const std::string& written) {
  const std::string name = lower(written);
  if (!name.starts_with("llama-") || find_bundled(model_shelf(), name)) return written;
  const std::string second = "llama-2-" + name.substr(6);
  return find_bundled(model_shelf(), second) ? second : written;
}

}  // namespace

bool is_op_kind(std::string_view name) {
  return std::ranges::count(op_kinds(), lower(name), &OpKind::name) > 0;
}

Case op_case(const CaseRow& row) {
  Case subject;
  subject.op = lower(row.text("op"));
  if (!row.sheet->has("op")) subject.op = row.text("heads").empty() ? "matmul" : "attention";
  if (subject.op.empty()) throw InputError(row.row->where, "op: is missing");
  read_dtypes(row, subject);
  Node op = Node::map("", row.row->where).set("op", subject.op);
  for (const std::string& column : op_columns()) {
    const std::string value = value_in(row, column);
    if (value.empty() || is_filler(subject, column, value)) continue;
    subject.keys.emplace_back(column, value);
    const bool is_cache = column == "weight_dtype" && subject.op == "attention";
    if (is_cache && !row.text("kv_dtype").empty()) continue;
    op.overlay(Node::scalar(is_cache ? "kv_dtype" : column, value, row.row->where));
  }
  if (const std::string reason = why_not_described(subject.op, *row.sheet); !reason.empty())
    subject.reason = reason;
  if (!subject.reason.empty()) return subject;
  op.overlay(Node::scalar("name", subject.op, row.row->where));
  subject.workload =
      build_workload(Node::map("", op.where, {{Node::Kind::list, "ops", "", {op}, op.where}}));
  return subject;
}

Case model_case(const CaseRow& row) {
  const Location& where = row.row->where;
  Case subject;
  subject.op = "llm";
  read_dtypes(row, subject);
  Node document = Node::map("", where);
  Node llm = Node::map("llm", where);
  for (const std::string column :
       {"model", "dtype", "weight_dtype", "kv_dtype", "tensor_parallel", "pipeline_parallel",
        "batch", "input_tokens", "output_tokens", "fusion"}) {
    const std::string value = value_in(row, column);
    if (value.empty()) continue;
    subject.keys.emplace_back(column, value);
    (column.ends_with("dtype") ? document : llm)
        .overlay(Node::scalar(column == "input_tokens" ? "prompt_tokens" : column,
                              column == "model" ? model_name(value) : value, where));
  }
  if (lower(row.text("metric")) == "first_token_ms")
    llm.overlay(Node::scalar("output_tokens", "1", where));

  if (!subject.reason.empty()) return subject;
  document.overlay(std::move(llm));
  subject.workload = build_workload(std::move(document));
  return subject;
}

std::vector<std::string> misspelt_columns(const Sheet& sheet) {
  std::vector<std::string> absent;
  std::ranges::copy_if(op_columns(), std::back_inserter(absent),
                       [&](const std::string& key) { return key.size() > 1 && !sheet.has(key); });
  std::vector<std::string> warnings;
  for (const std::string& column : sheet.columns) {
    if (std::ranges::count(op_columns(), column) > 0) continue;
    const std::string problem = unknown_name("column", column, absent);
    if (problem.ends_with('?'))
      warnings.push_back(sheet.where.text() + ": ignoring the " + problem);
  }
  return warnings;
}

}  // namespace xsim
