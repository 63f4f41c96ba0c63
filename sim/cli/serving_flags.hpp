#pragma once

#include <array>

#include "sim/cli/flags.hpp"
#include "sim/jobs/disk_cache.hpp"

namespace xsim {

/// Where simulated launches are kept between runs.
class CacheFlags {
 public:
  void declare(Flags& flags);
  /// Throws InputError.
  [[nodiscard]] CacheOptions options() const;
  /// For a command that serves nothing this time.
  void warn_if_given() const;

 private:
  std::string folder_;
  std::string size_;
  bool is_off_ = false;
};

/// The flags that are short for keys of `serving`: the load and the limits.
class LoadFlags {
 public:
  void declare(Flags& flags);
  void add_to(Overrides& overrides) const;
  /// As they were typed.
  [[nodiscard]] std::vector<std::string> words() const;

 private:
  std::array<std::string, 5> values_;
};

}  // namespace xsim
