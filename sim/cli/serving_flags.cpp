#include "sim/cli/serving_flags.hpp"

#include "sim/base/parameters.hpp"
#include "sim/cli/console.hpp"

namespace xsim {
namespace {

struct ShortFlag {
  const char* name;
  const char* key;
  const char* kind;
  const char* help;
};

constexpr std::array<ShortFlag, 5> short_flags{
    {{"--rate", "rate", "N", "Poisson arrivals a second"},
     {"--concurrency", "concurrency", "N", "Clients that each wait for their answer"},
     {"--requests", "requests", "FILE", "A trace: an Azure CSV, a Mooncake JSONL or a plain CSV"},
     {"--ttft", "max_ttft", "TIME", "The limit of the time to the first token, such as 1s"},
     {"--tpot", "max_tpot", "TIME", "The limit of the time for each later token, such as 40ms"}}};

}  // namespace

void CacheFlags::declare(Flags& flags) {
  flags
      .text("--cache", folder_, "Keep serving's simulated launches here; default: ~/.cache/xsim",
            "DIR")
      .text("--cache-size", size_, "The most that they may take; default: 256 MiB", "SIZE")
      .flag("--no-cache", is_off_, "Keep none, and use none")
      .excludes("--cache")
      .excludes("--cache-size");
}

CacheOptions CacheFlags::options() const {
  CacheOptions options{!is_off_, folder_};
  if (size_.empty()) return options;
  options.max_bytes = located({"--cache-size"}, "", [&] {
    return accepts::bytes(4 * KiB, 1024 * GiB).read(Node::scalar("", size_, {}));
  });
  return options;
}

void CacheFlags::warn_if_given() const {
  if (folder_.empty() && size_.empty()) return;
  Console().observer().on_warning("--cache: this has no effect, since nothing is served");
}

void LoadFlags::declare(Flags& flags) {
  for (std::size_t i = 0; i < short_flags.size(); ++i)
    flags.text(short_flags[i].name, values_[i], short_flags[i].help, short_flags[i].kind);
}

void LoadFlags::add_to(Overrides& overrides) const {
  for (std::size_t i = 0; i < short_flags.size(); ++i) {
    if (!values_[i].empty())
      overrides.keys.push_back(
          {{"serving", short_flags[i].key}, Node::scalar("", values_[i], {short_flags[i].name})});
  }
}

std::vector<std::string> LoadFlags::words() const {
  std::vector<std::string> words;
  for (std::size_t i = 0; i < short_flags.size(); ++i) {
    if (!values_[i].empty()) words.insert(words.end(), {short_flags[i].name, values_[i]});
  }
  return words;
}

}  // namespace xsim
