#include "sim/trace/address_trace.hpp"

#include <fmt/core.h>

#include <charconv>
#include <utility>

#include "sim/core/text.hpp"

namespace xsim {
namespace {

using Kind = TracedAccess::Kind;

constexpr Count largest_access = 1 * MiB;

bool is_separator(char letter) { return letter == ' ' || letter == '\t' || letter == ','; }

bool same_word(std::string_view field, std::string_view capitals) {
  if (field.size() != capitals.size()) return false;
  for (std::size_t i = 0; i < field.size(); ++i) {
    if ((field[i] & ~0x20) != capitals[i]) return false;
  }
  return true;
}

bool has_hex_prefix(std::string_view field) {
  return field.size() > 2 && field[0] == '0' && (field[1] | 0x20) == 'x';
}

template <int Base>
std::uint64_t digits(std::string_view field, std::size_t skipped, const char* what) {
  std::uint64_t value = 0;
  const char* last = field.data() + field.size();
  const auto [end, status] = std::from_chars(field.data() + skipped, last, value, Base);
  if (status != std::errc{} || end != last) {
    throw ValueError(fmt::format("{} is not {}", quote(field), what));
  }
  return value;
}

Count hex_address(std::string_view field) {
  const auto value = digits<16>(field, has_hex_prefix(field) ? 2 : 0, "a 64-bit hex address");
  return static_cast<Count>(value % address_limit);
}

Count any_address(std::string_view field) {
  if (has_hex_prefix(field)) return hex_address(field);
  return static_cast<Count>(digits<10>(field, 0, "a 64-bit address") % address_limit);
}

Count decimal(std::string_view field, const char* what) {
  const std::uint64_t value = digits<10>(field, 0, what);
  if (value >= address_limit) throw ValueError(quote(field) + " is too large");
  return static_cast<Count>(value);
}

Kind direction(std::string_view field, std::string_view read, std::string_view write) {
  if (same_word(field, read)) return Kind::read;
  if (same_word(field, write)) return Kind::write;
  // The names in the traces that came with DRAMSim2.
  if (field == "P_MEM_RD" || field == "P_FETCH" || field == "IFETCH") return Kind::read;
  if (field == "P_MEM_WR" || field == "BOFF") return Kind::write;
  throw ValueError(fmt::format("{} is neither {} nor {}", quote(field), read, write));
}

bool is_lackey_letter(std::string_view field) {
  return field.size() == 1 && std::string_view("ILSMilsm").find(field[0]) != std::string::npos;
}

}  // namespace

AddressTrace::AddressTrace(InputFile& file) : file_(&file), has_unparsed_line_(read_fields()) {
  if (!has_unparsed_line_) throw InputError({file.name(), 1}, "the trace holds no access");
  format_ = detect();
}

bool AddressTrace::read_fields() {
  while (const std::optional<std::string_view> line = file_->next_line()) {
    field_count_ = 0;
    const char* at = line->data();
    const char* const end = at + line->size();
    while (field_count_ < fields_.size()) {
      while (at != end && is_separator(*at)) ++at;
      if (at == end || *at == '#') break;
      const char* const start = at;
      while (at != end && !is_separator(*at)) ++at;
      fields_[field_count_++] = {start, static_cast<std::size_t>(at - start)};
    }
    // Valgrind's own messages start with ==PID== or --PID--.
    if (field_count_ > 0 && !fields_[0].starts_with("==") && !fields_[0].starts_with("--")) {
      return true;
    }
  }
  return false;
}

AddressTrace::Format AddressTrace::detect() const {
  if (is_lackey_letter(fields_[0])) return Format::lackey;
  if (same_word(fields_[0], "LD") || same_word(fields_[0], "ST")) {
    return Format::ramulator_load_store;
  }
  if (field_count_ >= 2) {
    if (same_word(fields_[1], "R") || same_word(fields_[1], "W")) return Format::ramulator_memory;
    if (fields_[1][0] >= '0' && fields_[1][0] <= '9') return Format::ramulator_cpu;
    return Format::dramsim3;
  }
  throw InputError(where(),
                   quote(fields_[0]) +
                       " starts no known trace; expected `xsim-trace 1`, `0xADDRESS READ "
                       "CYCLE`, `0xADDRESS R`, `LD ADDRESS` or lackey's ` L ADDRESS,SIZE`");
}

bool AddressTrace::next(TracedAccess& access) {
  if (write_back_) {
    access = *write_back_;
    write_back_.reset();
    return true;
  }
  if (!std::exchange(has_unparsed_line_, false) && !read_fields()) return false;
  try {
    parse(access);
  } catch (const ValueError& error) {
    throw InputError(where(), error.what());
  }
  return true;
}

void AddressTrace::expect_fields(std::size_t least, std::size_t most, const char* form) const {
  if (field_count_ < least || field_count_ > most) {
    throw ValueError(fmt::format("too {} fields; a line of this trace is `{}`",
                                 field_count_ < least ? "few" : "many", form));
  }
}

void AddressTrace::parse(TracedAccess& access) {
  switch (format_) {
    case Format::dramsim3:
      expect_fields(3, 3, "0xADDRESS READ|WRITE CYCLE");
      access.address = hex_address(fields_[0]);
      access.kind = direction(fields_[1], "READ", "WRITE");
      access.cycle = decimal(fields_[2], "a cycle number");
      break;
    case Format::ramulator_memory:
      expect_fields(2, 2, "0xADDRESS R|W");
      access.address = hex_address(fields_[0]);
      access.kind = direction(fields_[1], "R", "W");
      break;
    case Format::ramulator_load_store:
      expect_fields(2, 2, "LD|ST ADDRESS");
      access.kind = direction(fields_[0], "LD", "ST");
      access.address = any_address(fields_[1]);
      break;
    case Format::ramulator_cpu: parse_cpu(access); break;
    case Format::lackey: parse_lackey(access); break;
  }
}

void AddressTrace::parse_cpu(TracedAccess& access) {
  expect_fields(2, 3, "BUBBLES READ_ADDRESS [WRITE_ADDRESS]");
  instructions_ = checked_add(instructions_, decimal(fields_[0], "a count of instructions"));
  access = {Kind::read, any_address(fields_[1]), 0, instructions_};
  instructions_ = checked_add(instructions_, 1);
  if (field_count_ == 3) write_back_ = {Kind::write, any_address(fields_[2]), 0, access.cycle};
}

void AddressTrace::parse_lackey(TracedAccess& access) {
  expect_fields(3, 3, "I|L|S|M HEXADDRESS,SIZE");
  if (!is_lackey_letter(fields_[0])) throw ValueError(quote(fields_[0]) + " is not I, L, S or M");
  const bool is_fetch = same_word(fields_[0], "I");
  access.kind = is_fetch ? Kind::fetch : same_word(fields_[0], "S") ? Kind::write : Kind::read;
  access.address = hex_address(fields_[1]);
  access.bytes = decimal(fields_[2], "a size in bytes");
  if (access.bytes < 1 || access.bytes > largest_access) {
    throw ValueError(
        fmt::format("the size {} is out of range: 1 to {}", access.bytes, largest_access));
  }
  // One instruction a cycle, with its data accesses.
  if (is_fetch) ++instructions_;
  access.cycle = std::max<Cycles>(0, instructions_ - 1);
}

}  // namespace xsim
