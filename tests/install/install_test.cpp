#include <nlohmann/json.hpp>

#include "tests/install/manual_runner.hpp"

namespace xsim::test {
namespace {

namespace fs = std::filesystem;

/// An installed tree, moved after it was installed.
struct Installation {
  Installation() {
    must_spawn({"cmake", "--install", XSIM_BUILD_DIR, "--prefix", scratch.path("first")});
    fs::rename(scratch.path("first"), scratch.path("moved"));
    fs::create_directory(scratch.path("work"));
  }

  [[nodiscard]] Process run(const std::vector<std::string>& commands) const {
    return run_commands(commands, scratch.path("work"), scratch.path("moved/bin"));
  }
  [[nodiscard]] std::string output(const std::vector<std::string>& commands) const {
    const Process process = run(commands);
    INFO(process.out << process.err);
    REQUIRE(process.exit_code == 0);
    return process.out;
  }
  [[nodiscard]] std::string error(const std::string& command) const {
    const Process process = run({command + "; test $? -eq 2"});
    CHECK(process.exit_code == 0);
    CHECK(process.out.empty());
    return process.err;
  }

  Scratch scratch;
};

const std::string plugin = " --plugin build-example/libmemories.so";

void check_bundled_files(const Installation& installed) {
  for (const char* file : {"man/man1/xsim.1", "bash-completion/completions/xsim",
                           "xsim/schemas/config.json", "doc/xsim/docs/tutorial.md"})
    CHECK(fs::file_size(installed.scratch.path("moved/share/") + file) > 1000);
  CHECK(installed.output({"xsim a100 gpt2 --fidelity roofline --set llm.prompt_tokens=8"}) ==
        run_xsim({"a100", "gpt2", "--fidelity", "roofline", "--set", "llm.prompt_tokens=8"}).out);
  // The checkout's files must not stand in for the installed ones.
  fs::rename(installed.scratch.path("moved/share/xsim/configs/npu.yaml"),
             installed.scratch.path("moved/share/xsim/configs/renamed.yaml"));
  CHECK_THAT(installed.error("xsim npu tiny-llm"), Contains("no such file"));
  CHECK_THAT(installed.output({"xsim describe renamed"}), Contains("4 cores"));
}

void check_plugin_types(const Installation& installed) {
  const auto latency_ns = [&](const std::string& keys, const std::string& trace) {
    installed.scratch.write("work/one.yaml", "{clock: 1 GHz, components: {m: {" + keys + "}}}");
    installed.scratch.write("work/one.dramsim3", trace);
    return nlohmann::json::parse(
        installed.output({"xsim replay one.yaml one.dramsim3 --format json" +
                          plugin}))["total"]["mean_read_latency_ns"];
  };
  // One access of 12 ns; and 40 ns before one byte at 400 MHz.
  CHECK(latency_ns("type: mram, size: 1 MiB, word: 64 B, read_time: 12 ns", "0x0 READ 0\n") == 12);
  CHECK(latency_ns("type: psram, size: 1 MiB", "0x0 READ 0\n") == 42.5);

  CHECK_THAT(installed.output({"xsim" + plugin + plugin + " describe mram"}),
             Contains("write_time") && Contains("1 to 1024"));
  CHECK_THAT(installed.output({"xsim describe --schema config" + plugin}), Contains("type_psram"));
  const std::string run = "xsim examples/plugin/edge.yaml tiny-llm";
  CHECK_THAT(installed.error(run), Contains("edge.yaml:7") && Contains("unknown type \"mram\""));
  CHECK_THAT(installed.error(run + plugin + " --set memory.bank=2"), Contains("\"banks\""));
  CHECK_THAT(installed.error(run + plugin + " --set memory.banks=0"), Contains("out of range"));
  CHECK_THAT(installed.error(run + plugin + " --set memory.write_time=1ns"),
             Contains("at least read_time"));
}

void check_plugin_cache(const Installation& installed) {
  installed.scratch.write("work/one.yaml", "ops: [{op: matmul, m: 1024, n: 4096, k: 4096}]");
  const auto total = [&](const std::string& fidelity) {
    return nlohmann::json::parse(installed.output(
        {"xsim examples/plugin/direct_gpu.yaml one.yaml --format json --fidelity " + fidelity +
         plugin}))["total"];
  };
  const nlohmann::json fast = total("fast");
  const nlohmann::json exact = total("exact");
  // It runs whole in time, on a sample of the slices.
  CHECK(fast["time_low_s"] < fast["time_s"]);
  for (const char* key : {"time_s", "dram_read_bytes"})
    CHECK(fast[key].get<double>() == Approx(exact[key].get<double>()).epsilon(0.1));
}

void check_bad_plugins(const Installation& installed) {
  const std::string good = read_file(installed.scratch.path("work/build-example/libmemories.so"));
  const auto error_with = [&](const std::string& from, const std::string& to) {
    std::string bytes = good;
    for (auto at = bytes.find(from); at != std::string::npos; at = bytes.find(from, at + 1))
      bytes.replace(at, to.size(), to);
    installed.scratch.write("work/changed.so", bytes);
    return installed.error("xsim describe --plugin changed.so");
  };
  const std::string end(1, '\0');
  CHECK_THAT(error_with("interface: ", "interface: 9.9"),
             Contains("changed.so: this plug-in was built for xsim \"9.9"));
  CHECK_THAT(error_with("interface: ", "other"), Contains("no plug-in"));
  CHECK_THAT(error_with("mram" + end, "dram"), Contains("type \"dram\": this name is taken"));
  CHECK_THAT(error_with("mram" + end, "hbm3"), Contains("type \"hbm3\": this name is taken"));
  CHECK_THAT(error_with("mram" + end, "norm"), Contains("type \"norm\": this name is taken"));
  CHECK_THAT(error_with("mram" + end, "MRAM"), Contains("a name is made of"));
  CHECK_THAT(error_with("banks" + end, "count"), Contains("its key \"count\" is taken"));
  CHECK_THAT(error_with("read_bytes" + end, "read_words"), Contains("needs the counter"));
  CHECK_THAT(error_with("wire_costs", "wyre"), Contains("cannot load this plug-in"));
  installed.scratch.write("work/copy.so", good);
  CHECK_THAT(installed.error("xsim describe" + plugin + " --plugin copy.so"), Contains("is taken"));
  CHECK_THAT(installed.error("xsim describe --plugin none.so"), Contains("no such plug-in file"));
  CHECK_THAT(installed.error("xsim describe --plugin one.yaml"), Contains("no plug-in"));
}

void check_released_headers(const Installation& installed) {
  installed.scratch.write("work/old.cpp", R"(#include "sim/core/vector_shape.hpp"
#include "sim/trace/thinning.hpp"
#include "components/common/pricing.hpp"
struct Keys {};
xsim::Pricing all[] = {xsim::array_pricing(), xsim::lanes_pricing(), xsim::sram_pricing({}),
  xsim::wire_pricing({}, "1 pJ"),
  xsim::price_with(xsim::Schema<Keys>(), [](Keys, xsim::Configured&) { return xsim::Costs(); })};
xsim::Thinning thinning;
xsim::Count turns = xsim::turns_of(0, 8, 2) + xsim::Turns().turn() + xsim::VectorShape().lanes;
)");
  CHECK(installed.output({"c++ -std=c++20 -fsyntax-only -I../moved/include/xsim/plugin old.cpp"})
            .empty());
}

void check_library(const Installation& installed, const std::string& page_output) {
  const nlohmann::json result = nlohmann::json::parse(installed.output(
      {"xsim examples/plugin/edge.yaml tiny-llm --dtype int8 --set memory.banks=16 --format json" +
       plugin}));
  CHECK_THAT(page_output, Contains("16 banks: " + result["total"]["cycles"].dump() + " cycles"));
  CHECK_THAT(page_output, Contains("add the flags to: xsim run examples/plugin/edge.yaml"));
  const std::string study = "build-example/bank_study build-example/libmemories.so ";
  CHECK_THAT(installed.error(study + "npu"), Contains("no such file"));
  CHECK_THAT(installed.error(study + "renamed"), Contains("unknown component \"memory\""));
}

// One case, since installing and building the example take most of its time.
TEST_CASE("install: the tree runs anywhere, and the example builds against it", "[no-sanitizers]") {
  const Installation installed;
  check_bundled_files(installed);
  std::vector<std::string> commands = commands_in(fenced_lines("docs/extending.md", "sh"));
  commands.insert(commands.begin(), "cp -r ../moved/share/xsim/examples .");
  check_library(installed, installed.output(commands));
  check_plugin_types(installed);
  check_plugin_cache(installed);
  check_bad_plugins(installed);
  check_released_headers(installed);
}

}  // namespace
}  // namespace xsim::test
