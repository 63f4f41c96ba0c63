#include <nlohmann/json.hpp>

#include "sim/ops/matmul/matmul.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/output.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

std::string config_text(
    const std::string& dataflow, const std::string& rows, const std::string& cols,
    const std::string& more = "IfmapSramSzkB: 16\nFilterSramSzkB: 16\nOfmapSramSzkB: 16\n") {
  return fmt::format("[architecture_presets]\nArrayHeight: {}\nArrayWidth: {}\nDataflow: {}\n{}",
                     rows, cols, dataflow, more);
}

const std::string conv_header =
    "Layer name, IFMAP Height, IFMAP Width, Filter Height, Filter Width, Channels, Num Filter, "
    "Strides,\n";

RunResult run_files(const std::string& config, const std::string& topology, const Sets& sets = {}) {
  const Scratch folder;
  Sets all = sets;
  all.emplace_back("dtype=int8");
  return run(machine(folder.write("a.cfg", config)), workload(folder.write("t.csv", topology), all),
             Fidelity::fast);
}

/// From SCALE-Sim's description of its three dataflows.
Cycles folded(const std::string& dataflow, Count rows, Count cols, const MatmulShape& shape) {
  const auto [m, n, k] = shape;
  if (dataflow == "os") return ceil_div(m, rows) * ceil_div(n, cols) * (rows + cols + k - 2);
  const bool holds_weights = dataflow == "ws";
  return ceil_div(k, rows) * ceil_div(holds_weights ? n : m, cols) *
         (2 * rows + cols + (holds_weights ? m : n) - 2);
}

TEST_CASE("every SCALE-Sim sample has its layers and MACs, and every fold its cycles", "[long]") {
  if (!has_reference_data()) return;
  const std::vector<std::string> lines =
      split(read_file(shared_path("systolic/samples/expected.csv")), "\r\n");
  REQUIRE(lines.size() == 16);
  const Machine array = machine(shared_path("systolic/samples/eyeriss.cfg"));
  for (const std::string& line : std::span(lines).subspan(1)) {
    const std::vector<std::string> cells = split(line, ",");
    const std::string path = shared_path("systolic/samples/" + cells[0]);
    INFO(cells[0]);
    if (cells[1] == "refuse") {
      CHECK_THAT(error_of([&] { workload(path); }),
                 Contains(cells[0] + (cells[0] == "conv_lstm_symbolic.csv" ? ":2:" : ":29:")));
      continue;
    }
    const Workload layers = workload(path, {"dtype=int8"});
    const RunResult result = run(array, layers, Fidelity::fast);
    CHECK(result.ops.size() == std::stoul(cells[2]));
    CHECK(result.total.macs == std::stoll(cells[3]));
    for (std::size_t i = 0; i < result.ops.size(); ++i) {
      const auto& task = *layers.phases[0].stages[i].ops[0].tasks[0].shape.as<MatmulTask>();
      CHECK(result.ops[i].figures.cycles.compute() ==
            task.batch * folded("ws", 12, 14, task.shape));
    }
  }
}

TEST_CASE("convolutions take SCALE-Sim's cycles on every reference row") {
  if (!has_reference_data()) return;
  const auto rows = read_csv(read_file(shared_path("systolic/conv_reference.csv")));
  REQUIRE(rows.size() == 24);
  for (const auto& row : rows) {
    std::string layer = "c";
    for (const char* column : {"h", "w", "filter_h", "filter_w", "channels", "filters", "stride"})
      layer += ',' + row.at(column);
    INFO(layer);
    CHECK(run_files(config_text(row.at("dataflow"), row.at("rows"), row.at("cols"), ""),
                    conv_header + layer)
              .total.cycles.compute() == std::stoll(row.at("cycles_reported")) + 1);
  }
}

