#include <list>

#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

RunResult through(const std::string& keys, const std::string& trace) {
  return replay_text(
      machine("clock: 1 GHz\ncomponents:\n  l1: {type: cache, " + keys + "}\n  dram: {type: ddr4}"),
      trace);
}

std::string accesses(char kind, const std::vector<Count>& lines, Count bytes = 8) {
  std::string trace;
  for (const Count line : lines) trace += fmt::format(" {} {:x},{}\n", kind, line * 64, bytes);
  return trace;
}

std::vector<Count> sequence(Count count, Count step = 1) {
  std::vector<Count> lines(count);
  for (Count i = 0; i < count; ++i) lines[i] = i * step;
  return lines;
}

Count misses(const RunResult& result, const std::string& level = "l1") {
  return counter(result, level, "read_misses");
}

TEST_CASE("misses equal cachegrind's on the same binary", "[no-sanitizers]") {
  if (!has_reference_data()) return;
  const Scratch scratch;
  const std::string probe = scratch.path("cache_probe");
  must_spawn(
      {"gcc", "-std=c11", "-O1", "-static", "-o", probe, shared_path("memory/cache_probe.c")});
  const auto rows = read_csv(read_file(shared_path("memory/cache_reference.csv")));
  REQUIRE(rows.size() == 9);
  std::string traced;
  for (const auto& row : rows) {
    const std::string call = row.at("kernel") + ' ' + row.at("arguments");
    CAPTURE(call, row.at("d1_bytes"));
    const auto valgrind = [&](std::vector<std::string> words) {
      words.insert(words.begin(), {"env", "-i", "valgrind"});
      words.push_back(probe);
      std::ranges::copy(split(call, " "), std::back_inserter(words));
      must_spawn(words);
    };
    if (std::exchange(traced, call) != call)
      valgrind({"--tool=lackey", "--trace-mem=yes", "--log-file=" + scratch.path("accesses")});
    const auto geometry = [&](const std::string& level, const char* form) {
      return fmt::format(fmt::runtime(form), row.at(level + "_bytes"), row.at(level + "_ways"),
                         row.at("line_bytes"));
    };
    valgrind({"--tool=cachegrind", "--cache-sim=yes",
              "--cachegrind-out-file=" + scratch.path("counts"), geometry("i1", "--I1={},{},{}"),
              geometry("d1", "--D1={},{},{}"), geometry("ll", "--LL={},{},{}")});
    const std::string counts = read_file(scratch.path("counts"));
    // Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw
    const std::vector<std::string> summary =
        split(counts.substr(counts.rfind("summary:") + 8), " \n");

    const char* keys = "{{type: cache, size: {} B, ways: {}, line: {} B";
    const Machine chip =
        machine(fmt::format("extends: memory/caches\ncomponents:\n  l1: {}}}\n  l2: {}}}\n  l1i: "
                            "{}, holds: instructions}}",
                            geometry("d1", keys), geometry("ll", keys), geometry("i1", keys)));
    InputFile file(scratch.path("accesses"));
    AddressTrace trace(file);
    const RunResult result = Simulator(chip).replay(trace, {});
    CHECK(counter(result, "l1i", "reads") == std::stoll(summary.at(0)));
    CHECK(misses(result, "l1i") == std::stoll(summary.at(1)));
    CHECK(counter(result, "l1", "reads") == std::stoll(summary.at(3)));
    CHECK(misses(result) == std::stoll(summary.at(4)));
    CHECK(counter(result, "l1", "writes") == std::stoll(summary.at(6)));
    CHECK(counter(result, "l1", "write_misses") == std::stoll(summary.at(7)));
  }
}

TEST_CASE("LRU and FIFO miss as lists of lines do") {
  const std::string policy = GENERATE("lru", "fifo");
  Random random(2);
  std::array<std::list<Count>, 6> sets;
  std::vector<Count> lines;
  Count expected = 0;
  for (int i = 0; i < 5000; ++i) {
    const Count line = lines.emplace_back(random.up_to(128));
    std::list<Count>& set = sets.at(line % 6);
    const bool hits = std::ranges::count(set, line) > 0;
    if (hits && policy == "fifo") continue;
    expected += hits ? 0 : 1;
    set.remove(line);
    set.push_front(line);
    if (set.size() > 3) set.pop_back();
  }
  const RunResult result =
      through("size: 1152 B, ways: 3, replacement: " + policy, accesses('L', lines));
  CHECK(misses(result) == expected);
  CHECK(ratio(result, "l1", "hit_rate") == Approx(1 - real(expected) / 5000));
}

TEST_CASE("SRRIP keeps reused lines through a scan, and random replacement some of a loop") {
  const std::string scan = accesses('L', {0, 1, 0, 1, 10, 11, 12, 13, 0, 1});
  CHECK(misses(through("size: 256 B, ways: 4", scan)) == 8);
  CHECK(misses(through("size: 256 B, ways: 4, replacement: srrip", scan)) == 6);
  std::string loop;
  for (int i = 0; i < 100; ++i) loop += accesses('L', sequence(5));
  CHECK(misses(through("size: 256 B, ways: 4", loop)) == 500);
  CHECK(misses(through("size: 256 B, ways: 4, replacement: random", loop)) < 300);
}

