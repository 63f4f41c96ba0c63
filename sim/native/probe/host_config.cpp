#include "sim/native/probe/host_config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/input/yaml_reader.hpp"
#include "sim/machine/component/vector_shape.hpp"

namespace xsim::probe {
namespace {

/// From components/ddr4.yaml, at its own clock: a channel's capacity and peak, the share of the
/// peak that a stream of reads gets, and the latency of such a read.
constexpr Count channel_bytes = 16 * GiB;
constexpr Count channel_rows = 65536;
constexpr double channel_hz = 1600e6;
constexpr double channel_bandwidth = 25.6e9;
constexpr double stream_share = 0.93;
constexpr double dram_latency_s = 40e-9;

Count nearest(double value, Count minimum, Count maximum) {
  return std::clamp<Count>(std::llround(value), minimum, maximum);
}

std::string format_rate(double bytes_per_s) { return format_si(bytes_per_s, "B/s"); }

class ConfigWriter {
 public:
  explicit ConfigWriter(const Findings& findings)
      : found_(findings), caches_(findings.host.caches), memory_(findings.levels.back()) {
    while (first_shared_ < caches_.size() && caches_[first_shared_].count >= found_.host.cores &&
           (found_.host.cores > 1 || first_shared_ < 2))
      ++first_shared_;
    first_shared_ = std::max<std::size_t>(1, first_shared_);
  }

  std::string write() {
    text_ = fmt::format(
        "# {} with {}, as `xsim probe` found it.\n"
        "# Nothing here is fitted to a kernel; `xsim calibrate` does that.\n{}version: 1\n",
        printable(found_.host.model), found_.isa,
        found_.is_noisy ? "# Other programs were running, so it may be faster than this.\n" : "");
    add(0, "name", yaml_string(found_.host.model));
    add(0, "clock", fmt::format("{:.3f} GHz", found_.clock_hz / 1e9), "measured: dependent adds");
    write_stack();
    text_ += "components:\n";
    write_core();
    for (std::size_t i = 0; i < caches_.size(); ++i) {
      write_cache(i);
      if (i + 1 == first_shared_) write_fabric();
    }
    write_uncore();
    write_memory();
    write_free();
    return text_;
  }

 private:
  template <class Value>
  void add(int indent, std::string_view key, const Value& value, std::string_view comment = "") {
    const std::string line = fmt::format("{:{}}{}: {}", "", indent, key, value);
    text_ += comment.empty() ? line + '\n' : fmt::format("{:<36} # {}\n", line, comment);
  }
  void begin(std::string_view name, std::string_view key, std::string_view value) {
    text_ += fmt::format("  {}:\n    {}: {}\n", name, key, value);
  }