TEST_CASE("a small SRAM adds traffic to a SCALE-Sim array, and no cycle of compute", "[long]") {
  const std::string dataflow = GENERATE("os", "ws", "is");
  Random random(3);
  for (int i = 0; i < 12; ++i) {
    const MatmulShape shape{random.up_to(30'000), random.up_to(3000), random.up_to(9000)};
    const Count rows = random.between(3, 48);
    const Count cols = random.between(3, 48);
    const std::string topology =
        fmt::format("Layer, M, N, K\na, {}, {}, {}\n", shape.m, shape.n, shape.k);
    INFO(dataflow << ' ' << rows << 'x' << cols << ' ' << topology);
    CHECK(run_files(config_text(dataflow, std::to_string(rows), std::to_string(cols)), topology)
              .total.cycles.compute() == folded(dataflow, rows, cols, shape));
  }
  const std::string large = "Layer, M, N, K\na, 600, 600, 600\n";
  CHECK(run_files(config_text(dataflow, "8", "8"), large).total.dram_read_bytes >
        2 * run_files(config_text(dataflow, "8", "8", "IfmapSramSzkB: 8MB"), large)
                .total.dram_read_bytes);
}

TEST_CASE("SCALE-Sim's bandwidth, sparsity and rounding have their effects") {
  const std::string layer = conv_header + "c, 10, 10, 3, 3, 2, 4, 2,\n";
  const std::string array = config_text("ws", "8", "8");
  CHECK(run_files(array, layer).total.cycles.compute() == 114);
  CHECK(run_files(array, layer, {"scalesim.round_up=true"}).total.cycles.compute() == 141);
  const RunResult limited =
      run_files(array + "Bandwidth: 1, 5\nInterfaceBandwidth = USER\n", layer);
  CHECK(cycles(limited) >= limited.total.bytes / 3);
  const std::string sparse = "Layer, M, N, K, Sparsity\na, 20, 8, 64, 1:4\n";
  CHECK(run_files(array + "SparsitySupport: true\n", sparse).total.cycles.compute() ==
        folded("ws", 8, 8, {20, 8, 16}));
  CHECK_THAT(run_files(array, sparse).notes.at(0), Contains("run as dense"));
  CHECK_THAT(run_files(array + "MemoryBanks: 2\n", layer).warnings.at(0),
             Contains("does not model MemoryBanks"));
}

TEST_CASE("the busiest of SCALE-Sim's three ports is the memory's load, and its remedy") {
  const Scratch scratch;
  const std::string slow = GENERATE("1 99 99", "99 1 99", "99 99 1");
  const std::vector<std::string> rates = split(slow, " ");
  const std::string config = scratch.write(
      "c.cfg", config_text("ws", "128", "128",
                           fmt::format("InterfaceBandwidth: USER\nIfmapSRAMBankBandwidth: {}\n"
                                       "FilterSRAMBankBandwidth: {}\nBandwidth: {}\n",
                                       rates[0], rates[1], rates[2])));
  const std::string layers = scratch.write("t.csv", "L, M, N, K\na, 256, 256, 256\n");
  INFO(slow);
  const Figures total = run(machine(config), workload(layers)).total;
  CHECK(total.bandwidth_utilization() == Approx(0.95).margin(0.05));
  if (rates[2] == "1") CHECK(total.roofline_time_s == Approx(real(total.dram_write_bytes) * 1e-9));
  const auto best = json_of({"advise", config, layers}).at("remedies").at(0);
  CHECK(best.at("name") == "twice the bandwidth of memory");
  CHECK(best.at("speedup") > 1.7);
}

TEST_CASE("each of SCALE-Sim's three bandwidths limits its own operand") {
  const std::string dataflow = GENERATE("os", "ws", "is");
  const auto time_with = [&](int inputs, int filters, int outputs) {
    const std::string rates = fmt::format(
        "InterfaceBandwidth: USER\nIfmapSRAMBankBandwidth: {}\nFilterSRAMBankBandwidth: {}\n"
        "Bandwidth: {}\n",
        inputs, filters, outputs);
    return cycles(
        run_files(config_text(dataflow, "128", "128", rates), "L, M, N, K\na, 400, 100, 200\n"));
  };
  // At a byte a cycle an operand takes its size, and the array's work adds little to that.
  const Cycles free = time_with(10'000, 10'000, 10'000);
  for (const auto& [taken, bytes] : {std::pair(time_with(1, 10'000, 10'000), 400 * 200),
                                     {time_with(10'000, 1, 10'000), 200 * 100},
                                     {time_with(10'000, 10'000, 1), 400 * 100},
                                     {time_with(4, 1, 10'000), 200 * 100}}) {
    CHECK(taken >= bytes);
    CHECK(taken <= bytes + 2 * free);
  }
}

TEST_CASE("a key of a .cfg file that has no effect is named") {
  const auto caveats = [](const std::string& text) {
    const Scratch folder;
    return fmt::format("{}", fmt::join(machine(folder.write("a.cfg", text)).caveats, "\n"));
  };
  const std::string rates = config_text(
      "ws", "8", "8", "Bandwidth: 4\nIfmapSRAMBankBandwidth: 2\nFilterSRAMBankBandwidth: 1\n");
  CHECK(caveats(rates + "InterfaceBandwidth: USER\n").empty());
  CHECK_THAT(caveats(rates),
             Contains("no effect of Bandwidth, IfmapSRAMBankBandwidth, FilterSRAMBankBandwidth"));
  CHECK_THAT(
      caveats("Mine\n" + config_text("ws", "8", "8", "Bandwidth: 1,500\nInterfaceBandwidth: USER")),
      Contains("a.cfg:1: \"Mine\" is skipped") && Contains("only the first, 1, counts") &&
          Contains("no IfmapSRAMBankBandwidth") && Contains("no FilterSRAMBankBandwidth"));
}

TEST_CASE("SCALE-Sim's files give one result however they were saved") {
  const auto figures = [](const RunResult& result) {
    return std::pair(cycles(result), result.total.dram_read_bytes);
  };
  const std::string array = config_text("os", "16", "8");
  const std::string layers = "Layer, M, N, K,\na, 4096, 1000, 64,\n";
  const auto clean = figures(run_files(array, layers));
  for (const char* other :
       {"\xEF\xBB\xBFLAYER;m;n;k\r\n\r\nblock one;;;\r\na;4_096;1e3;64 # last\r\n",
        "My net\n\nLayer\tM\tN\tK\na\t4096\t1000\t64", "a,\"4,096\",1000.0,\xC2\xA0 64\n"})
    CHECK(figures(run_files(array, other)) == clean);
  CHECK(figures(
            run_files("\xEF\xBB\xBFMy array\r\n[Architecture_Presets]\r\n\tarrayheight\t=\t1_6\r\n "
                      " ARRAYWIDTH : 8 # wide\r\n; note\r\nDataflow: OS;\r\nIfmapSramSzkB: "
                      "16KiB\r\nFilterSramSzkB: 1.6e1\r\nOfmapSramSzkB: 16\r\n",
                      layers)) == clean);
  CHECK_THAT(error_of([&] { run_files(array, layers + "b, 1, 2, 3, 4\n"); }),
             Contains("t.csv:3") && Contains("no heading"));
  CHECK(run_files(array, layers + "fc#1, 8, 8, 8\n").ops.at(1).name == "fc#1");
  CHECK_THAT(error_of([&] { run_files(array + "arraywidth: 9\n", layers); }),
             Contains("a.cfg:8") && Contains("line 3"));
  CHECK_THAT(error_of([&] { run_files(config_text("xs", "8", "8"), layers); }),
             Contains("a.cfg:4"));
}

TEST_CASE("on SCALE-Sim's array a value is a byte") {
  const Scratch folder;
  const Process done =
      run_xsim({folder.write("a.cfg", config_text("ws", "8", "8")),
                folder.write("t.csv", "L, M, N, K\na, 2, 3, 5\n"), "--format", "json"});
  CHECK(nlohmann::json::parse(done.out)["total"]["bytes"] == 2 * 5 + 5 * 3 + 2 * 3);
}

}  // namespace
}  // namespace xsim::test
