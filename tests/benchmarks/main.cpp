#include <CLI/CLI.hpp>
#include <iostream>

#include "sim/base/huge_pages.hpp"
#include "sim/base/text.hpp"
#include "tests/benchmarks/benchmarks.hpp"
#include "tests/benchmarks/kernels.hpp"
#include "tests/benchmarks/sweep.hpp"
#include "tests/support/exact_record.hpp"

namespace {

int run(int argc, char** argv) {
  CLI::App app("Speed, memory and accuracy of xsim, beside their goals.", "./dev bench");
  std::vector<std::string> parts{"main",     "exact",  "presets", "rows",       "tilings",
                                 "fidelity", "replay", "kernels", "models",     "recent",
                                 "scalesim", "sweep",  "serving", "crossovers", "build"};
  int designs = 1000;
  std::string scalesim;
  std::string dramsim3;
  std::string dramsim3_configs;
  xsim::test::FidelityChoice fidelity;
  std::vector<std::string> known = parts;
  known.emplace_back("record");
  app.add_option("PART", parts,
                 "Default: all but record, which completes the tests' figures of exact")
      ->check(CLI::IsMember(known));
  app.add_option("--dramsim3", dramsim3, "DRAMsim3's dramsim3main, to run beside xsim")
      ->check(CLI::ExistingFile);
  app.add_option("--dramsim3-configs", dramsim3_configs,
                 "Its device files; default: configs beside or above it")
      ->check(CLI::ExistingDirectory)
      ->needs("--dramsim3");
  app.add_option("--scalesim", scalesim,
                 "The command that starts SCALE-Sim, such as \"python3 -m scalesim.scale\"");
  app.add_option("--designs", designs, "Designs of the sweep")->check(CLI::PositiveNumber);
  app.add_option("--family", fidelity.family, "Hold fast against exact on these machines alone")
      ->check(CLI::IsMember({"npu", "gpu", "cpu"}));
  app.add_option("--record", fidelity.record, "Keep exact's figures for other seeds in this file");
  app.add_option("--seed", fidelity.first_seed, "The first of those seeds; the tests have 0 to 99")
      ->needs("--record");
  app.add_option("--machine", fidelity.machine, "Run the family's workloads on this config")
      ->needs("--record")
      ->needs("--family");
  app.add_option("--cases", fidelity.cases, "Take only so many of a family's cases")
      ->check(CLI::Range(1, 100));
  app.add_flag("--one-of-many", fidelity.is_one_of_many, "Sample as sparingly as studies do");
  CLI11_PARSE(app, argc, argv);
  xsim::test::benchmark_yardstick();
  std::cout << '\n';
  for (const std::string& part : parts) {
    if (part == "build") xsim::test::benchmark_build();
    if (part == "record") xsim::test::record_exact();
    if (part == "exact") xsim::test::benchmark_exact();
    if (part == "main") xsim::test::benchmark_main_job();
    if (part == "presets") xsim::test::benchmark_presets();
    if (part == "models") xsim::test::benchmark_models();
    if (part == "recent") xsim::test::benchmark_recent_models();
    if (part == "scalesim") xsim::test::benchmark_scalesim(xsim::split(scalesim, " "));
    if (part == "sweep") xsim::test::benchmark_sweep(designs);
    if (part == "crossovers") xsim::test::benchmark_crossovers();
    if (part == "serving") xsim::test::benchmark_serving();
    if (part == "rows") xsim::test::benchmark_rows();
    if (part == "tilings") xsim::test::benchmark_tilings();
    if (part == "kernels") xsim::test::benchmark_kernels();
    if (part == "fidelity") xsim::test::benchmark_fidelity(fidelity);
    if (part == "replay") xsim::test::benchmark_replay(dramsim3, dramsim3_configs);
    std::cout << '\n' << std::flush;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  xsim::prefer_huge_pages();
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "bench: " << error.what() << '\n';
    return 1;
  }
}
