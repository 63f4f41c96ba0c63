#pragma once

// xsim as a library: load a machine and a workload, simulate, and read the result; or run a study.
// SystemC has one kernel for a process, so only one thread at a time may load or simulate. Any
// number may call `study`.

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace xsim::api {

/// Bad input. The message gives the place and the cause, as the program prints them.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Changes as for `--set`: "hbm.channels=16", "llm.batch=8", "dtype=int8".
using Settings = std::vector<std::string>;

enum class Fidelity { exact, fast, roofline };

class Machine;
class Workload;
class Result;
class Study;

Result simulate(const Machine& machine, const Workload& workload,
                Fidelity fidelity = Fidelity::fast);

/// Adds the component types of a plug-in, for machines and studies that come after it.
void load_plugin(const std::string& file);

class Machine {
 public:
  /// From a file or a bundled name.
  explicit Machine(const std::string& name, const Settings& settings = {});

 private:
  friend Result simulate(const Machine& machine, const Workload& workload, Fidelity fidelity);
  struct Loaded;
  std::shared_ptr<const Loaded> loaded_;
};

class Workload {
 public:
  /// From a file or a bundled name.
  explicit Workload(const std::string& name, const Settings& settings = {});

 private:
  friend Result simulate(const Machine& machine, const Workload& workload, Fidelity fidelity);
  struct Loaded;
  std::shared_ptr<const Loaded> loaded_;
};

/// The document that `--format json` prints, or a part of it:
/// `result["total"]["time_s"].number()`. Asking for what is not there throws Error.
class Result {
 public:
  Result operator[](const std::string& key) const;
  [[nodiscard]] bool has(const std::string& key) const;
  /// The elements of a list, such as `ops` or `warnings`.
  [[nodiscard]] std::vector<Result> items() const;
  /// The keys of a map, such as `components`.
  [[nodiscard]] std::vector<std::string> keys() const;

  [[nodiscard]] double number() const;
  [[nodiscard]] long long count() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;

 private:
  friend Result simulate(const Machine& machine, const Workload& workload, Fidelity fidelity);
  friend class Study;
  struct Part;
  explicit Result(Part part);
  std::shared_ptr<const Part> part_;
};

/// A command's flags, without their dashes: `{{"set", "llm.batch=8"}, {"no-cache", "true"}}`.
using Options = std::vector<std::pair<std::string, std::string>>;

/// Runs any command of the program, in another process: `study("compare", {"t4", "l4", "llm"})`.
/// Throws Error for bad input. If `on_warning` throws, the command stops.
Study study(const std::string& command, const std::vector<std::string>& inputs,
            const Options& options = {},
            const std::function<void(const std::string&)>& on_warning = {});

/// What a command gave.
class Study {
 public:
  /// Throws Error for a command without a JSON document, such as `trace`.
  [[nodiscard]] Result result() const;
  /// What the program prints; by default a table.
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const std::string& csv() const;
  /// What `--html` writes; empty for a command without a page.
  [[nodiscard]] std::string page() const;
  [[nodiscard]] const std::vector<std::string>& warnings() const;
  /// Which check has failed, where the program exits with 1; else empty.
  [[nodiscard]] const std::string& failure() const;

 private:
  friend Study study(const std::string& command, const std::vector<std::string>& inputs,
                     const Options& options,
                     const std::function<void(const std::string&)>& on_warning);
  struct Given;
  explicit Study(Given given);
  std::shared_ptr<const Given> given_;
};

namespace detail {
bool set_data_folder(const char* folder) noexcept;
#ifdef XSIM_DATA_DIR
// find_package(xsim) defines where the bundled files are installed.
inline const bool knows_data_folder = set_data_folder(XSIM_DATA_DIR);
#endif
}  // namespace detail

}  // namespace xsim::api
