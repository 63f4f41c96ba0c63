#pragma once

#include <filesystem>
#include <fstream>
#include <ostream>
#include <string>

namespace xsim {

/// A file that appears whole or not at all: until `commit`, an older one stays as it was.
/// "-" is standard output.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  std::ostream& stream();
  void commit();

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  std::ofstream file_;
};

}  // namespace xsim
