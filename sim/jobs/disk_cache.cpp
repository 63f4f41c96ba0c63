#include "sim/jobs/disk_cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

#include "sim/base/output_file.hpp"
#include "sim/jobs/digest.hpp"

namespace xsim {
namespace {

/// It has the format's version. Nothing outside it is ever removed.
constexpr const char* entries_folder = "launches-v1";
/// What a small file takes of a disk.
constexpr Count entry_bytes = 4 * KiB;

std::filesystem::path usual_cache_folder() {
  const auto absolute_in = [](const char* variable) {
    const char* value = std::getenv(variable);
    return std::filesystem::path(value != nullptr && value[0] == '/' ? value : "");
  };
  if (const auto chosen = absolute_in("XDG_CACHE_HOME"); !chosen.empty()) return chosen / "xsim";
  const std::filesystem::path home = absolute_in("HOME");
  return home.empty() ? home : home / ".cache/xsim";
}

/// The numbers' bits, and then a checksum that also covers the key.
std::string entry_text(const std::string& key, const std::vector<double>& numbers) {
  std::string text;
  for (const double number : numbers)
    text += fmt::format("{:016x} ", std::bit_cast<std::uint64_t>(number));
  return text + digest_of(key + text) + '\n';
}

std::optional<std::vector<double>> read_entry(const std::filesystem::path& path,
                                              const std::string& key, std::size_t count) {
  std::error_code ignored;
  if (std::filesystem::file_size(path, ignored) > entry_bytes) return std::nullopt;
  std::stringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  std::vector<double> numbers(count);
  for (double& number : numbers) {
    std::uint64_t bits = 0;
    text >> std::hex >> bits;
    number = std::bit_cast<double>(bits);
  }
  if (text.str() != entry_text(key, numbers)) return std::nullopt;
  return numbers;
}

}  // namespace

DiskCache::DiskCache(const CacheOptions& options, Warn warn)
    : max_bytes_(options.max_bytes), warn_(std::move(warn)) {
  const std::filesystem::path base =
      options.folder.empty() ? usual_cache_folder() : std::filesystem::path(options.folder);
  if (!options.is_on || base.empty()) return;
  folder_ = base / entries_folder;
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error && !options.folder.empty())
    throw InputError({options.folder}, "cannot keep a cache here: " + error.message());
}

DiskCache::~DiskCache() {
  if (untrimmed_bytes_ > 0) trim();
}

std::vector<double> DiskCache::numbers(const std::string& key, std::size_t count,
                                       const std::function<std::vector<double>()>& compute) {
  if (folder_.empty()) return compute();
  const std::filesystem::path path = folder_ / digest_of(key);
  if (std::optional<std::vector<double>> kept = read_entry(path, key, count)) {
    std::error_code ignored;
    std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), ignored);
    return *std::move(kept);
  }
  std::vector<double> computed = compute();
  save(path, entry_text(key, computed));
  return computed;
}

void DiskCache::save(const std::filesystem::path& path, const std::string& text) {
  try {
    // What is in the way may be a link or a pipe, which would be written through.
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
    OutputFile file(path);
    file.stream() << text;
    file.commit();
  } catch (const InputError& error) {
    if (warn_)
      std::exchange(warn_, nullptr)(
          fmt::format("{}; --cache names another folder, and --no-cache keeps none", error.what()));
    return;
  }
  untrimmed_bytes_ += entry_bytes;
  if (untrimmed_bytes_ > max_bytes_ / 4) trim();
}

void DiskCache::trim() {
  untrimmed_bytes_ = 0;
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> entries;
  std::error_code error;
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(folder_, error), end; !error && entry != end;
       entry.increment(error)) {
    // An entry's name, and that of its draft, has a digest. Other files are not the cache's.
    const std::string name = entry->path().filename();
    if (std::ranges::count_if(name, [](unsigned char c) { return std::isxdigit(c) != 0; }) >= 32)
      entries.emplace_back(std::filesystem::file_time_type(), entry->path());
  }
  const Count excess = std::ssize(entries) - max_bytes_ / entry_bytes;
  if (excess <= 0) return;
  for (auto& [used, path] : entries) used = std::filesystem::last_write_time(path, ignored);
  std::ranges::sort(entries);
  for (Count i = 0; i < excess; ++i) std::filesystem::remove(entries[i].second, ignored);
}

}  // namespace xsim
