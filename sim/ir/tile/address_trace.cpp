#include "sim/ir/tile/address_trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "sim/base/text.hpp"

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

Count access_size(std::string_view field) {
  const Count bytes = decimal(field, "a size in bytes");
  if (bytes < 1 || bytes > largest_access)
    throw ValueError(fmt::format("the size {} is out of range: 1 to {}", bytes, largest_access));
  return bytes;
}

bool is_gem5_command(std::string_view field) {
  return same_word(field, "R") || same_word(field, "W") || same_word(field, "U");
}

bool is_lackey_letter(std::string_view field) {
  return field.size() == 1 && std::string_view("ILSMilsm").find(field[0]) != std::string::npos;
}

}  // namespace

AddressTrace::AddressTrace(InputFile& file)
    : file_(&file),
      has_unparsed_line_(read_fields()),
      has_relative_times_(lower(file.name()).ends_with(".rstl")) {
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
    if (fields_[0].ends_with(':')) return Format::dramsys;
    if (is_gem5_command(fields_[0]) && field_count_ >= 4) {
      const auto has_comma_after = [&](std::size_t i) {
        return std::count(fields_.at(i).end(), fields_.at(i + 1).begin(), ',') > 0;
      };
      // Ramulator has a capital and a space, and then commas. A spreadsheet keeps only the capital.
      const bool is_vector =
          fields_[0] == "R" || fields_[0] == "W" || (!has_comma_after(0) && has_comma_after(1));
      return is_vector ? Format::ramulator_vector : Format::gem5;
    }
    if (is_gem5_command(fields_[1]) && field_count_ >= 5) return Format::gem5;
    if (same_word(fields_[1], "R") || same_word(fields_[1], "W")) return Format::ramulator_memory;
    const auto starts_with_digit = [](std::string_view field) {
      return field[0] >= '0' && field[0] <= '9';
    };
    if (starts_with_digit(fields_[0]) && starts_with_digit(fields_[1]))
      return Format::ramulator_cpu;
    if (has_hex_prefix(fields_[0]) ||
        fields_[0].find_first_not_of("0123456789abcdefABCDEF") == std::string::npos)
      return Format::dramsim3;
  }
  if (fields_[0].starts_with("gem5"))
    throw InputError({file_->name()},
                     "is a binary trace of gem5; its util/decode_packet_trace.py makes text of it");
  throw InputError(where(), quote(fields_[0]) +
                                " starts no known trace; expected `xsim-trace 1`, `0xADDRESS READ "
                                "CYCLE`, `CYCLE: read 0xADDRESS`, `0xADDRESS R`, `LD ADDRESS`, `R "
                                "CHANNEL,...,COLUMN`, `r,ADDRESS,SIZE,TICK` or lackey's ` L "
                                "ADDRESS,SIZE`");
}

bool AddressTrace::next(TracedAccess& access) {
  if (pending_) {
    access = *pending_;
    pending_.reset();
    split_at_line(access);
    return true;
  }
  try {
    while (std::exchange(has_unparsed_line_, false) || read_fields()) {
      if (!parse(access)) continue;
      has_given_access_ = true;
      return true;
    }
  } catch (const ValueError& error) {
    throw InputError(where(), error.what());
  }
  if (!has_given_access_)
    throw InputError(other_commands_.first, "every command is `u`, so none is a read or a write");
  return false;
}

void AddressTrace::split_at_line(TracedAccess& access) {
  if (target_.line_bytes == 0) return;
  const Count room = target_.line_bytes - access.address % target_.line_bytes;
  if (access.bytes <= room) return;
  pending_ = {access.kind, (access.address + room) % address_limit, access.bytes - room,
              access.cycle};
  access.bytes = room;
}

void AddressTrace::note(NotedLines& lines) const {
  if (lines.count++ == 0) lines.first = where();
}

std::vector<std::string> AddressTrace::warnings() const {
  std::vector<std::string> all;
  const auto add = [&](const NotedLines& lines, const char* text) {
    if (lines.count > 0)
      all.push_back(fmt::format("{}: {}; such lines: {}", lines.first.text(), text, lines.count));
  };
  add(other_commands_, "the command `u` is skipped, since it could be a read, a write or neither");
  add(partial_bursts_,
      "the column lies inside a burst, and stands for all of it: columns count words, not bursts");
  if (has_relative_times_ && format_ == Format::dramsys) {
    all.push_back(file_->name() +
                  ": its relative times are added up, so a line that has to wait does not put off "
                  "the later ones, as it does in DRAMSys");
  }
  return all;
}

