#include "sim/core/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <iostream>

#include "sim/core/error.hpp"

namespace xsim {

namespace fs = std::filesystem;

OutputFile::OutputFile(std::string path) : name_(std::move(path)) {
  if (name_ == "-") return;
  std::error_code ignored;
  const fs::file_status status = fs::status(name_, ignored);
  if (fs::is_directory(status)) fail("it is a folder");
  // A pipe or a device cannot be replaced, so it is written directly.
  if (!fs::exists(status) || fs::is_regular_file(status)) {
    target_ = fs::exists(status) ? fs::canonical(name_) : fs::path(name_);
    draft_ = target_.string() + ".part" + std::to_string(getpid());
  }
  file_.open(draft_.empty() ? fs::path(name_) : draft_, std::ios::binary);
  if (!file_) fail(std::strerror(errno));
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

std::ostream& OutputFile::stream() { return name_ == "-" ? std::cout : file_; }

void OutputFile::commit() {
  if (!stream().flush()) fail(std::strerror(errno));
  if (draft_.empty()) return;
  file_.close();
  std::error_code error;
  fs::rename(draft_, target_, error);
  if (error) fail(error.message());
  draft_.clear();
}

void OutputFile::fail(const std::string& cause) const {
  throw InputError({name_}, "cannot write: " + cause);
}

}  // namespace xsim
