#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>

namespace xsim {

using Json = nlohmann::ordered_json;

/// Job results in a folder, one atomically written file each. A result is valid for every run, so
/// no lock is needed. Failures specific to one run, such as a crash, go into that run's own folder,
/// and the next run tries again.
class Store {
 public:
  /// Starts a run, or joins the one that has `run_folder`. Throws InputError.
  Store(const std::filesystem::path& folder, double timeout_s,
        const std::filesystem::path& run_folder = {});
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() { end_run(); }

  /// Removes the run's folder. The stored records can still be read.
  void end_run();

  /// A job's result, or else its `error`. A damaged file counts as none.
  [[nodiscard]] std::optional<Json> find(const std::string& key) const;
  void put(const std::string& key, const Json& record) const;
  void put_timeout(const std::string& key) const;
  void put_failure(const std::string& key, const std::string& reason) const;

  /// Writes a file through the run's folder, so that the temporary files of two runs cannot
  /// collide.
  void write(const std::filesystem::path& path,
             const std::function<void(std::ostream&)>& contents) const;

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const std::filesystem::path& run_folder() const { return run_folder_; }

 private:
  [[nodiscard]] std::filesystem::path result_path(const std::string& key) const;
  [[nodiscard]] std::filesystem::path timeout_path(const std::string& key) const;
  [[nodiscard]] std::filesystem::path failure_path(const std::string& key) const;
  void save(const std::filesystem::path& path, const std::string& key, const Json& record) const;

  std::filesystem::path folder_;
  std::filesystem::path run_folder_;
  double timeout_s_;
  bool owns_run_;
};

}  // namespace xsim