  [[nodiscard]] double cycles(double seconds) const { return seconds * found_.clock_hz; }
  [[nodiscard]] std::string in_cycles(double seconds) const {
    return fmt::format("{} cycles", nearest(cycles(seconds), 1, 100'000));
  }
  static std::string in_ns(double seconds) { return fmt::format("{:.0f} ns", seconds * 1e9); }
  [[nodiscard]] std::string level_name(std::size_t i) const {
    return i < caches_.size() ? fmt::format("l{}", i + 1) : "uncore";
  }

  /// Little's law: the lines in flight that let one core reach its bandwidth at any level.
  [[nodiscard]] Count lines_in_flight() const {
    double bytes = 0;
    for (const Level& level : found_.levels)
      bytes = std::max(bytes, level.core_bandwidth * level.latency_s);
    return nearest(bytes / real(caches_[0].line), 4, 512);
  }

  void write_stack() {
    text_ += "stack:\n";
    add(2, "extends", "reference-kernels");
    add(2, "launch_overhead", in_ns(found_.call_s), "measured: a ReLU of one vector");
    if (found_.host.cores > 1)
      add(2, "fork_join", in_ns(found_.fork_s), "measured: an empty loop on all cores");
    if (found_.library_s)
      add(2, "library_overhead", in_ns(*found_.library_s), "measured: a tiny matmul in oneDNN");
  }

  /// Counts are in issue slots of the ALUs, beyond the instructions that a function is known to
  /// have.
  void write_loops(Count alus) {
    const LoopTimes& loops = found_.loops;
    const auto slots = [&](double seconds) { return cycles(seconds) * real(alus); };
    const auto add_count = [&](const char* key, double count, const char* comment) {
      count = std::clamp(count, 0.1, 64.0);
      add(4, key, fmt::format("{:.1f}", count), comment);
      return count;
    };
    exp_ = add_count("exp_instructions",
                     slots(found_.softmax_s) - real(info(VectorFunction::softmax).alu),
                     "measured: a vector of a softmax");
    add(4, "special_interval", in_cycles(loops.silu_s), "measured: a vector of SiLU");
    // A softmax loads or stores each vector five times, and a SiLU twice.
    add_count("convert_instructions",
              slots(loops.both_in_bf16_s - found_.softmax_s - loops.silu_s) / 7,
              "measured: those two in bf16");
    reduction_s_ = 4 * (loops.short_softmax_s - found_.softmax_s) / 2;
    add(4, "reduction_overhead", in_cycles(reduction_s_), "measured: a softmax of short rows");
    const double further_row_s = (loops.short_dots_s - loops.short_dot_s) / 3;
    sum_ = add_count("sum_instructions", slots(further_row_s) - 1,
                     "measured: four dot products of a vector");
    add_count("dot_overhead", cycles(loops.short_dot_s - further_row_s), "measured: one of them");
    add(4, "split_overhead", 1, "assumed");
    // A step of integer products takes as many values as the rate says, and not always four.
    const double step = found_.int8_flops / (2 * real(found_.lanes * alus) * found_.clock_hz) / 4;
    product_ =
        add_count("block_product_instructions", step * slots(loops.q4_of_four_s - loops.q4_s) / 3,
                  "measured: q4_k by four rows");
    add_count("block_instructions", step * slots(loops.q4_s) - product_,
              "measured: q4_k by one row");
  }

  /// What a probe measures least well, or only assumes.
  void write_free() {
    const auto around = [&](std::string_view key, double value, double factor,
                            std::string_view unit) {
      add(2, key, fmt::format("[{0:.4g}{2}, {1:.4g}{2}]", value / factor, value * factor, unit));
    };
    const auto whole = [&](std::string_view key, double low, double high, std::string_view unit) {
      add(2, key,
          fmt::format("[{0}{2}, {1}{2}]", nearest(low, 0, 1024), nearest(high, 2, 2048), unit));
    };
    text_ += "free:\n";
    add(2, "stack", "fixed");
    around("clock", found_.clock_hz / 1e6, 1.3, " MHz");
    around("core.sum_instructions", std::max(1.0, sum_), 4, "");
    if (found_.host.cores > 1)
      around("stack.fork_join", std::max(1.0, found_.fork_s * 1e9), 4, " ns");
    whole("stack.pack_instructions", 0, 16, "");
    whole("stack.result_instructions", 0, 12, "");
    whole("core.split_overhead", 0, 4, "");
    whole("core.dot_overhead", 0, 8, "");
    around("core.exp_instructions", exp_, 2, "");
    whole("core.convert_instructions", 0, 8, "");
    whole("core.reduction_overhead", 0, 3 * cycles(reduction_s_), " cycles");
    around("core.block_product_instructions", product_, 2, "");
    const double link = std::max(2.0, fabric_bytes());
    whole("fabric.link_width", link / 2, 1.5 * link, " B");
  }

  [[nodiscard]] double fabric_bytes() const {
    return found_.levels[first_shared_].core_bandwidth / found_.clock_hz;
  }

  void write_core() {
    const Count alus = nearest(found_.fmas_per_s / found_.clock_hz, 1, 8);
    const Count vector_bytes = 4 * found_.lanes;
    const Level& first = found_.levels.front();
    const Count load_ports =
        nearest(std::ceil(first.core_bandwidth / found_.clock_hz / real(vector_bytes) - 0.1), 1, 8);
    begin("core", "type", "simd");
    add(4, "count", found_.host.cores, "detected: the cores that xsim may use");
    add(4, "width", fmt::format("{} bit", 8 * vector_bytes), "detected: " + found_.isa);
    add(4, "registers", found_.registers);
    add(4, "alus", alus,
        "measured: " + format_si(2 * real(found_.lanes) * found_.fmas_per_s, "FLOP/s") + " a core");
    add(4, "latency", in_cycles(found_.fma_latency_s), "measured: dependent multiply-adds");
    write_loops(alus);
    const double peak = 2 * real(found_.lanes * alus) * found_.clock_hz;
    const auto rate = [&](std::string_view dtype, double flops) {
      return fmt::format("{}: {:.2f}", dtype, std::max(0.1, flops / peak));
    };
    add(4, "rates",
        fmt::format("{{{}, {}{}}}", rate("fp32", found_.fp32_flops),
                    found_.bf16_flops > 0 ? rate("bf16", found_.bf16_flops) + ", " : "",
                    rate("int8", found_.int8_flops)),
        "measured: what micro-kernels sustain");
    add(4, "load_ports", load_ports, "measured: " + format_rate(first.core_bandwidth) + " from l1");
    add(4, "load_latency", in_cycles(first.latency_s), "measured: dependent loads");
    add(4, "store_ports", 1, "assumed");
    add(4, "issue_width", alus + load_ports + 1, "assumed: all the ports");
    add(4, "window", 256, "assumed");
    add(4, "load_queue",
        std::min<Count>(4096, 4 * lines_in_flight() * caches_[0].line / vector_bytes),
        "never the limit: it also stands for the prefetchers");
    add(4, "next", level_name(0));
  }

  /// A bank takes a whole number of cycles per line, so other bandwidths are modelled as many
  /// narrow banks.
  static std::pair<Count, Count> banks_for(double bytes_per_cycle, Count line) {
    for (Count width = line;; width /= 2) {
      const Count banks = nearest(bytes_per_cycle / real(width), 1, 4096);
      if (width <= 4 || std::abs(real(banks * width) / bytes_per_cycle - 1) < 0.1)
        return {banks, width};
    }
  }

  void write_cache(std::size_t i) {
    const kernels::HostCache& cache = caches_[i];
    const Level& level = found_.levels[i];
    const Count sharers = ceil_div(found_.host.cores, cache.count);
    const Count set_bytes = cache.ways * cache.line;
    const double bandwidth =
        std::max(level.core_bandwidth, level.total_bandwidth / real(cache.count));
    // The core's ports already limit its own loads and stores, so they must not wait here again.
    // Behind the fabric, write-backs have a path of their own.
    const double headroom = i == 0 ? 4 : i >= first_shared_ ? 1.5 : 1;
    const auto [banks, width] = banks_for(headroom * bandwidth / found_.clock_hz, cache.line);
    const Count size = std::max(set_bytes, cache.bytes / set_bytes * set_bytes);
    begin(level_name(i), "type", "cache");
    add(4, "count", cache.count);
    add(4, "size", size % KiB == 0 ? fmt::format("{} KiB", size / KiB) : fmt::format("{} B", size),
        found_.host.caches_are_assumed ? "assumed: the system names no caches" : "detected");
    add(4, "ways", cache.ways);
    add(4, "line", fmt::format("{} B", cache.line));
    add(4, "hit_latency", in_cycles(level.latency_s - (i > 0 ? found_.levels[i - 1].latency_s : 0)),
        fmt::format("measured: {} from the core", format_seconds(level.latency_s)));
    add(4, "banks", banks,
        i == 0 ? "never the limit: the core's ports are"
               : "measured: reads of " + format_rate(bandwidth));
    add(4, "bank_width", fmt::format("{} B", width));
    add(4, "mshrs", std::min<Count>(65536, 2 * lines_in_flight() * sharers),
        "enough for a core's bandwidth at the latency behind");
    if (i + 1 == first_shared_) add(4, "fetches_on_write", "true", "assumed: a read for ownership");
    add(4, "next", i + 1 == first_shared_ ? "fabric" : level_name(i + 1));
  }

  void write_fabric() {
    const double bandwidth = found_.levels[first_shared_].core_bandwidth;
    begin("fabric", "type", "interconnect");
    add(4, "link_width", fmt::format("{} B", nearest(fabric_bytes(), 1, 1024)),
        fmt::format("measured: one core reads {} from {}", format_rate(bandwidth),
                    level_name(first_shared_)));
    add(4, "latency", "1 cycle");
    add(4, "queue_depth", 4096);
    add(4, "next", level_name(first_shared_));
  }

  /// The part of the memory's latency that is spent outside its chips.
  void write_uncore() {
    const double rest_s =
        memory_.latency_s - found_.levels[caches_.size() - 1].latency_s - dram_latency_s;
    begin("uncore", "type", "interconnect");
    add(4, "latency", in_cycles(rest_s / 2),
        fmt::format("each way; measured: {} from the core to the memory",
                    format_seconds(memory_.latency_s)));
    add(4, "queue_depth", 4096);
    add(4, "next", "dram");
  }

  /// The OS does not report the memory type, so model DDR4 at the clock that gives the measured
  /// bandwidth.
  void write_memory() {
    const double peak = memory_.total_bandwidth / stream_share;
    const Count channels = nearest(std::ceil(peak / channel_bandwidth), 1, 4096);
    const double hz = channel_hz * peak / (real(channels) * channel_bandwidth);
    const auto capacity = static_cast<std::uint64_t>(
        ceil_div(found_.host.memory_bytes, channels * (channel_bytes / channel_rows)));
    begin("dram", "extends", "components/ddr4.yaml");
    add(4, "channels", channels,
        fmt::format("measured: all cores read {}, and one {}", format_rate(memory_.total_bandwidth),
                    format_rate(memory_.core_bandwidth)));
    add(4, "clock", fmt::format("{:.0f} MHz", hz / 1e6), "what gives that bandwidth");
    add(4, "rows", std::bit_ceil(capacity),
        "detected: room for " + format_bytes(found_.host.memory_bytes));
  }

  const Findings& found_;
  const std::vector<kernels::HostCache>& caches_;
  const Level& memory_;
  /// The first level that cores share.
  std::size_t first_shared_ = 0;
  std::string text_;
  /// Values that the bounds of a fit go by.
  double exp_ = 0, product_ = 0, sum_ = 0, reduction_s_ = 0;
};

}  // namespace

std::string host_config(const Findings& findings) { return ConfigWriter(findings).write(); }

}  // namespace xsim::probe
