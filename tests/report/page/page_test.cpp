#include "tests/report/page/browser.hpp"

namespace xsim::test {
namespace {

constexpr const char* two_ops = R"(ops:
  - {op: softmax, name: small, m: 4, n: 256}
  - {op: matmul, name: large, m: 64, n: 256, k: 256}
)";

double number(const Seen& value) { return value.get<double>(); }

void check_bars(const Seen& page, const char* name, const char* key, std::size_t count) {
  const Seen& chart = item(page.at("charts"), "name", name);
  REQUIRE(chart.at("labels").size() == count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::string component = chart["labels"][i];
    CHECK(chart["series"][0]["data"][i] == page["results"]["components"].at(component).at(key));
  }
}

double stacked_sum(const Seen& page, const char* name) {
  double sum = 0;
  for (const Seen& part : item(page.at("charts"), "name", name).at("series")) {
    for (const Seen& value : part.at("data")) sum += number(value);
  }
  return sum;
}

TEST_CASE("page of a run holds the JSON's numbers, sorts, and explains itself") {
  if (!has_chromium()) return;
  const Scratch scratch;
  const Seen page = page_of({"a100", scratch.write("two.yaml", two_ops)});
  const Seen& run = page["results"];
  for (const Seen& op : run["ops"]) {
    const Seen& dots = series(page, "Roofline", op["bottleneck"].get<std::string>() + "-bound");
    const Seen& dot = item(dots["data"], "name", op["name"]);
    CHECK(dot["x"] == op["arithmetic_intensity"]);
    CHECK(dot["y"] == op["tflop_s"]);
    CHECK_THAT(dots["tip"].get<std::string>(), Contains("FLOP/s") && Contains("FLOP/B"));
  }
  const Seen& dram_roof = series(page, "Roofline", "dram 2.04 TB/s")["data"];
  CHECK(number(dram_roof[0]["y"]) / number(dram_roof[0]["x"]) == Approx(2.03904));
  const Seen& large = run["ops"][1];
  CHECK(number(dram_roof[1]["y"]) ==
        Approx(number(large["tflop_s"]) / number(large["utilization"])));
  CHECK_THAT(item(page["charts"], "name", "Roofline").dump(),
             Contains("\"noc, l2 ") && Contains("\"shared ") && Contains("\"tensor fp16/bf16 "));

  CHECK(stacked_sum(page, "Time by op") == Approx(number(run["total"]["time_s"])).margin(0));
  CHECK(number(series(page, "Time by op", "Memory")["data"][0]) / number(large["time_s"]) ==
        Approx(number(large["cycles_by_cause"]["memory"]) / number(large["cycles"])));
  check_bars(page, "Traffic by level", "traffic_bytes", 5);
  check_bars(page, "Energy by component", "energy_j", 7);
  CHECK(series(page, "Hit rate by level", "Hit rate")["data"] ==
        Seen{run["components"]["l2"]["hit_rate"], run["components"]["dram"]["row_hit_rate"]});
  REQUIRE(page["links"].size() == 6);
  CHECK_THAT(page["links"][4].get<std::string>(),
             Contains("l2 to dram") &&
                 Contains(fmt::format("{:.1f}%", 100 * number(run["components"]["dram"]["load"]))));

  const Seen& ops = item(page["tables"], "title", "Ops");
  CHECK(ops["sorted"]["Time"][0] == Seen{"large", "small"});
  CHECK(ops["sorted"]["Time"][1] == Seen{"small", "large"});
  CHECK_THAT(item(page["figures"], "label", "Power")["definition"].get<std::string>(),
             Contains("Energy over time"));
}

TEST_CASE("page of a roofline run of 200 ops loses no time and no op, on a narrow screen") {
  if (!has_chromium()) return;
  const Scratch scratch;
  std::string ops = "ops:\n";
  for (int i = 1; i <= 200; ++i)
    ops += fmt::format("  - {{op: matmul, m: {}, n: 512, k: 512}}\n", 8 * i);
  const Seen page = page_of({"cpu", scratch.write("g.yaml", ops), "--fidelity", "roofline"}, 500);
  CHECK(stacked_sum(page, "Time by op") == Approx(number(page["results"]["total"]["time_s"])));
  CHECK(item(page["charts"], "name", "Time by op")["labels"].back() == "186 other ops");
  CHECK(item(page["tables"], "title", "Ops")["rows"].size() == 200);
  CHECK(series(page, "Roofline", "compute-bound")["data"].size() +
            series(page, "Roofline", "memory-bound")["data"].size() ==
        200);
}

TEST_CASE("page of two chips has their link, and roofs for both") {
  if (!has_chromium()) return;
  const Seen page = page_of({"npu", "tiny-llm", "--set", "llm.tensor_parallel=2"});
  CHECK_THAT(page["links"].back().get<std::string>(), Contains("link to other chip"));
  CHECK_THAT(page["text"].get<std::string>(), Contains("With --set llm.tensor_parallel=2"));
  // Two chips of four arrays of 128 by 128, at 1.25 GHz.
  CHECK(number(series(page, "Roofline", "array fp16/bf16 328 TFLOP/s")["data"][0]["y"]) ==
        Approx(2 * 4 * 128 * 128 * 2 * 1.25e-3));
}

TEST_CASE("page of an address trace shows the caches") {
  if (!has_chromium()) return;
  const Seen page = page_of(
      {"replay", source_path("configs/memory/caches.yaml"), source_path("traces/sum.lackey")});
  check_bars(page, "Traffic by level", "traffic_bytes", 3);
  CHECK(item(page["figures"], "label", "Requests")["value"] ==
        page["results"]["total"]["requests"].dump());
}

TEST_CASE("page of a comparison has each machine's times, and names stay text") {
  if (!has_chromium()) return;
  const Scratch scratch;
  const std::string name = "</script><b>\"&amp;<!--";
  const std::string config = scratch.write(
      "m.yaml", fmt::format("name: '{0}'\nclock: 1 GHz\ncomponents:\n"
                            "  array: {{type: systolic, rows: 16, cols: 16, next: __proto__}}\n"
                            "  __proto__: {{type: scratchpad, size: 1 MiB, next: dram}}\n"
                            "  dram: {{extends: components/ddr4.yaml}}\n",
                            name));
  const std::string work = scratch.write(
      "w.yaml",
      fmt::format("name: '{0}'\nops: [{{op: matmul, name: '{0}', m: 8, n: 64, k: 64}}]", name));
  const Seen page = page_of({"compare", config, "npu", work});
  CHECK(page["title"] == name + " on " + name + ", npu");
  CHECK(std::ranges::count(page["tags"], "b") == 0);
  CHECK(item(page["tables"], "title", "Time by op")["rows"][0][0] == name);
  const Seen& machines = page["results"]["machines"];
  CHECK(series(page, "Energy", "Energy")["data"] == column(machines, "/total/energy_j"));
  for (const Seen& run : machines)
    CHECK(series(page, "Time by op", run["machine"])["data"] == column(run["ops"], "/time_s"));
}

TEST_CASE("page of a crossover has the curves, winning ranges, intervals and measured points") {
  if (!has_chromium()) return;
  const Scratch scratch;
  const std::string measured = scratch.write("m.csv",
                                             "op,dtype,weight_dtype,m,n,k,time_us\n"
                                             "matmul,fp16,fp16,3,8192,8192,90\n"
                                             "matmul,fp16,int4,3,8192,8192,30\n");
  const Seen page = page_of({"crossover", source_path("configs/fits/a100_sxm.trtllm_gemm.yaml"),
                             "linear", "--baseline", "fp16", "--against", "w4a16", "--fidelity",
                             "roofline", "--measurements", measured});
  const Seen& variant = page["results"]["variants"][0];
  const Seen& chart = page["charts"][0]["name"];
  const auto drawn = [&](const char* label, const char* axis) {
    return column(series(page, chart, label)["data"], axis);
  };
  CHECK(drawn("w4a16", "/x") == column(variant["points"], "/at"));
  CHECK(drawn("w4a16", "/y") == column(variant["points"], "/speedup"));
  CHECK(series(page, chart, "w4a16")["axis"] == "Speed-up");
  CHECK(drawn("w4a16 wins", "/x") == variant["wins"].at(0));
  const Seen& crossing = variant["crossings"].at(0);
  CHECK(drawn("w4a16 likely crosses", "/x") == Seen{crossing["low"], crossing["high"]});
  CHECK(drawn("w4a16 measured", "/x") == Seen::array({3}));
  CHECK(number(drawn("w4a16 measured", "/y").at(0)) == Approx(3));
}

TEST_CASE("page of a crossover names the best variants, and that of a map has each point") {
  if (!has_chromium()) return;
  std::vector<std::string> words{"crossover",    "h100",       "llm",         "--against",
                                 "w4a16,kv:fp8", "--fidelity", "roofline",    "--metric",
                                 "tpot",         "--vary",     "batch=1..256"};
  const Seen page = page_of(words);
  for (const Seen& sentence : page["results"]["summary"])
    CHECK_THAT(page["text"].get<std::string>(), Contains(sentence.get<std::string>()));
  CHECK_THAT(page["text"].get<std::string>(), Contains("Compared by time per output token"));
  words.insert(words.end(), {"--vary", "context=512..8192"});
  const Seen map = page_of(words);
  CHECK_THAT(map["text"].get<std::string>(),
             Contains("llm.batch across, llm.prompt_tokens up") && Contains("8,192") &&
                 Contains(fmt::format("{:.2f}", number(map["results"]["map"][0]["gain"]))));
}

TEST_CASE("page of a dispatch has a chart for each question") {
  if (!has_chromium()) return;
  const Seen page = page_of({"dispatch", "m4-pro", "square", "--vary", "size=8..32"}, 500);
  const Seen& variants = page["results"]["variants"];
  REQUIRE(page["charts"].size() == 2);
  for (std::size_t i = 0; i < 2; ++i)
    CHECK(column(page["charts"][i]["series"][0]["data"], "/y") ==
          column(variants.at(i)["points"], "/speedup"));
}

TEST_CASE("page of a validation plots the rows that ran, and says why another did not") {
  if (!has_chromium()) return;
  const Scratch scratch;
  const Seen page = page_of({"validate", "t4",
                             scratch.write("m.csv",
                                           "op,dtype,m,n,k,time_us\n"
                                           "matmul,fp16,64,64,64,9\n"
                                           "matmul,fp16,128,256,64,1200\n"
                                           "juggle,fp16,8,8,8,5\n")});
  Seen rows = page["results"]["rows"];
  CHECK_THAT(page["text"].get<std::string>(), Contains(rows[2]["reason"].get<std::string>()));
  rows.erase(2);
  const Seen& dots = series(page, "Predicted against measured", "matmul fp16");
  CHECK(column(dots["data"], "/x") == Seen{9, 1200});
  CHECK(column(dots["data"], "/y") == column(rows, "/predicted_us"));
  CHECK_THAT(dots["tip"].get<std::string>(), Contains("Measured: 9 µs"));
  CHECK(column(series(page, "Error by measured time", "matmul fp16")["data"], "/y") ==
        column(rows, "/error_pct"));
  // By value, though "1.2 ms" comes first as text.
  CHECK(item(page["tables"], "title", "Rows")["sorted"]["Measured"][1] == Seen{"2", "0", "1"});
}

TEST_CASE("page may load nothing, and the browser's checks would see it try") {
  if (!has_chromium()) return;
  const Scratch scratch;
  const std::string page = scratch.path("page.html");
  REQUIRE(run_xsim({"npu", "matmul", "--fidelity", "roofline", "--html", page}).exit_code == 0);
  const std::string script = scratch.write("own.js", "document.body.append('it was loaded');");
  const Seen seen = browse(read_file(page) + "<script src=\"file://" + script + "\"></script>");
  CHECK_THAT(seen["console"].get<std::string>(), Contains("Content Security Policy"));
  CHECK_THAT(seen["text"].get<std::string>(), !Contains("it was loaded"));
}

TEST_CASE("page of a hardware axis has its unit, and shows all of a range that starts at 0") {
  if (!has_chromium()) return;
  const Seen page = page_of({"crossover", "npu", "square", "--against", "int8", "--fidelity",
                             "roofline", "--vary", "stack.launch_overhead=0us..2us"});
  CHECK_THAT(page["text"].get<std::string>(), Contains("from 0 s to 2 µs"));
  CHECK(number(page["charts"][0]["left"]) <= 1);
}

}  // namespace
}  // namespace xsim::test
