#pragma once

#include "include/xsim/xsim.hpp"
#include "sim/report/json.hpp"

namespace xsim::api {

struct Result::Part {
  /// Shares the ownership of the whole document.
  std::shared_ptr<const Json> value;
  std::string path;

  static Part whole(const std::string& json) {
    return {std::make_shared<const Json>(Json::parse(json)), "result"};
  }

  const Json& as(bool is_so, const std::string& kind) const {
    if (!is_so) throw Error(path + " is not " + kind);
    return *value;
  }
};

}  // namespace xsim::api
