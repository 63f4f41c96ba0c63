// libFuzzer's entry points. It passes over flags that start with two dashes, so those are ours:
//   xsim_fuzz --target=NAME --seed-into=FOLDER FOLDER [LIBFUZZER'S FLAGS]
// Without a target, the program lists them.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <span>

#include "sim/base/error.hpp"
#include "tests/fuzz/target.hpp"

namespace xsim::fuzz {
namespace {

const Target* chosen = nullptr;

std::string flag(std::span<char*> words, std::string_view prefix) {
  for (const std::string_view word : words) {
    if (word.starts_with(prefix)) return std::string(word.substr(prefix.size()));
  }
  return "";
}

void write_seeds(const std::string& folder) {
  int count = 0;
  for (std::size_t parser = 0; parser < chosen->parsers.size(); ++parser) {
    for (const std::string& seed : chosen->parsers[parser].seeds()) {
      std::ofstream(folder + "/seed-" + std::to_string(count++), std::ios::binary)
          << static_cast<char>(parser) << seed;
    }
  }
}

void start(std::span<char*> words) {
  const std::string name = flag(words, "--target=");
  const auto found = std::ranges::find(targets(), name, &Target::name);
  if (found == targets().end()) {
    if (!name.empty()) std::cerr << "xsim_fuzz: unknown target; the choices are:\n";
    for (const Target& target : targets()) std::cout << target.name << '\n';
    std::exit(name.empty() ? 0 : 2);
  }
  chosen = &*found;
  if (const std::string folder = flag(words, "--seed-into="); !folder.empty()) write_seeds(folder);
}

void read(std::span<const std::uint8_t> input) {
  try {
    chosen->parsers[input[0] % chosen->parsers.size()].read({input.begin() + 1, input.end()});
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
}

}  // namespace

std::vector<Target>& targets() {
  static std::vector<Target> all;
  return all;
}

}  // namespace xsim::fuzz

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  xsim::fuzz::start({*argv, static_cast<std::size_t>(*argc)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) xsim::fuzz::read({data, size});
  return 0;
}
