#include <nlohmann/json.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

Count nanoseconds(const Json& microseconds) {
  return std::llround(1e3 * microseconds.get<double>());
}

struct Slice {
  std::string track, category, name, mark, size;
  Count from = 0, to = 0, cycles = 0;
};

/// A run, and the timeline that it wrote.
struct Drawn {
  explicit Drawn(const std::string& command, const Words& more = {}) {
    const Scratch scratch;
    Words words = split(command, " ");
    words.insert(words.end(), more.begin(), more.end());
    words.insert(words.end(), {"--format", "json", "--timeline", scratch.path("t.json")});
    process = run_xsim(words);
    INFO(process.err);
    REQUIRE(process.exit_code == 0);
    run = Json::parse(process.out);
    events = Json::parse(read_file(scratch.path("t.json"))).at("traceEvents");
    std::map<int, std::string> tracks;
    for (const Json& event : events) {
      const Json& args = event.at("args");
      if (event["ph"] == "M" && event["name"] == "thread_name") tracks[event["tid"]] = args["name"];
      if (event["ph"] == "C")
        counters[event["name"]].emplace_back(nanoseconds(event["ts"]), args.begin()->get<double>());
      if (event["ph"] != "X") continue;
      const Count from = nanoseconds(event["ts"]);
      slices.push_back({tracks.at(event["tid"]), event["cat"], event["name"],
                        args.value("mark", ""), args.value("size", ""), from,
                        from + nanoseconds(event["dur"]), args["cycles"]});
    }
  }

  std::vector<Slice> of(const std::string& category) const {
    std::vector<Slice> found;
    std::ranges::copy_if(slices, std::back_inserter(found),
                         [&](const Slice& slice) { return slice.category == category; });
    return found;
  }
  Count cycles_of(const std::string& category) const {
    Count sum = 0;
    for (const Slice& slice : of(category)) sum += slice.cycles;
    return sum;
  }
  /// Its values times the nanoseconds for which they hold.
  double area_under(const std::string& counter) const {
    const auto& values = counters.at(counter);
    double sum = 0;
    for (std::size_t i = 1; i < values.size(); ++i)
      sum += values[i - 1].second * real(values[i].first - values[i - 1].first);
    return sum;
  }
  bool is_nested() const {
    std::vector<Slice> sorted = slices;
    std::ranges::stable_sort(sorted, {}, &Slice::from);
    std::map<std::string, std::vector<Count>> open;
    for (const Slice& slice : sorted) {
      std::vector<Count>& ends = open[slice.track];
      while (!ends.empty() && ends.back() <= slice.from) ends.pop_back();
      if (!ends.empty() && (slice.to > ends.back() || slice.track != "scopes")) return false;
      ends.push_back(slice.to);
    }
    return true;
  }
  double total(const char* key) const { return run["total"][key]; }

  Process process;
  Json run, events;
  std::vector<Slice> slices;
  std::map<std::string, std::vector<std::pair<Count, double>>> counters;
};

const std::string short_llm = "npu tiny-llm --set llm.output_tokens=3";
const std::string long_llm =
    "npu tiny-llm --set llm.output_tokens=200 --set llm.num_hidden_layers=12";

TEST_CASE("timeline: an exact run's scopes, tiles and counters add up to its figures") {
  const Drawn drawn(short_llm + " --fidelity exact");
  CHECK(drawn.is_nested());
  CHECK(drawn.of("phase").size() == 2);
  CHECK(drawn.of("token").size() == 2);
  CHECK(drawn.of("layer").size() == 12);
  for (const char* level : {"phase", "op", "launch", "tiles"})
    CHECK(drawn.cycles_of(level) == drawn.total("cycles"));
  CHECK(std::ranges::all_of(drawn.slices, &std::string::empty, &Slice::mark));

  Count loaded = 0, queued_ns = 0;
  for (const Slice& tile : drawn.of("tile")) {
    if (tile.name == "load") loaded += std::stoll(tile.size);
    if (tile.track.starts_with("buffer")) queued_ns += tile.to - tile.from;
  }
  CHECK(loaded == drawn.run["components"]["buffer"]["load_bytes"]);
  CHECK(drawn.area_under("queue depth") == Approx(queued_ns).epsilon(0.01));
  const double traffic = drawn.total("dram_read_bytes") + drawn.total("dram_write_bytes");
  CHECK(drawn.area_under("hbm bandwidth") == Approx(traffic).epsilon(0.01));
  CHECK(drawn.area_under("hbm mean bandwidth") == Approx(traffic).epsilon(0.01));
}

