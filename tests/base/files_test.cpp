#include "sim/base/input_file.hpp"
#include "sim/base/output_file.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

std::string utf16(const std::string& ascii, bool is_big_endian) {
  std::string bytes = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char letter : ascii)
    bytes += is_big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return bytes;
}

TEST_CASE("text reads the same however it was saved") {
  const std::string wide(100'000, 'x');
  const Scratch scratch;
  for (const std::string& bytes : {"a\n\n" + wide + "\n", "a\r\n\r\n" + wide, "a\r\r" + wide,
                                   "\xEF\xBB\xBF"
                                   "a\n\n" +
                                       wide,
                                   utf16("a\r\n\r\n" + wide, false), utf16("a\n\n" + wide, true)}) {
    InputFile file(scratch.write("text", bytes));
    std::vector<std::string> lines;
    while (const auto line = file.next_line()) lines.emplace_back(*line);
    CHECK(lines == std::vector<std::string>{"a", "", wide});
  }
}

TEST_CASE("an output file appears whole or not at all") {
  const Scratch scratch;
  const std::string path = scratch.write("out", "old");
  OutputFile(path).stream() << "abandoned";
  CHECK(read_file(path) == "old");
  OutputFile file(path);
  file.stream() << "new";
  file.commit();
  CHECK(read_file(path) == "new");
  CHECK(std::distance(std::filesystem::directory_iterator(scratch.path("")), {}) == 1);
}

}  // namespace
}  // namespace xsim::test
