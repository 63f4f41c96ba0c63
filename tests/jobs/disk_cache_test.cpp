#include "sim/jobs/disk_cache.hpp"

#include <fstream>

#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

std::vector<std::filesystem::path> cache_entries(const Scratch& scratch) {
  return {std::filesystem::directory_iterator(scratch.path("cache/launches-v1")), {}};
}

TEST_CASE("the disk cache keeps every bit, and computes a damaged entry again", "[serving]") {
  const Scratch scratch;
  const std::vector<double> numbers{0.1 + 0.2, -1e-310};
  int computed = 0;
  const auto ask = [&](const std::string& key) {
    CHECK(DiskCache({true, scratch.path("cache")}, {}).numbers(key, 2, [&] {
      ++computed;
      return std::vector(numbers);
    }) == numbers);
    return std::exchange(computed, 0);
  };
  CHECK(ask("a") == 1);
  CHECK(ask("a") == 0);
  const std::filesystem::path entry = cache_entries(scratch).at(0);
  const std::string whole = read_file(entry);
  CHECK(ask("b") == 1);
  const auto entries = cache_entries(scratch);
  const std::string other = read_file(entries.at(entries.at(0) == entry ? 1 : 0));
  for (const std::string& damaged :
       {std::string(), whole.substr(0, 20), '4' + whole.substr(1), other}) {
    std::ofstream(entry) << damaged;
    CHECK(ask("a") == 1);
    CHECK(ask("a") == 0);
  }
}

TEST_CASE("the disk cache drops what was used least recently, and nothing else", "[serving]") {
  const Scratch scratch;
  DiskCache cache({true, scratch.path("cache"), 8 * KiB}, {});
  const std::string own = scratch.write("cache/notes.txt", "mine");
  const auto is_kept = [&](const char* key) {
    // File times may be too coarse to tell two calls apart.
    for (const auto& entry : cache_entries(scratch))
      last_write_time(entry, last_write_time(entry) - std::chrono::hours(1));
    bool was_kept = true;
    cache.numbers(key, 1, [&] {
      was_kept = false;
      return std::vector{1.0};
    });
    return was_kept;
  };
  for (const char* key : {"a", "b", "a", "c"}) is_kept(key);
  CHECK(cache_entries(scratch).size() == 2);
  CHECK(is_kept("a"));
  CHECK_FALSE(is_kept("b"));
  CHECK(read_file(own) == "mine");
}

TEST_CASE("a cache that cannot be written says so once", "[serving]") {
  const Scratch scratch;
  CHECK_THAT(error_of([&] {
               DiskCache({true, scratch.write("file", "")}, {});
             }),
             Contains("cannot keep a cache here"));
  int warnings = 0;
  DiskCache cache({true, scratch.path("cache")}, [&](const std::string&) { ++warnings; });
  std::filesystem::remove_all(scratch.path("cache"));
  for (const char* key : {"a", "b"})
    CHECK(cache.numbers(key, 1, [] { return std::vector{2.0}; }) == std::vector{2.0});
  CHECK(warnings == 1);
}

}  // namespace
}  // namespace xsim::test
