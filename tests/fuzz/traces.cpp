#include <sstream>

#include "sim/ir/tile/trace_io.hpp"
#include "tests/fuzz/inputs.hpp"
#include "tests/support/binary_traces.hpp"

namespace xsim::fuzz {
namespace {

std::string written(const Trace& trace, void (*write)(const Trace&, std::ostream&)) {
  std::ostringstream bytes;
  write(trace, bytes);
  return bytes.str();
}

Trace tile_trace(const std::string& bytes) {
  InputFile file(saved("tiles.trace", bytes));
  return read_tile_trace(file);
}

void read_any_trace(const std::string& bytes) {
  InputFile file(saved("any.trace", bytes));
  if (is_tile_trace(file)) {
    // Writing walks every index that the reader has let through.
    written(read_tile_trace(file), write_text_trace);
    return;
  }
  AddressTrace trace(file);
  trace.set_target({{630, 1}, 4096, {16, 2, 4, 4, 1024, 256, 8, 32, true}});
  for (TracedAccess access; trace.next(access);) {
  }
  static_cast<void>(trace.warnings());
}

std::vector<std::string> text_seeds() {
  return joined({samples("traces", ".trace"), samples("tests/formats", ".trace")});
}

std::vector<std::string> file_seeds() {
  return joined(
      {text_seeds(),
       samples("traces", ".dramsim3", 8),
       samples("traces", ".ramulator", 8),
       samples("traces", ".lackey", 8),
       {"LD 64\nST 0x80\n", "3 4096 8192\n", "0: read 0x40\n9: (8192) write 0x80 0xab\n",
        "R 1,1,0,2,3,300,8\nW 0,1,2,3\n", "r,4096,64,1000\n7,w,8256,64,0,2500,16\nu,0,1,2\n",
        std::string("\xFF\xFEL\0D\0 \0001\0", 10),
        written(tile_trace(text_seeds().front()), write_binary_trace)}});
}

std::vector<std::string> archive_seeds() {
  std::vector<std::string> seeds = text_seeds();
  for (std::string& seed : seeds)
    seed = test::archive_in(written(tile_trace(seed), write_binary_trace));
  return seeds;
}

// Random bytes never pass the checksum, so the second parser is given what lies behind it.
const RegisteredTarget traces_entry({"traces",
                                     {{read_any_trace, file_seeds},
                                      {[](const std::string& archive) {
                                         read_any_trace(test::binary_trace_of(archive));
                                       },
                                       archive_seeds}}});

}  // namespace
}  // namespace xsim::fuzz