void AddressTrace::expect_fields(std::size_t minimum, std::size_t maximum, const char* form) const {
  if (field_count_ < minimum || field_count_ > maximum) {
    throw ValueError(fmt::format("too {} fields; a line of this trace is `{}`",
                                 field_count_ < minimum ? "few" : "many", form));
  }
}

bool AddressTrace::parse(TracedAccess& access) {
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
    case Format::ramulator_vector: parse_vector(access); break;
    case Format::dramsys: parse_dramsys(access); break;
    case Format::gem5: return parse_gem5(access);
    case Format::lackey: parse_lackey(access); break;
  }
  return true;
}

void AddressTrace::parse_dramsys(TracedAccess& access) {
  constexpr const char* form = "CYCLE: [(BYTES)] read|write 0xADDRESS [0xDATA]";
  const bool has_size =
      field_count_ > 1 && fields_[1].starts_with('(') && fields_[1].ends_with(')');
  const std::size_t command = has_size ? 2 : 1;
  expect_fields(command + 2, command + 3, form);
  std::string_view time = fields_[0];
  if (time.ends_with(':')) time.remove_suffix(1);
  const Cycles cycle = decimal(time, "a cycle number");
  elapsed_ = has_relative_times_ ? checked_add(elapsed_, cycle) : cycle;
  access = {direction(fields_[command], "READ", "WRITE"), hex_address(fields_[command + 1]),
            has_size ? access_size(fields_[1].substr(1, fields_[1].size() - 2)) : 0, elapsed_};
  if (field_count_ == command + 3 && !has_hex_prefix(fields_[command + 2]))
    throw ValueError(fmt::format("{} is not hex data; a line of this trace is `{}`",
                                 quote(fields_[command + 2]), form));
  split_at_line(access);
}

void AddressTrace::parse_vector(TracedAccess& access) {
  expect_fields(5, 8, "R|W CHANNEL,RANK,BANK_GROUP,BANK,ROW,COLUMN");
  if (vector_fields_ == 0) vector_fields_ = field_count_;
  if (field_count_ != vector_fields_)
    throw ValueError(fmt::format("it has {} levels, and the first line {}", field_count_ - 1,
                                 vector_fields_ - 1));
  std::array<Count, 7> levels{};
  for (std::size_t i = 1; i < field_count_; ++i)
    levels.at(i - 1) = decimal(fields_.at(i), "an index of an address vector");
  const std::span<const Count> vector(levels.data(), field_count_ - 1);
  access.kind = direction(fields_[0], "R", "W");
  access.address = target_.dram.address_of(vector);
  if (vector.back() % target_.dram.burst_length != 0) note(partial_bursts_);
}

bool AddressTrace::parse_gem5(TracedAccess& access) {
  const std::size_t command = field_count_ > 1 && is_gem5_command(fields_[1]) ? 1 : 0;
  expect_fields(command + 4, command + 6, "[ID,]r|w,ADDRESS,SIZE,[FLAGS,]TICK[,PC]");
  if (same_word(fields_[command], "U")) {
    note(other_commands_);
    return false;
  }
  // One further field is the flags: the probes that record a PC record those too.
  const std::size_t tick = command + (field_count_ == command + 4 ? 3 : 4);
  access = {direction(fields_[command], "R", "W"), any_address(fields_[command + 1]),
            access_size(fields_[command + 2]),
            target_.clock.cycle_at(Time{decimal(fields_[tick], "a tick")})};
  split_at_line(access);
  return true;
}

void AddressTrace::parse_cpu(TracedAccess& access) {
  expect_fields(2, 3, "BUBBLES READ_ADDRESS [WRITE_ADDRESS]");
  elapsed_ = checked_add(elapsed_, decimal(fields_[0], "a count of instructions"));
  access = {Kind::read, any_address(fields_[1]), 0, elapsed_};
  elapsed_ = checked_add(elapsed_, 1);
  if (field_count_ == 3) pending_ = {Kind::write, any_address(fields_[2]), 0, access.cycle};
}

void AddressTrace::parse_lackey(TracedAccess& access) {
  expect_fields(3, 3, "I|L|S|M HEXADDRESS,SIZE");
  if (!is_lackey_letter(fields_[0])) throw ValueError(quote(fields_[0]) + " is not I, L, S or M");
  const bool is_fetch = same_word(fields_[0], "I");
  access.kind = is_fetch ? Kind::fetch : same_word(fields_[0], "S") ? Kind::write : Kind::read;
  access.address = hex_address(fields_[1]);
  access.bytes = access_size(fields_[2]);
  // One instruction a cycle, with its data accesses.
  if (is_fetch) ++elapsed_;
  access.cycle = std::max<Cycles>(0, elapsed_ - 1);
}

}  // namespace xsim
