#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/ir/tile/line_scanner.hpp"
#include "sim/ir/tile/trace_io.hpp"

namespace xsim {
namespace {

template <class Table>
std::uint32_t index_by_name(const Table& table, std::string_view what, const std::string& name) {
  const auto found = std::ranges::find_if(table, [&](const auto& row) { return row.name == name; });
  if (found == table.end()) throw ValueError(unknown_name(what, name, names_in(table)));
  return static_cast<std::uint32_t>(found - table.begin());
}

template <class Table>
std::string new_name(LineScanner& line, const Table& table, std::string_view what) {
  std::string name = line.word(fmt::format("the {}'s name", what));
  if (std::ranges::any_of(table, [&](const auto& row) { return row.name == name; })) {
    throw ValueError(fmt::format("there is already a {} named {}", what, name));
  }
  return name;
}

template <class Table>
std::vector<Expr> read_attributes(LineScanner& line, const Table& attributes) {
  std::vector<Expr> values(attributes.size());
  while (!line.at_end()) {
    const std::string name = line.word("NAME=VALUE");
    Expr& value = values[index_by_name(attributes, "attribute", name)];
    if (!value.absent()) throw ValueError(name + "= is given twice");
    line.expect("=");
    value = line.expression();
  }
  return values;
}

Count constant(const Expr& value, std::string_view name, Count fallback) {
  try {
    value.check(0);
  } catch (const ValueError&) {
    throw ValueError(fmt::format("{}= must be a constant", name));
  }
  return value.evaluate_or(fallback, {});
}

class Reader {
 public:
  explicit Reader(InputFile& file) : file_(&file) { trace_.source = file.name(); }

  Trace read() {
    bool has_header = false;
    while (const std::optional<std::string_view> text = file_->next_line()) {
      LineScanner line(*text, scope_);
      if (line.at_end()) continue;
      located(file_->where(), "", [&] {
        if (std::exchange(has_header, true)) {
          read_line(line);
        } else {
          read_header(line);
        }
        line.expect_end();
      });
    }
    if (kernel_ != nullptr) {
      throw InputError({trace_.source, kernel_->line},
                       "kernel " + kernel_->name + " has no `end`; is the file cut short?");
    }
    link_and_check(trace_);
    return std::move(trace_);
  }

 private:
  static void read_header(LineScanner& line) {
    if (!line.accept(text_trace_magic)) {
      throw ValueError(fmt::format("a tile trace starts with the line \"{} {}\"", text_trace_magic,
                                   trace_format_version));
    }
    const Expr version = line.expression();
    if (!version.is(trace_format_version)) {
      throw ValueError(fmt::format("this xsim reads trace version {}, not {}", trace_format_version,
                                   version.text({})));
    }
  }

  Program& program() { return kernel_ != nullptr ? kernel_->body : trace_.main; }

  void read_line(LineScanner& line) {
    const std::string keyword = lower(line.word("a command"));
    if (keyword == "kernel") return open_kernel(line);
    if (keyword == "buffer") return read_buffer(line);
    if (keyword == "end" && kernel_ != nullptr && scope_sizes_.empty()) {
      kernel_ = nullptr;
      scope_ = main_scope_;
      return;
    }
    Statement statement;
    statement.verb = static_cast<Verb>(index_by_name(verb_syntax(), "command", keyword));
    statement.line = file_->where().line;
    const VerbSyntax& verb = syntax(statement.verb);
    if (kernel_ != nullptr ? !verb.in_kernel : !verb.in_main) {
      throw ValueError(keyword + (verb.in_main ? " belongs outside a kernel; is an `end` missing?"
                                               : " belongs inside a kernel"));
    }
    read_details(line, statement);
    program().statements.push_back(std::move(statement));
  }

  void read_details(LineScanner& line, Statement& statement) {
    switch (statement.verb) {
      case Verb::loop:
      case Verb::let: return read_definition(line, statement);
      case Verb::when:
        statement.values = {line.expression()};
        scope_sizes_.push_back(scope_.size());
        return;
      case Verb::streams:
        statement.values = read_attributes(line, syntax(statement.verb).attributes);
        scope_sizes_.push_back(scope_.size());
        return;
      case Verb::stream:
      case Verb::await: statement.values = {line.expression()}; return;
      case Verb::prefetch: line.expect_end(); return;
      case Verb::end:
        if (scope_sizes_.empty()) throw ValueError("end closes nothing");
        scope_.resize(scope_sizes_.back());
        scope_sizes_.pop_back();
        return;
      case Verb::op: {
        std::string name = line.label();
        statement.subject = add_op(std::move(name), line.at_end() ? "kernel" : line.word("a kind"));
        has_named_op_ = true;
        return;
      }
      case Verb::run: return read_run(line, statement);
      case Verb::host: {
        const std::string word = lower(line.word("an overhead"));
        const auto* found = std::ranges::find(host_work_names, word);
        if (found == host_work_names.end())
          throw ValueError(
              unknown_name("overhead", word, {host_work_names.begin(), host_work_names.end()}));
        statement.subject = static_cast<std::uint32_t>(found - host_work_names.begin());
        return;
      }
      case Verb::warmup: has_named_op_ = true; return;
      case Verb::vector:
        statement.subject =
            index_by_name(vector_functions, "function", lower(line.word("a function")));
        break;
      default: break;
    }
    while (!line.at_end() && !line.at_attribute()) {
      Operand& operand = statement.operands.emplace_back();
      operand.buffer = index_by_name(kernel_->buffers, "buffer", line.word("a buffer"));
      if (!line.accept("[")) continue;
      operand.slot = line.expression();
      line.expect("]");
    }
    statement.values = read_attributes(line, syntax(statement.verb).attributes);
  }

