#include <sstream>

#include "sim/jobs/store.hpp"
#include "sim/machine/machine_loader.hpp"
#include "sim/studies/calibrate/fitted_config.hpp"
#include "sim/studies/policy/policy_file.hpp"
#include "sim/studies/sweep/sweep_file.hpp"
#include "sim/studies/validate/measurement_source.hpp"
#include "tests/fuzz/inputs.hpp"

namespace xsim::fuzz {
namespace {

void read_stored_policy(const std::string& input) {
  Policy policy = read_policy(saved("policy.json", input));
  std::ostringstream out;
  write_policy(policy, Format::table, out);
  write_policy_header(policy, out);
  write_policy(policy, Format::json, out);
  learn_from(policy, saved("times.csv", "m,n,k,dtype,time_us\n1,4096,4096,bf16,30\n"), "");
}

void read_sweep_file(const std::string& input) {
  const SweepSpec spec = read_sweep(saved("sweep.yaml", input), {}, {});
  Node document;
  for (const Override& change : spec.set) change.apply(document);
  for (const GridAxis& key : spec.vary) {
    for (const Override& change : key.changes_to(key.values.at(0))) change.apply(document);
  }
}

void read_point(const std::string& input) {
  // The sample's key, which its checksum covers.
  const std::string key = "16f0bb7c97ab59e7bf0ca1fad2a7f0b3";
  const std::filesystem::path file = saved("points/" + key + ".json", input);
  const std::filesystem::path folder = file.parent_path().parent_path();
  static_cast<void>(Store(folder, 0, folder).find(key));
}

void read_fit(const std::string& input) {
  const Documents documents("fit.yaml", input);
  const FittedConfig fit(documents.path, documents.sets);
  std::ostringstream out;
  static_cast<void>(fit.machine());
  original_of(documents.path);
  fit.write({}, documents.path + ".new", out);
}

std::vector<std::string> fit_seeds() {
  std::vector<std::string> seeds = samples("tests/formats", "fitted.v1.yaml");
  seeds.push_back("extends: base\n\f" + seeds.front() + "\fstack=openmp\nfree.clock=fixed\n");
  return seeds;
}

const RegisteredTarget stored_entry(
    {"stored",
     {{read_stored_policy, [] { return samples("tests/formats", "policy.v1.json"); }},
      {read_sweep_file,
       [] {
         return joined({samples("sweeps", ".yaml"), samples("tests/formats", "sweep.v1.yaml")});
       }},
      {[](const std::string& input) { parse_grid_axis(input); },
       []() -> std::vector<std::string> {
         return {"a.b,c=1..9:2,{d: [1]}", "size=512KiB..2MiB:x2"};
       }},
      {read_point, [] { return samples("tests/formats/sweep.v1", ".json"); }},
      {read_fit, fit_seeds}}});

}  // namespace
}  // namespace xsim::fuzz
