#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// Where to keep results between runs.
struct CacheOptions {
  bool is_on = true;
  /// By default `xsim` in the user's cache folder.
  std::string folder{};
  Count max_bytes = 256 * MiB;
};

/// Numbers by key, in a file each. A file appears whole and has a checksum, so runs need no lock,
/// and a damaged one is computed again. The least recently used go when the folder is too large.
class DiskCache {
 public:
  using Warn = std::function<void(const std::string&)>;

  /// Throws InputError if a folder that the user named cannot be made. Any other failure to write
  /// goes to `warn`, once.
  DiskCache(const CacheOptions& options, Warn warn);
  DiskCache(const DiskCache&) = delete;
  DiskCache& operator=(const DiskCache&) = delete;
  ~DiskCache();

  /// The `count` numbers that `compute` returns, or that it returned for this key before.
  std::vector<double> numbers(const std::string& key, std::size_t count,
                              const std::function<std::vector<double>()>& compute);

 private:
  void save(const std::filesystem::path& path, const std::string& text);
  void trim();

  /// Empty if the cache is off.
  std::filesystem::path folder_;
  Count max_bytes_;
  Warn warn_;
  Count untrimmed_bytes_ = 0;
};

}  // namespace xsim
