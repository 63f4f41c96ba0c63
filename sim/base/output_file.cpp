#include "sim/base/output_file.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <iostream>

#include "sim/base/error.hpp"

namespace xsim {
namespace {

namespace fs = std::filesystem;

/// The paths of the open temporary files, for the signal handler. No command has more outputs.
std::array<std::atomic<const char*>, 16> drafts;
/// A forked worker must not remove its parent's temporary files.
std::atomic<pid_t> owner_of_drafts;

void remove_drafts_and_die(int signal) {
  for (const auto& draft : drafts) {
    if (const char* path = draft; path != nullptr && owner_of_drafts == getpid()) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void replace_draft(const char* old_path, const char* new_path) {
  for (auto& draft : drafts) {
    const char* expected = old_path;
    if (draft.compare_exchange_strong(expected, new_path)) return;
  }
}

void remove_on_signal(const char* path) {
  owner_of_drafts = getpid();
  replace_draft(nullptr, path);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU}) {
    struct sigaction now {};
    if (sigaction(signal, nullptr, &now) == 0 && now.sa_handler == SIG_DFL)
      std::signal(signal, remove_drafts_and_die);
  }
}

}  // namespace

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
  if (!draft_.empty()) remove_on_signal(draft_.c_str());
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (draft_.empty()) return;
  fs::remove(draft_, ignored);
  replace_draft(draft_.c_str(), nullptr);
}

std::ostream& OutputFile::stream() { return name_ == "-" ? std::cout : file_; }

void OutputFile::commit() {
  // Closing tries a failed write again, which sets errno; a shared folder may fail only now.
  if (file_.is_open()) file_.close();
  if (name_ == "-" ? !std::cout.flush() : file_.fail()) fail(std::strerror(errno));
  if (draft_.empty()) return;
  std::error_code error;
  fs::rename(draft_, target_, error);
  if (error) fail(error.message());
  replace_draft(draft_.c_str(), nullptr);
  draft_.clear();
}

void OutputFile::fail(const std::string& cause) const {
  throw InputError({name_}, "cannot write: " + cause);
}

}  // namespace xsim
