#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sim/base/clock.hpp"
#include "sim/base/input_file.hpp"
#include "sim/ir/tile/address_vector.hpp"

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

/// What some formats need to know of the machine.
struct ReplayTarget {
  /// Converts gem5's ticks to cycles.
  Clock clock;
  /// If not 0, a transfer of DRAMSys or gem5 is split where it passes a multiple of this.
  Count line_bytes = 0;
  DramGeometry dram{};
};

/// Streams a trace of DRAMsim3, DRAMSys, Ramulator or gem5, or valgrind lackey's output. The first
/// line that holds an access decides which. Throws InputError.
class AddressTrace {
 public:
  explicit AddressTrace(InputFile& file);

  /// Call before the first `next`.
  void set_target(const ReplayTarget& target) { target_ = target; }
  bool next(TracedAccess& access);
  /// DRAMsim3 counts the memory's cycles; the other formats count the processor's.
  [[nodiscard]] bool counts_memory_cycles() const { return format_ == Format::dramsim3; }
  [[nodiscard]] bool has_fetches() const { return format_ == Format::lackey; }
  /// Whether lines name banks and rows, which `DramGeometry::address_of` converts to addresses.
  [[nodiscard]] bool has_address_vectors() const { return format_ == Format::ramulator_vector; }
  [[nodiscard]] Location where() const { return file_->where(); }
  /// Warnings about the lines read so far.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  enum class Format {
    dramsim3,
    dramsys,
    ramulator_memory,
    ramulator_load_store,
    ramulator_cpu,
    ramulator_vector,
    gem5,
    lackey
  };

  /// Lines that one warning is about.
  struct NotedLines {
    Count count = 0;
    Location first;
  };

  bool read_fields();
  [[nodiscard]] Format detect() const;
  /// False for a line that is skipped.
  bool parse(TracedAccess& access);
  void parse_dramsys(TracedAccess& access);
  void parse_cpu(TracedAccess& access);
  void parse_vector(TracedAccess& access);
  bool parse_gem5(TracedAccess& access);
  void parse_lackey(TracedAccess& access);
  void expect_fields(std::size_t minimum, std::size_t maximum, const char* form) const;
  void split_at_line(TracedAccess& access);
  void note(NotedLines& lines) const;

  InputFile* file_;
  ReplayTarget target_;
  Format format_ = Format::dramsim3;
  /// Room for one more field than any format has.
  std::array<std::string_view, 9> fields_;
  std::size_t field_count_ = 0;
  /// The number of fields in the first address vector.
  std::size_t vector_fields_ = 0;
  bool has_unparsed_line_ = false;
  bool has_relative_times_ = false;
  bool has_given_access_ = false;
  /// A line's write-back, or the rest of a transfer that was split.
  std::optional<TracedAccess> pending_;
  /// The instructions so far, or the sum of the relative times.
  Cycles elapsed_ = 0;
  NotedLines other_commands_;
  NotedLines partial_bursts_;
};

}  // namespace xsim
