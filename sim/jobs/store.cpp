#include "sim/jobs/store.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <random>
#include <utility>

#include "sim/base/input_file.hpp"
#include "sim/base/units.hpp"
#include "sim/jobs/digest.hpp"

namespace xsim {
namespace {

namespace fs = std::filesystem;

constexpr int store_version = 1;

/// A user's names need not be UTF-8.
std::string stored_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json sealed(const std::string& key, const Json& record) {
  return {{"schema", store_version},
          {"checksum", digest_of(key + stored_text(record))},
          {"point", record}};
}

/// Null if the path is not a regular file or is too large. Drops values nested deeply enough to
/// overflow the stack.
Json read_stored(const fs::path& path) {
  std::error_code error;
  if (fs::file_size(path, error) > largest_text_file) return nullptr;
  const auto is_shallow = [](int depth, Json::parse_event_t, Json&) { return depth <= 64; };
  return Json::parse(std::ifstream(path), is_shallow, false);
}

[[noreturn]] void cannot_write(const fs::path& folder, const std::string& cause) {
  throw InputError({folder}, "cannot write: " + cause);
}

}  // namespace

Store::Store(const fs::path& folder, double timeout_s, const fs::path& run_folder)
    : folder_(folder),
      run_folder_(run_folder),
      timeout_s_(timeout_s),
      owns_run_(run_folder.empty()) {
  if (!owns_run_) return;
  std::error_code error;
  fs::create_directories(folder / "points", error);
  if (error) cannot_write(folder, error.message());
  if (access((folder / "points").c_str(), W_OK) != 0) cannot_write(folder, std::strerror(errno));
  do {
    run_folder_ = folder / fmt::format("run-{:08x}", std::random_device()());
  } while (!fs::create_directory(run_folder_, error) && !error);
  if (error) cannot_write(folder, error.message());
}

void Store::end_run() {
  std::error_code ignored;
  if (std::exchange(owns_run_, false)) fs::remove_all(run_folder_, ignored);
}

fs::path Store::result_path(const std::string& key) const {
  return folder_ / "points" / (key + ".json");
}

fs::path Store::timeout_path(const std::string& key) const {
  return folder_ / "points" / fmt::format("{}.over-{}s.json", key, timeout_s_);
}

fs::path Store::failure_path(const std::string& key) const { return run_folder_ / (key + ".json"); }

std::optional<Json> Store::find(const std::string& key) const {
  for (const fs::path& path : {result_path(key), timeout_path(key), failure_path(key)}) {
    Json stored = read_stored(path);
    if (stored.contains("point") && stored == sealed(key, stored["point"]))
      return std::move(stored["point"]);
  }
  return std::nullopt;
}

void Store::put(const std::string& key, const Json& record) const {
  save(result_path(key), key, record);
}

void Store::put_timeout(const std::string& key) const {
  save(timeout_path(key), key,
       {{"error", "ran out of time: the timeout is " + format_seconds(timeout_s_)}});
}

void Store::put_failure(const std::string& key, const std::string& reason) const {
  save(failure_path(key), key, {{"error", reason}});
}

void Store::save(const fs::path& path, const std::string& key, const Json& record) const {
  write(path, [&](std::ostream& out) { out << stored_text(sealed(key, record)) << '\n'; });
}

void Store::write(const fs::path& path, const std::function<void(std::ostream&)>& contents) const {
  const fs::path draft = run_folder_ / (path.filename().string() + ".part");
  std::ofstream file(draft, std::ios::binary);
  if (file) contents(file);
  // A shared folder may report a full disk only now.
  if (file) file.close();
  if (!file || std::rename(draft.c_str(), path.c_str()) != 0) {
    cannot_write(folder_, std::strerror(errno) +
                              std::string("; the same command goes on from the stored points"));
  }
}

}  // namespace xsim
