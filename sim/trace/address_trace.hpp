#pragma once

#include <array>
#include <optional>

#include "sim/core/clock.hpp"
#include "sim/core/input_file.hpp"

namespace xsim {

/// One line of an address trace.
struct TracedAccess {
  enum class Kind { read, write, fetch };

  Kind kind = Kind::read;
  Count address = 0;
  /// 0 when the format means one whole burst or line.
  Count bytes = 0;
  /// The earliest cycle at which it may be offered.
  Cycles cycle = 0;
};

/// Streams a DRAMsim3 trace, a Ramulator trace or valgrind lackey output. The first line that
/// holds an access decides which. Throws InputError.
class AddressTrace {
 public:
  explicit AddressTrace(InputFile& file);

  bool next(TracedAccess& access);
  /// DRAM simulators count the memory's cycles; the other formats count the processor's.
  [[nodiscard]] bool counts_memory_cycles() const { return format_ == Format::dramsim3; }
  [[nodiscard]] bool has_fetches() const { return format_ == Format::lackey; }
  [[nodiscard]] Location where() const { return file_->where(); }

 private:
  enum class Format { dramsim3, ramulator_memory, ramulator_load_store, ramulator_cpu, lackey };

  bool read_fields();
  [[nodiscard]] Format detect() const;
  void parse(TracedAccess& access);
  void parse_lackey(TracedAccess& access);
  void parse_cpu(TracedAccess& access);
  void expect_fields(std::size_t least, std::size_t most, const char* form) const;

  InputFile* file_;
  Format format_ = Format::dramsim3;
  std::array<std::string_view, 4> fields_;
  std::size_t field_count_ = 0;
  bool has_unparsed_line_ = false;
  std::optional<TracedAccess> write_back_;
  Cycles instructions_ = 0;
};

}  // namespace xsim