TEST_CASE("only the sectors that are touched move") {
  const RunResult result =
      through("size: 256 B, ways: 1, line: 256 B, sector: 64 B",
              accesses('L', {0, 0, 2}) + accesses('S', {3}, 64) + accesses('L', {4}));
  CHECK(misses(result) == 3);
  CHECK(result.total.dram_read_bytes == 3 * 64);
  CHECK(result.total.dram_write_bytes == 64);
}

TEST_CASE("the last of a line's sectors is valid and dirty on its own, however many there are") {
  const Count sectors = GENERATE(8, 16, 64);
  const Count last = sectors - 1;
  const RunResult result =
      through(fmt::format("size: {0} B, ways: 1, line: {0} B, sector: 64 B", 64 * sectors),
              accesses('L', {0, last, last}) + accesses('S', {last}, 64) +
                  accesses('L', {sectors, sectors + last}));
  CHECK(misses(result) == 4);
  CHECK(counter(result, "l1", "fill_bytes") == 4 * 64);
  CHECK(counter(result, "l1", "written_out_bytes") == 64);
}

TEST_CASE("a write of a whole line fetches it only in a cache that is told to") {
  const auto fetched = [](const std::string& keys) {
    return counter(through("size: 256 B, ways: 1" + keys, accesses('S', {0, 0, 1}, 64)), "l1",
                   "fill_bytes");
  };
  CHECK(fetched("") == 0);
  CHECK(fetched(", fetches_on_write: true") == 2 * 64);
}

TEST_CASE("write-back writes a line once, and write-through every time") {
  const std::string trace = accesses('S', {0, 0, 0}) + accesses('L', {1});
  const auto written = [&](const std::string& keys) {
    return counter(through("size: 64 B, ways: 1" + keys, trace), "l1", "written_out_bytes");
  };
  CHECK(written("") == 64);
  CHECK(written(", write_policy: write_through") == 3 * 8);
  CHECK(through("size: 64 B, ways: 1, write_allocate: false", trace).total.dram_read_bytes == 64);
}

TEST_CASE("misses to one line merge, and MSHRs bound how many lines are on their way") {
  const RunResult merged = through("size: 4 KiB", accesses('L', {5, 5, 5, 5}));
  CHECK(counter(merged, "l1", "mshr_merges") == 3);
  CHECK(merged.total.dram_read_bytes == 64);
  const std::string stream = accesses('L', sequence(2000));
  CHECK(cycles(through("size: 32 KiB, mshrs: 1", stream)) >
        3 * cycles(through("size: 32 KiB, mshrs: 8", stream)));
}

TEST_CASE("hits take their latency, and banks serve them side by side") {
  const auto hits = [](const std::string& keys, const std::vector<Count>& lines) {
    std::string trace = "0x0 READ 0\n0x40 READ 0\n";
    // The memory's cycle 1600 is the cache's cycle 1000.
    for (const Count line : lines) trace += fmt::format("0x{:x} READ 1600\n", line * 64);
    return cycles(through("size: 4 KiB, hit_latency: 7 cycles" + keys, trace)) - 1000;
  };
  CHECK(hits("", {0}) == 7);
  CHECK(hits("", {0, 1}) == 7);
  CHECK(hits("", {0, 0}) == 8);
  CHECK(hits(", banks: 1", {0, 1}) == 8);
  CHECK(hits(", bank_width: 16 B", {0, 0}) == 7 + 7);
}

TEST_CASE("the stream prefetcher follows adjacent lines, and the stride prefetcher any step") {
  const auto left = [](const std::string& kind, Count step) {
    return misses(
        through("size: 32 KiB, prefetcher: " + kind, accesses('L', sequence(1000, step))));
  };
  CHECK(left("none", 1) == 1000);
  CHECK(left("stream", 1) == 3);
  CHECK(left("stream", 5) == 1000);
  CHECK(left("stride", 5) == 3);
}

TEST_CASE("one set and one MSHR finish a stream of writes") {
  const std::string keys = GENERATE("", ", write_policy: write_through", ", write_allocate: false",
                                    ", prefetcher: stream", ", sector: 8 B");
  const RunResult result =
      through("size: 128 B, ways: 2, mshrs: 1" + keys, accesses('S', sequence(3000)));
  CHECK(counter(result, "l1", "write_misses") == 3000);
  CHECK(counter(result, "dram", "write_bursts") >= 2998);
}

TEST_CASE("a shared level serves what private levels each miss, at any depth") {
  const Machine chip = machine(R"(
clock: 1 GHz
components:
  buffer: {type: scratchpad, count: 4, size: 64 KiB}
  l1: {type: cache, count: 4, size: 8 KiB}
  l2: {type: cache, count: 2, size: 128 KiB}
  noc: {type: interconnect, interleave: 256 B}
  l3: {type: cache, count: 4, size: 64 KiB}
  dram: {type: ddr5}
)");
  const RunResult result = replay_text(
      chip, one_kernel("grid=4", "buffer A int8 bytes=65536\nload A cols=65536 address=0"));
  CHECK(misses(result, "l1") == 4 * 1024);
  CHECK(misses(result, "l2") == 2 * 1024);
  CHECK(misses(result, "l3") == 1024);
  CHECK(result.total.dram_read_bytes == 65536);
}

}  // namespace
}  // namespace xsim::test