TEST_CASE("timeline: a fast run marks what it skipped, ends at its time and prints the same") {
  const Drawn drawn(long_llm);
  CHECK(drawn.is_nested());
  CHECK(drawn.cycles_of("phase") == drawn.total("cycles"));
  CHECK(drawn.of("phase").back().to == std::llround(1e9 * drawn.total("time_s")));
  CHECK(drawn.cycles_of("token") == drawn.of("phase").back().cycles);
  CHECK_THAT(drawn.of("token").front().name, StartsWith("token 0.."));
  CHECK_THAT(drawn.of("token").back().name, EndsWith("..198 (fast-forwarded)"));
  CHECK(std::ranges::count(drawn.slices, "reused", &Slice::mark) > 0);
  const auto preloads = std::ranges::count_if(
      drawn.of("op"), [](const Slice& op) { return op.name.ends_with(".preload"); });
  CHECK(drawn.of("tiles").size() == drawn.run["ops"].size() + preloads);
  CHECK(drawn.of("tile").front().mark == "simulated again");
  CHECK(drawn.process.out == run_xsim(split(long_llm + " --format json", " ")).out);
  CHECK(drawn.events == Drawn(long_llm).events);
}

TEST_CASE("timeline: caches, host work and chips keep the time whole") {
  const Scratch scratch;
  const std::string repeats =
      scratch.write("w.yaml", "ops: [{op: matmul, m: 32, n: 64, k: 64, repeat: 1000}]");
  const Drawn cached(GENERATE("cpu", "t4"), {repeats});
  CHECK(cached.is_nested());
  CHECK(cached.cycles_of("repeat") == cached.total("cycles"));
  CHECK_THAT(cached.of("repeat").back().name, Contains("999"));
  CHECK_FALSE(cached.of("tile").empty());

  const Drawn chips(short_llm +
                    " --set llm.tensor_parallel=2 --set llm.pipeline_parallel=2 --set llm.batch=2");
  CHECK(chips.is_nested());
  CHECK(chips.cycles_of("phase") == chips.total("cycles"));
  CHECK(std::ranges::count(chips.slices, "link lane 0", &Slice::track) > 0);
}

TEST_CASE("timeline: a dot in a listed op's name makes no phase") {
  const Drawn drawn("npu", {"{ops: [{op: matmul, name: fc.1, m: 8, n: 64, k: 64}]}"});
  CHECK(drawn.of("op").at(0).name == "fc.1");
  CHECK(drawn.of("phase").empty());
}

TEST_CASE("timeline: a model's stored trace keeps its phases") {
  const Scratch scratch;
  const std::string trace = scratch.path(GENERATE("model.trace", "model.bin"));
  REQUIRE(run_xsim({"trace", "npu", "tiny-llm", "-o", trace}).exit_code == 0);
  const std::vector<Slice> phases = Drawn("replay npu", {trace}).of("phase");
  REQUIRE(phases.size() == 2);
  CHECK(phases[0].name == "prefill");
  CHECK(phases[1].name == "decode");
}

TEST_CASE("timeline: the events stay within their bound") {
  const std::string fidelity = GENERATE("exact", "fast");
  const std::size_t maximum = GENERATE(100, 777);
  const Drawn drawn(
      fmt::format("npu tiny-llm --fidelity {} --timeline-events {}", fidelity, maximum));
  CHECK(drawn.events.size() <= maximum);
  CHECK(drawn.events.size() > maximum / 2);
  CHECK(drawn.is_nested());
  CHECK(drawn.cycles_of("phase") == drawn.total("cycles"));
  CHECK_FALSE(drawn.of("tile").empty());
  CHECK_THAT(drawn.process.err, Contains("--timeline-events"));
}

