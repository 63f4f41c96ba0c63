#pragma once

#include "sim/frontend/import/onnx/inputs.hpp"

namespace xsim::onnx_import {

/// Inlines the model's functions, takes one branch of each If, and unrolls its loops. See
/// GraphBuilder for `has_one_dtype`. Throws InputError.
Graph expand(const Model& model, const Dims& dims, bool has_one_dtype, const Location& where);

}  // namespace xsim::onnx_import
