#include "sim/jobs/digest.hpp"

#include <fmt/format.h>

#include <boost/uuid/name_generator_sha1.hpp>

namespace xsim {

std::string digest_of(const std::string& bytes) {
  const boost::uuids::uuid id = boost::uuids::name_generator_sha1(boost::uuids::uuid())(bytes);
  return fmt::format("{:02x}", fmt::join(id.begin(), id.end(), ""));
}

}  // namespace xsim
