#include "sim/ops/common/value_memory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace xsim {
namespace {

// A place is a bit.
constexpr Count page_bytes = 4 * KiB;
constexpr Count page_places = 8 * page_bytes;
constexpr double nothing = std::numeric_limits<double>::quiet_NaN();

/// Values of 3, 5 or 6 bits leave the end of their block unused.
Count places_of_value(Dtype dtype) {
  return static_cast<Count>(std::bit_floor(static_cast<std::uint64_t>(value_bits(dtype))));
}

/// Values that follow one another in one page and one block.
struct Run {
  Count page;
  Count cell;
  Count first;
  Count count;
  Count block_address;
};

template <class Visit>
void for_each_run(Count address, Dtype dtype, Count values, Visit visit) {
  const DtypeInfo& format = info(dtype);
  const Count width = places_of_value(dtype);
  if (address % page_bytes * 8 % width != 0)
    throw Fault(fmt::format("address {:#x} is inside a value of {}", address, format.name));
  const Count block_values = is_blocked(dtype) ? format.block_values : values;
  for (Count first = 0; first < values;) {
    const Count block_address = address + first / block_values * format.block_bytes;
    const Count place = block_address % page_bytes * 8 + first % block_values * width;
    const Count count = std::min({values - first, block_values - first % block_values,
                                  (page_places - place % page_places) / width});
    visit(Run{block_address / page_bytes + place / page_places, place % page_places / width, first,
              count, block_address});
    first += count;
  }
}

/// Between -0.5 and 0.5. A quantised value is a whole number of its block's steps.
void fill_seeded(const Run& run, Dtype dtype, std::span<double> values) {
  const auto salt = static_cast<std::uint64_t>(dtype) << 58;
  const Count bits = std::min<Count>(places_of_value(dtype), 24);
  const double scale =
      is_blocked(dtype) ? real(static_cast<Count>(scramble(~run.block_address) % 32) + 33) / 64 : 1;
  const double step = scale / real(Count{1} << bits);
  std::uint64_t seed = salt + static_cast<std::uint64_t>(run.page) * page_places + run.cell;
  for (double& value : values)
    value = step * real(static_cast<Count>(scramble(seed++)) >> (64 - bits));
}

Count address_of(Count page, Dtype dtype, Count cell) {
  return page * page_bytes + cell * places_of_value(dtype) / 8;
}

}  // namespace

const std::vector<ValueMemory::Cell>* ValueMemory::cells_of(Count page, Dtype dtype) const {
  const auto found = pages_.find(page);
  if (found == pages_.end()) return nullptr;
  const auto cells = found->second.find(dtype);
  return cells == found->second.end() ? nullptr : &cells->second;
}

void ValueMemory::read(Count address, Dtype dtype, std::span<double> row) {
  for_each_run(address, dtype, std::ssize(row), [&](const Run& run) {
    const std::span<double> values = row.subspan(run.first, run.count);
    if (is_workspace(address_of(run.page, dtype, run.cell))) {
      std::ranges::fill(values, nothing);
    } else {
      fill_seeded(run, dtype, values);
    }
    const std::vector<Cell>* cells = cells_of(run.page, dtype);
    for (Count i = 0; cells != nullptr && i < run.count; ++i) {
      const Cell& cell = (*cells)[run.cell + i];
      if (cell.writer >= launch_ && cell.writer != writer_) {
        throw Fault(fmt::format("reads address {:#x}, which another block of the launch writes",
                                address_of(run.page, dtype, run.cell + i)));
      }
      if (cell.writer != 0) values[i] = cell.value;
      cell.was_read = true;
    }
  });
}

void ValueMemory::write(Count address, Dtype dtype, std::span<const double> row) {
  const Count width = places_of_value(dtype);
  for_each_run(address, dtype, std::ssize(row), [&](const Run& run) {
    Page& page = pages_[run.page];
    for (auto& [other, cells] : page) {
      if (other == dtype) continue;
      const Count its_width = places_of_value(other);
      std::fill(cells.begin() + run.cell * width / its_width,
                cells.begin() + ceil_div((run.cell + run.count) * width, its_width),
                Cell{nothing, 1});
    }
    std::vector<Cell>& cells = page[dtype];
    cells.resize(page_places / width);
    for (Count i = 0; i < run.count; ++i) {
      Cell& cell = cells[run.cell + i];
      const bool is_own_scratch = cell.writer == writer_ && cell.was_read && is_workspace(address);
      if (cell.writer >= launch_ && !is_own_scratch) {
        throw Fault(fmt::format("writes address {:#x} a second time in one launch",
                                address_of(run.page, dtype, run.cell + i)));
      }
      cell = {row[run.first + i], writer_};
    }
  });
}

template <class Visit>
void ValueMemory::for_each_result(Visit visit) const {
  for (const auto& [page, by_dtype] : pages_) {
    for (const auto& [dtype, cells] : by_dtype) {
      for (Count i = 0; i < std::ssize(cells); ++i) {
        if (cells[i].writer != 0 && !is_workspace(address_of(page, dtype, i)))
          visit(page, dtype, i, cells[i].value);
      }
    }
  }
}

ValueMemory::Difference ValueMemory::compare_with(const ValueMemory& expected,
                                                  double tolerance) const {
  const auto written = [](const ValueMemory& memory, Count page, Dtype dtype, Count cell) {
    const std::vector<Cell>* cells = memory.cells_of(page, dtype);
    return cells != nullptr && (*cells)[cell].writer != 0 ? &(*cells)[cell] : nullptr;
  };
  Difference difference;
  const auto add_wrong = [&](Count page, Dtype dtype, Count cell, const auto& describe) {
    if (difference.wrong++ == 0)
      difference.first = fmt::format("address {:#x} {}", address_of(page, dtype, cell), describe());
  };
  double largest = std::numeric_limits<double>::min();
  expected.for_each_result([&](Count /*page*/, Dtype /*dtype*/, Count /*cell*/, double value) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    ++difference.values;
  });
  expected.for_each_result([&](Count page, Dtype dtype, Count cell, double value) {
    const Cell* found = written(*this, page, dtype, cell);
    if (found == nullptr) return add_wrong(page, dtype, cell, [] { return "is never written"; });
    // Seeded operands may divide by zero.
    if (found->value == value || (std::isnan(value) && std::isnan(found->value))) return;
    const double error = std::abs(found->value - value) / largest;
    difference.worst = std::max(difference.worst, error);
    if (error <= tolerance) return;
    add_wrong(page, dtype, cell, [&] {
      return fmt::format("has {:.9g} and should have {:.9g}", found->value, value);
    });
  });
  for_each_result([&](Count page, Dtype dtype, Count cell, double /*value*/) {
    if (written(expected, page, dtype, cell) == nullptr)
      add_wrong(page, dtype, cell, [] { return "is written, and is not a result"; });
  });
  return difference;
}

}  // namespace xsim
