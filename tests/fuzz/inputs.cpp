#include "tests/fuzz/inputs.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "sim/base/text.hpp"

namespace xsim::fuzz {

std::string saved(const std::string& name, const std::string& bytes) {
  static const test::Scratch folder;
  return folder.write(name, bytes);
}

void refuse_outside_paths(const std::string& text) {
  for (auto at = text.find('/'); at != std::string::npos; at = text.find('/', at + 1)) {
    if (at == 0 || std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0)
      throw InputError({}, "a path may lead outside");
  }
}

Documents::Documents(const std::string& name, const std::string& input) {
  refuse_outside_paths(input);
  std::istringstream parts(input);
  std::string first;
  std::string second;
  std::getline(std::getline(parts, first, '\f'), second, '\f');
  path = saved(name, first);
  saved("base.yaml", second);
  for (std::string line; std::getline(parts, line);) sets.push_back(parse_override(line));
}

std::vector<std::string> samples(const std::string& folder, const std::string& suffix,
                                 std::size_t max_lines) {
  std::vector<std::string> texts;
  std::error_code ignored;
  for (const std::filesystem::path& path :
       std::filesystem::recursive_directory_iterator(test::source_path(folder), ignored)) {
    if (!path.string().ends_with(suffix)) continue;
    std::vector<std::string> lines = split(test::read_file(path), "\n");
    std::erase_if(lines, [](const std::string& line) { return trim(line).starts_with('#'); });
    lines.resize(std::min(lines.size(), max_lines));
    std::string& text = texts.emplace_back();
    for (const std::string& line : lines) text += line.substr(0, line.find(" #")) + '\n';
  }
  return texts;
}

std::vector<std::string> joined(std::initializer_list<std::vector<std::string>> lists) {
  std::vector<std::string> all;
  for (const auto& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace xsim::fuzz