TEST_CASE("timeline: a window or an op holds nothing else") {
  const std::string command = GENERATE(short_llm + " --fidelity exact", long_llm);
  const Drawn window(command + " --timeline-window 50us..55us");
  CHECK(std::ranges::min(window.slices, {}, &Slice::from).from == 50'000);
  CHECK(std::ranges::max(window.slices, {}, &Slice::to).to == 55'000);
  CHECK(window.cycles_of("op") == 6250);
  CHECK(window.of("tile").size() > 10);
  CHECK(window.is_nested());

  const Drawn op(command + " --timeline-op decode.gate_up");
  REQUIRE(op.of("op").size() == 1);
  CHECK(op.of("op")[0].name == "decode.gate_up");
  CHECK(std::ranges::min(op.slices, {}, &Slice::from).from == op.of("op")[0].from);
  CHECK(std::ranges::max(op.slices, {}, &Slice::to).to == op.of("op")[0].to);
  CHECK(std::ranges::count(op.slices, "matmul", &Slice::name) > 0);

  CHECK_THAT(Drawn(command + " --timeline-window 5s..").process.err, Contains("no tile"));
}

TEST_CASE("timeline: a tile trace replays with one") {
  const Drawn drawn("replay npu", {source_path("traces/matmul.trace")});
  CHECK(drawn.is_nested());
  CHECK(drawn.cycles_of("launch") == drawn.total("cycles"));
}

TEST_CASE("timeline: GTKWave reads the waveforms, and names stay text") {
  const Scratch scratch;
  const std::string ops = scratch.write(
      "w.yaml", R"(ops: [{op: matmul, name: "a \"b\" $end\n#5", m: 256, n: 256, k: 256}])");
  const Drawn drawn("npu --fidelity exact",
                    {ops, "--set", "name=my $end chip", "--vcd", scratch.path("w.vcd")});
  CHECK(drawn.of("op").at(0).name == "a \"b\" $end\n#5");
  must_spawn({"vcd2fst", scratch.path("w.vcd"), scratch.path("w.fst")});
  const std::string dump = must_spawn({"fst2vcd", scratch.path("w.fst")}).out;
  CHECK_THAT(dump, Contains("$scope module my__end_chip $end") && Contains("hbm_bandwidth_GB_s") &&
                       Contains(R"(sa\040\"b\"\040$end\n#5 )"));

  const Words words = split(dump, " \n");
  const auto scope = std::ranges::find(words, "array_0");
  REQUIRE(scope != words.end());
  const std::string code = *(std::find(scope, words.end(), "busy") - 1);
  Count now_ps = 0, since_ps = -1, busy_ps = 0;
  for (const std::string& line : split(dump, "\n")) {
    if (line.front() == '#') now_ps = std::stoll(line.substr(1));
    if (line == '1' + code) since_ps = now_ps;
    if (line == '0' + code && since_ps >= 0) busy_ps += now_ps - since_ps;
  }
  Count cycles = 0;
  for (const Slice& tile : drawn.of("tile")) cycles += tile.track == "array[0]" ? tile.cycles : 0;
  CHECK(cycles > 0);
  CHECK(busy_ps == 800 * cycles);
}

TEST_CASE("timeline: bad flags are errors that leave an older file whole") {
  const Scratch scratch;
  const std::string old = scratch.write("old.json", "kept");
  const std::string addresses = source_path("traces/strided.dramsim3");
  const auto refuses = [&](const Words& words, const std::string& cause,
                           const std::string& input = "/dev/null") {
    const Process process = run_xsim(words, input);
    CHECK(process.exit_code == 2);
    CHECK_THAT(process.err, Contains(cause));
    CHECK(process.out.empty());
    CHECK(read_file(old) == "kept");
  };
  const auto tiny = [&](Words flags) {
    flags.insert(flags.begin(), {"npu", "tiny-llm", "--timeline", old});
    return flags;
  };
  refuses(tiny({"--timeline-op", "decode.qvk"}), "decode.qkv");
  refuses(tiny({"--timeline-window", "5us"}), "FROM..TO");
  refuses(tiny({"--timeline-window", "5us..2us"}), "later than it begins");
  refuses(tiny({"--timeline-window", "1..2"}), "--timeline-window");
  refuses(tiny({"--fidelity", "roofline"}), "simulates nothing");
  refuses(tiny({"--vcd", old}), "two outputs, --timeline and --vcd");
  refuses(tiny({"--vcd", "-"}), "standard output");
  refuses(tiny({"--vcd", scratch.path("none/w.vcd")}), "cannot write");
  refuses({"npu", "tiny-llm", "--timeline-events", "500"}, "needs --timeline");
  refuses({"replay", "memory/ddr4", addresses, "--timeline", old}, "address trace");
  refuses({"replay", "memory/ddr4", "-", "--vcd", old}, "address trace", addresses);
}

}  // namespace
}  // namespace xsim::test
