#include <fmt/core.h>

#include <ostream>

#include "sim/ir/tile/trace_io.hpp"

namespace xsim {
namespace {

std::string string_literal(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_plain = code >= 0x20 && letter != '"' && letter != '\\';
    result += is_plain ? std::string(1, letter) : fmt::format("\\x{:02x}", code);
  }
  return result + '"';
}

class Writer {
 public:
  Writer(const Trace& trace, std::ostream& out) : trace_(&trace), out_(&out) {}

  void write_kernel(const Kernel& kernel) {
    std::string header =
        "kernel " + kernel.name + " grid=" + kernel.grid.text(kernel.body.variables);
    if (kernel.resident != 1) header += fmt::format(" resident={}", kernel.resident);
    if (kernel.cluster != 1) header += fmt::format(" cluster={}", kernel.cluster);
    // The grid may use the parameters, so they come first.
    std::string parameters;
    for (const KernelParameter& parameter : kernel.parameters) {
      parameters += fmt::format("{}{} {}", parameters.empty() ? "" : ", ",
                                parameter.is_size ? "size" : "tensor", parameter.name);
    }
    if (!parameters.empty()) header.insert(header.find(" grid="), '(' + parameters + ')');
    *out_ << header << '\n';
    for (const Buffer& buffer : kernel.buffers) {
      *out_ << fmt::format("  buffer {} {} bytes={} slots={}{}\n", buffer.name,
                           info(buffer.dtype).name, buffer.slot_bytes, buffer.slots,
                           buffer.in_registers      ? " registers=1"
                           : buffer.in_accumulators ? " accumulators=1"
                           : buffer.in_memory       ? " memory=1"
                                                    : "");
    }
    write_program(kernel.body, &kernel);
    *out_ << "end\n\n";
  }

  void write_program(const Program& program, const Kernel* kernel) {
    std::size_t depth = kernel != nullptr ? 1 : 0;
    for (const Statement& statement : program.statements) {
      if (statement.verb == Verb::end) --depth;
      *out_ << std::string(2 * depth, ' ') << syntax(statement.verb).name
            << details(statement, program, kernel) << '\n';
      if (statement.opens_block()) ++depth;
    }
  }

 private:
  std::string details(const Statement& statement, const Program& program,
                      const Kernel* kernel) const {
    const auto value = [&](std::size_t i) { return statement.values[i].text(program.variables); };
    std::string text;
    switch (statement.verb) {
      case Verb::loop:
        text = fmt::format(" {} = {} to {}", program.variables[statement.subject],
                           value(attribute::from), value(attribute::to));
        return statement.values[attribute::step].is(1) ? text
                                                       : text + " step " + value(attribute::step);
      case Verb::let:
        return fmt::format(" {} = {}", program.variables[statement.subject], value(0));
      case Verb::when:
      case Verb::stream:
      case Verb::await: return ' ' + value(0);
      case Verb::op:
        return fmt::format(" {} {}", string_literal(trace_->ops[statement.subject].name),
                           trace_->ops[statement.subject].kind);
      case Verb::host: return fmt::format(" {}", host_work_names.at(statement.subject));
      case Verb::run: {
        const Kernel& called = trace_->kernels[statement.subject];
        for (std::size_t i = 0; i < called.parameters.size(); ++i) {
          text += fmt::format(" {}={}", called.parameters[i].name, value(i));
        }
        return ' ' + called.name + text;
      }
      case Verb::vector:
        text = fmt::format(" {}", vector_functions.at(statement.subject).name);
        break;
      default: break;
    }
    for (const Operand& operand : statement.operands) {
      text += ' ' + kernel->buffers[operand.buffer].name;
      if (!operand.slot.absent()) text += '[' + operand.slot.text(program.variables) + ']';
    }
    for (std::size_t i = 0; i < statement.values.size(); ++i) {
      if (statement.values[i].absent()) continue;
      text += fmt::format(" {}={}", syntax(statement.verb).attributes[i].name, value(i));
    }
    return text;
  }

  const Trace* trace_;
  std::ostream* out_;
};

}  // namespace

void write_text_trace(const Trace& trace, std::ostream& out) {
  out << text_trace_magic << ' ' << trace_format_version << "\n\n";
  Writer writer(trace, out);
  for (const Kernel& kernel : trace.kernels) writer.write_kernel(kernel);
  writer.write_program(trace.main, nullptr);
}

}  // namespace xsim
