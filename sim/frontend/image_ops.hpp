#pragma once

#include "sim/frontend/op_kinds.hpp"

namespace xsim {

OpKind conv_kind();
OpKind pool_kind();

}  // namespace xsim
