#include "sim/ir/tile/trace_io.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace xsim {

bool is_tile_trace(InputFile& file) {
  std::string_view head = file.peek(64 * KiB);
  if (head.starts_with(binary_trace_magic.substr(0, 1))) return true;
  while ((head = trim(head)).starts_with('#')) {
    head.remove_prefix(std::min(head.find_first_of("\r\n"), head.size()));
  }
  const std::string start = lower(head.substr(0, text_trace_magic.size()));
  return start == text_trace_magic || start.starts_with("kernel");
}

Trace read_tile_trace(InputFile& file) {
  const bool is_binary = file.peek(1).starts_with(binary_trace_magic.substr(0, 1));
  Trace trace = is_binary ? read_binary_trace(file) : read_text_trace(file);
  // The stored forms have an op's phase only as the start of its name.
  for (TraceOp& op : trace.ops) {
    if (const std::size_t dot = op.name.find('.'); dot != std::string::npos)
      op.phase = op.name.substr(0, dot);
  }
  return trace;
}

}  // namespace xsim
