#include "tests/support/binary_traces.hpp"

#include <zlib.h>

#include <cstring>

#include "sim/ir/tile/trace_io.hpp"

namespace xsim::test {
namespace {

/// After the magic and a byte that says "little-endian".
struct Header {
  std::uint32_t version, packed_bytes, archive_bytes, checksum;
};
constexpr std::size_t header_start = binary_trace_magic.size() + 1;

const Bytef* raw(std::string_view bytes) { return reinterpret_cast<const Bytef*>(bytes.data()); }

}  // namespace

std::string archive_in(const std::string& binary_trace) {
  Header header{};
  std::memcpy(&header, &binary_trace.at(header_start), sizeof header);
  std::string archive(header.archive_bytes, '\0');
  uLongf size = archive.size();
  if (uncompress(reinterpret_cast<Bytef*>(archive.data()), &size,
                 raw(binary_trace) + header_start + sizeof header, header.packed_bytes) != Z_OK)
    throw std::runtime_error("the trace does not unpack");
  return archive;
}

std::string binary_trace_of(const std::string& archive) {
  uLongf size = compressBound(archive.size());
  std::string packed(size, '\0');
  compress2(reinterpret_cast<Bytef*>(packed.data()), &size, raw(archive), archive.size(),
            Z_BEST_SPEED);
  packed.resize(size);
  const Header header{trace_format_version, static_cast<std::uint32_t>(size),
                      static_cast<std::uint32_t>(archive.size()),
                      static_cast<std::uint32_t>(crc32_z(0, raw(packed), size))};
  return std::string(binary_trace_magic) + '\1' +
         std::string(reinterpret_cast<const char*>(&header), sizeof header) + packed;
}

}  // namespace xsim::test
