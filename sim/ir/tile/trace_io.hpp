#pragma once

#include <iosfwd>

#include "sim/base/input_file.hpp"
#include "sim/ir/tile/trace.hpp"

// The two stored forms of a tile trace. The readers throw InputError and return a checked trace.
namespace xsim {

constexpr std::string_view text_trace_magic = "xsim-trace";
constexpr std::string_view binary_trace_magic = "\x89XSIMTRC";

void write_text_trace(const Trace& trace, std::ostream& out);
Trace read_text_trace(InputFile& file);

void write_binary_trace(const Trace& trace, std::ostream& out);
Trace read_binary_trace(InputFile& file);

/// Whether the file starts as either form does. It takes nothing from the file.
bool is_tile_trace(InputFile& file);
Trace read_tile_trace(InputFile& file);

}  // namespace xsim
