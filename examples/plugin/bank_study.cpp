// How many banks does the MRAM need? Usage: bank_study PLUGIN CONFIG

#include <iomanip>
#include <iostream>
#include <xsim/xsim.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "Usage: bank_study PLUGIN CONFIG\n";
    return 2;
  }
  try {
    xsim::api::load_plugin(argv[1]);
    const xsim::api::Workload workload("tiny-llm", {"dtype=int8"});
    for (const std::string banks : {"1", "4", "16"}) {
      const xsim::api::Machine machine(argv[2], {"memory.banks=" + banks});
      const xsim::api::Result result = simulate(machine, workload);
      std::cout << std::setw(2) << banks << " banks: " << result["total"]["cycles"].count()
                << " cycles, " << result["llm"]["tokens_per_s"].number() << " tokens/s, bound by "
                << result["total"]["bottleneck"].text() << '\n';
    }
    // Any command of the program is a study.
    std::cout << xsim::api::study("advise", {argv[2], "tiny-llm"}, {{"remedies", "1"}}).text();
  } catch (const std::exception& error) {
    std::cerr << "bank_study: " << error.what() << '\n';
    return 2;
  }
}
