#include <fmt/core.h>
#include <zlib.h>

#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/common.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "sim/ir/tile/trace_io.hpp"

// The file is the magic, a Header, and the trace's archive compressed by zlib.
namespace xsim {

template <class Archive>
void serialize(Archive& archive, Operand& operand) {
  archive(operand.buffer, operand.slot);
}
template <class Archive>
void serialize(Archive& archive, Statement& statement) {
  archive(statement.verb, statement.subject, statement.operands, statement.values);
}
template <class Archive>
void serialize(Archive& archive, Program& program) {
  archive(program.variables, program.statements);
}
template <class Archive>
void serialize(Archive& archive, Buffer& buffer) {
  // Release 0.1 has only the first of these bits.
  auto place =
      static_cast<std::uint8_t>((buffer.in_registers ? 1 : 0) | (buffer.in_accumulators ? 2 : 0) |
                                (buffer.in_memory ? 4 : 0));
  archive(buffer.name, buffer.dtype, buffer.slot_bytes, buffer.slots, place);
  buffer.in_registers = (place & 1) != 0;
  buffer.in_accumulators = (place & 2) != 0;
  buffer.in_memory = (place & 4) != 0;
}
template <class Archive>
void serialize(Archive& archive, KernelParameter& parameter) {
  archive(parameter.name, parameter.is_size);
}
template <class Archive>
void serialize(Archive& archive, Kernel& kernel) {
  archive(kernel.name, kernel.parameters, kernel.grid, kernel.resident, kernel.cluster,
          kernel.buffers, kernel.body);
}
template <class Archive>
void serialize(Archive& archive, TraceOp& op) {
  archive(op.name, op.kind);
}
template <class Archive>
void serialize(Archive& archive, Trace& trace) {
  archive(trace.kernels, trace.ops, trace.main);
}

namespace {

constexpr std::size_t largest_archive = 64 * MiB;
constexpr const char* too_large =
    "a binary trace holds at most 64 MiB, unpacked; use the text form";

struct Header {
  std::uint32_t version = 0;
  std::uint32_t packed_bytes = 0;
  std::uint32_t archive_bytes = 0;
  /// The CRC-32 of the packed bytes.
  std::uint32_t checksum = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(version, packed_bytes, archive_bytes, checksum);
  }
};

template <class Value>
std::string archived(const Value& value) {
  std::ostringstream bytes;
  cereal::PortableBinaryOutputArchive archive(bytes);
  archive(value);
  return bytes.str();
}

/// Cereal allocates whatever length it reads, and takes any byte as a bool. So it reads only the
/// numbers, and a list grows as its entries are read.
class CheckedArchive {
 public:
  explicit CheckedArchive(std::string bytes) : stream_(std::move(bytes)), numbers_(stream_) {}

  template <class... Values>
  void operator()(Values&... values) {
    (read(values), ...);
  }

 private:
  void read(bool& flag) { flag = number<std::uint8_t>() != 0; }

  void read(std::string& text) {
    const auto size = number<cereal::size_type>();
    if (size > stream_.view().size()) throw cereal::Exception("a text is longer than the archive");
    text.resize(size);
    numbers_(cereal::binary_data(text.data(), text.size()));
  }

  template <class Entry>
  void read(std::vector<Entry>& list) {
    list.clear();
    for (auto left = number<cereal::size_type>(); left > 0; --left) read(list.emplace_back());
  }

  template <class Value>
  void read(Value& value) {
    if constexpr (!std::is_class_v<Value>) {
      numbers_(value);
    } else if constexpr (requires { value.serialize(*this); }) {
      value.serialize(*this);
    } else {
      serialize(*this, value);
    }
  }

  template <class Number>
  Number number() {
    Number value = 0;
    numbers_(value);
    return value;
  }

  std::istringstream stream_;
  cereal::PortableBinaryInputArchive numbers_;
};

template <class Value>
Value unarchived(std::string bytes) {
  Value value;
  try {
    CheckedArchive(std::move(bytes))(value);
  } catch (const cereal::Exception&) {
    throw ValueError("its contents cannot be read");
  }
  return value;
}

Bytef* raw(std::string& bytes) { return reinterpret_cast<Bytef*>(bytes.data()); }

std::uint32_t checksum_of(std::string& bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, raw(bytes), bytes.size()));
}

/// A verb's attributes grow only at the end, so an older file lacks the last ones.
void add_absent_attributes(Trace& trace) {
  for (Kernel& kernel : trace.kernels) {
    for (Statement& statement : kernel.body.statements) {
      if (statement.verb != Verb::matmul && statement.verb != Verb::vector &&
          statement.verb != Verb::load && statement.verb != Verb::send)
        continue;
      statement.values.resize(
          std::max(statement.values.size(), syntax(statement.verb).attributes.size()));
    }
  }
}

std::string unpack(const Header& header, std::string packed) {
  if (packed.size() != header.packed_bytes) {
    throw ValueError(fmt::format("it should have {} bytes after the header, and has {}",
                                 header.packed_bytes, packed.size()));
  }
  if (checksum_of(packed) != header.checksum) throw ValueError("its checksum does not match");
  constexpr std::size_t best_compression = 1032;
  if (header.archive_bytes > best_compression * packed.size())
    throw ValueError("its header is wrong");
  std::string archive(header.archive_bytes, '\0');
  uLongf size = archive.size();
  if (uncompress(raw(archive), &size, raw(packed), packed.size()) != Z_OK ||
      size != archive.size()) {
    throw ValueError("it does not unpack");
  }
  return archive;
}

}  // namespace

void write_binary_trace(const Trace& trace, std::ostream& out) {
  std::string archive = archived(trace);
  if (archive.size() > largest_archive) throw InputError({trace.source}, too_large);
  uLongf size = compressBound(archive.size());
  std::string packed(size, '\0');
  if (compress2(raw(packed), &size, raw(archive), archive.size(), Z_BEST_COMPRESSION) != Z_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  const Header header{trace_format_version, static_cast<std::uint32_t>(packed.size()),
                      static_cast<std::uint32_t>(archive.size()), checksum_of(packed)};
  out << binary_trace_magic << archived(header) << packed;
}

Trace read_binary_trace(InputFile& file) {
  const std::string bytes = file.read_all(largest_archive);
  Trace trace = located({file.name()}, "damaged binary trace", [&] {
    const std::string blank_header = archived(Header{});
    const std::size_t body = binary_trace_magic.size() + blank_header.size();
    if (bytes.size() < body) throw ValueError("it ends inside its header");
    if (!bytes.starts_with(std::string(binary_trace_magic) + blank_header.front())) {
      throw ValueError("it does not start as a trace does");
    }
    const auto header = unarchived<Header>(bytes.substr(binary_trace_magic.size(), body));
    if (header.version != trace_format_version) {
      throw InputError({file.name()}, fmt::format("this xsim reads trace version {}, not {}",
                                                  trace_format_version, header.version));
    }
    if (header.archive_bytes > largest_archive) throw InputError({file.name()}, too_large);
    return unarchived<Trace>(unpack(header, bytes.substr(body)));
  });
  trace.source = file.name();
  add_absent_attributes(trace);
  link_and_check(trace);
  return trace;
}

}  // namespace xsim
