#pragma once

#include <map>
#include <span>
#include <vector>

#include "sim/base/address_space.hpp"
#include "sim/base/dtype.hpp"

namespace xsim {

using Values = std::vector<double>;

/// Thrown when a trace does something invalid, such as reading unwritten data.
struct Fault : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Memory that holds an unrounded number for each value, at the place that its dtype gives it.
/// Outside the workspace it starts with seeded values, which take no room; the workspace starts
/// empty. Reads and writes throw Fault.
class ValueMemory {
 public:
  explicit ValueMemory(Count workspace) : workspace_(workspace) {}

  /// One row, which starts a block of its dtype.
  void read(Count address, Dtype dtype, std::span<double> row);
  void write(Count address, Dtype dtype, std::span<const double> row);
  [[nodiscard]] bool is_workspace(Count address) const {
    return (range_at(address) == 0 ? address : offset_in_store(address)) >= workspace_;
  }

  /// The blocks of a launch run in any order, so none may use what another of them wrote.
  void start_launch() { launch_ = ++writer_; }
  void start_block() { ++writer_; }

  struct Difference {
    Count values = 0;
    /// The largest error, as a share of the largest expected value.
    double worst = 0;
    Count wrong = 0;
    /// A description of the first wrong value.
    std::string first;
  };
  /// Compares everything that either memory has written outside the workspace.
  [[nodiscard]] Difference compare_with(const ValueMemory& expected, double tolerance) const;

 private:
  struct Cell {
    double value = 0;
    /// 0 if it was never written.
    std::uint32_t writer = 0;
    /// Whether the value has been read since it was written.
    mutable bool was_read = false;
  };
  /// The cells of each dtype that was written there.
  using Page = std::map<Dtype, std::vector<Cell>>;

  [[nodiscard]] const std::vector<Cell>* cells_of(Count page, Dtype dtype) const;
  template <class Visit>
  void for_each_result(Visit visit) const;

  Count workspace_;
  std::map<Count, Page> pages_;
  std::uint32_t writer_ = 1;
  std::uint32_t launch_ = 1;
};

}  // namespace xsim