  void read_definition(LineScanner& line, Statement& statement) {
    const std::string name = line.word("a variable's name");
    line.expect("=");
    statement.values = {line.expression()};
    if (statement.verb == Verb::loop) {
      line.expect("to");
      statement.values.push_back(line.expression());
      statement.values.push_back(line.accept("step") ? line.expression() : Expr(1));
      scope_sizes_.push_back(scope_.size());
    }
    statement.subject = declare(name);
  }

  void read_run(LineScanner& line, Statement& statement) {
    statement.subject = index_by_name(trace_.kernels, "kernel", line.word("a kernel's name"));
    const Kernel& kernel = trace_.kernels[statement.subject];
    statement.values = read_attributes(line, kernel.parameters);
    if (has_named_op_) return;
    trace_.main.statements.push_back(
        {Verb::op, add_op(kernel.name, "kernel"), {}, {}, 0, statement.line});
  }

  std::uint32_t add_op(std::string name, std::string kind) {
    trace_.ops.push_back({std::move(name), std::move(kind)});
    return static_cast<std::uint32_t>(trace_.ops.size() - 1);
  }

  std::uint32_t declare(const std::string& name) {
    if (std::ranges::find(scope_, name, &Scope::value_type::first) != scope_.end()) {
      throw ValueError("there is already a variable named " + name);
    }
    scope_.emplace_back(name, program().variables.size());
    program().variables.push_back(name);
    return static_cast<std::uint32_t>(scope_.back().second);
  }

  void open_kernel(LineScanner& line) {
    if (kernel_ != nullptr || !scope_sizes_.empty()) {
      throw ValueError("a kernel starts at the top level; is an `end` missing?");
    }
    std::string name = new_name(line, trace_.kernels, "kernel");
    kernel_ = &trace_.kernels.emplace_back();
    kernel_->name = std::move(name);
    kernel_->line = file_->where().line;
    main_scope_ = std::exchange(scope_, {});
    if (line.accept("(") && !line.accept(")")) {
      do {
        const bool is_size = line.accept("size");
        if (!is_size) line.expect("tensor");
        kernel_->parameters.push_back({line.word("a parameter's name"), is_size});
        declare(kernel_->parameters.back().name);
      } while (line.accept(","));
      line.expect(")");
    }
    const auto values = read_attributes(
        line, std::array<AttributeSyntax, 3>{{{"grid"}, {"resident"}, {"cluster"}}});
    if (!values[0].absent()) kernel_->grid = values[0];
    kernel_->resident = constant(values[1], "resident", 1);
    kernel_->cluster = constant(values[2], "cluster", 1);
    scope_.emplace_back("block", Kernel::block_variable);
    scope_.emplace_back("row", Kernel::row_variable);
  }

  void read_buffer(LineScanner& line) {
    if (kernel_ == nullptr) throw ValueError("buffer belongs inside a kernel");
    Buffer buffer;
    buffer.name = new_name(line, kernel_->buffers, "buffer");
    buffer.dtype = parse_dtype(line.word("a dtype"));
    const auto values = read_attributes(
        line, std::array<AttributeSyntax, 5>{
                  {{"bytes"}, {"slots"}, {"registers"}, {"accumulators"}, {"memory"}}});
    buffer.slot_bytes = constant(values[0], "bytes", 0);
    buffer.slots = constant(values[1], "slots", 1);
    buffer.in_registers = constant(values[2], "registers", 0) != 0;
    buffer.in_accumulators = constant(values[3], "accumulators", 0) != 0;
    buffer.in_memory = constant(values[4], "memory", 0) != 0;
    if (buffer.slot_bytes < 1 || buffer.slots < 1) {
      throw ValueError("a buffer needs bytes= and slots= of at least 1");
    }
    kernel_->buffers.push_back(std::move(buffer));
  }

  InputFile* file_;
  Trace trace_;
  Kernel* kernel_ = nullptr;
  Scope scope_;
  Scope main_scope_;
  /// The size of `scope_` where each open block began.
  std::vector<std::size_t> scope_sizes_;
  bool has_named_op_ = false;
};

}  // namespace

Trace read_text_trace(InputFile& file) { return Reader(file).read(); }

}  // namespace xsim
