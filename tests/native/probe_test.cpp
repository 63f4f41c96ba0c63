#include "sim/native/probe/host_config.hpp"
#include "sim/report/json.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

/// Cores at 3 GHz with two AVX-512 units, behind these caches.
probe::Findings findings(Count cores, const std::vector<kernels::HostCache>& caches) {
  probe::Findings found{{"Odd: \"name\" #1", cores, caches, false, 64 * GiB}, "avx512", 16, 32};
  found.clock_hz = 3e9;
  found.fmas_per_s = 5.9e9;
  found.fma_latency_s = 1.33e-9;
  found.fp32_flops = 180e9;
  found.bf16_flops = 360e9;
  found.int8_flops = 720e9;
  found.softmax_s = 3e-9;
  found.levels = {{1.6e-9, 370e9, 370e9 * real(cores)}, {5e-9, 140e9, 140e9 * real(cores)}};
  if (caches.size() > 2) found.levels.push_back({25e-9, 30e9, 25e9 * real(cores)});
  found.levels.push_back({100e-9, 12e9, std::min(90e9, 12e9 * real(cores))});
  found.call_s = 100e-9;
  found.fork_s = 1e-6;
  return found;
}

double read_bandwidth(const Machine& host, Count threads) {
  const Workload gemv =
      one_op(fmt::format("op: matmul, m: 1, n: 32768, k: 4096, dtype: fp32, threads: {}", threads));
  const RunResult result = run(host, gemv, Fidelity::fast);
  return real(result.total.bytes) / result.total.time_s;
}

}  // namespace

TEST_CASE("a probed config has the peaks and the bandwidth that were measured") {
  const Machine host = machine(probe::host_config(
      findings(16, {{48 * KiB, 12, 64, 16}, {1280 * KiB, 10, 64, 16}, {30 * MiB, 12, 64, 1}})));
  CHECK(host.name == "Odd: \"name\" #1");
  CHECK(host.peak_vector_flops(Dtype::fp32) == Approx(16 * 180e9).epsilon(0.005));
  CHECK(host.peak_vector_flops(Dtype::bf16) == Approx(16 * 360e9).epsilon(0.005));
  CHECK(host.peak_vector_flops(Dtype::int8) == Approx(16 * 720e9).epsilon(0.005));
  CHECK(read_bandwidth(host, 16) == Approx(90e9).epsilon(0.15));
}

TEST_CASE("a probed config runs, however the caches are shared") {
  const std::vector<probe::Findings> hosts{
      findings(1, {{32 * KiB, 8, 64, 1}, {1 * MiB, 16, 64, 1}, {36608 * KiB, 11, 64, 1}}),
      findings(4, {{64 * KiB, 4, 64, 4}, {1 * MiB, 8, 64, 4}}),
      findings(8, {{128 * KiB, 8, 128, 8}, {12 * MiB, 12, 128, 2}}),
      findings(6, {{32 * KiB, 8, 64, 6}, {512 * KiB, 8, 64, 6}, {16 * MiB, 16, 64, 2}})};
  for (const probe::Findings& host : hosts) {
    const RunResult result =
        run(machine(probe::host_config(host)),
            one_op("op: matmul, m: 64, n: 64, k: 64, dtype: fp32, threads: 1"));
    CAPTURE(host.host.cores);
    // 4,096 rows of 64 products take at least 8,192 cycles.
    CHECK(cycles(result) > 8192);
    CHECK(cycles(result) < 3 * 8192);
  }
}

TEST_CASE("probe writes a config of this computer that xsim runs", "[long]") {
  const Scratch scratch;
  const std::string config = scratch.path("host.yaml");
  const Process probed = run_xsim({"probe", "-o", config, "--format", "json"});
  REQUIRE(probed.exit_code == 0);
  const Json found = Json::parse(probed.out);
  CHECK(found["cores"] == kernels::host().cores);
  CHECK(found["l1"]["bytes"] == kernels::host().caches[0].bytes);
  CHECK_THAT(read_file(config), Contains("reference-kernels") && Contains("# measured: "));
  CHECK(run_xsim({config, scratch.write("w.yaml", "ops: [{op: norm, n: 512}]")}).exit_code == 0);
}

}  // namespace xsim::test
