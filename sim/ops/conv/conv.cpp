#include <fmt/format.h>

#include "sim/ops/common/image_keys.hpp"
#include "sim/ops/matmul/matmul.hpp"

namespace xsim {
namespace {

void build_conv(const ImageKeys& keys, OpBuilder& builder) {
  if (keys.channels % keys.groups != 0 || keys.filters % keys.groups != 0)
    throw ValueError(fmt::format("groups, {}, must divide channels and filters", keys.groups));
  const ImageWindow window = window_of(keys, keys.channels / keys.groups);
  add_matmul({.shape = {window.outputs(), keys.filters / keys.groups,
                        product(window.taps(), window.channels)},
              .batch = keys.groups,
              .epilogue = keys.epilogue,
              .window = window.is_pointwise() ? std::nullopt : std::optional(window),
              .sparsity = keys.sparsity,
              .has_group_biases = keys.epilogue == VectorFunction::bias},
             builder);
}

OpKind conv_kind() {
  return make_kind(
      "conv", "A convolution. With as many groups as channels, it is depthwise.",
      image_schema()
          .required("filters", &ImageKeys::filters, dimension(), "Channels of the output.")
          .optional("groups", &ImageKeys::groups, dimension(), "1",
                    "Each has its own share of the channels and of the filters.")
          .optional("epilogue", &ImageKeys::epilogue, accepts_epilogue(), "none",
                    "Applied in the same kernel; add is a residual connection.")
          .optional("sparsity", &ImageKeys::sparsity, accepts_sparsity(), "1:1",
                    "At most N of each M weights of a filter are not zero."),
      build_conv);
}

const RegisteredOp conv_op{conv_kind};

}  // namespace
}  // namespace xsim
