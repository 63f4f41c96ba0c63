#include "sim/frontend/precision.hpp"

#include <fmt/core.h>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

const Schema<PrecisionChoice>& precision_schema() {
  static const auto schema =
      Schema<PrecisionChoice>()
          .derived("dtype", &PrecisionChoice::base, accepts_precision(), "bf16", "The activations.")
          .derived("weight_dtype", &PrecisionChoice::weights, accepts_dtype(), "dtype",
                   "The weights.")
          .derived("kv_dtype", &PrecisionChoice::kv, accepts_dtype(), "dtype",
                   "The keys and values.");
  return schema;
}

}  // namespace

PrecisionChoice PrecisionChoice::over(const PrecisionChoice& general) const {
  const bool names_weights = base && base->weights != base->activations;
  return {base ? base : general.base, weights || names_weights ? weights : general.weights,
          kv ? kv : general.kv};
}

Precision PrecisionChoice::resolve() const {
  const Precision from_dtype = base.value_or(Precision{});
  if (is_blocked(from_dtype.matmul_input()) && weights && weights != from_dtype.block_input)
    throw ValueError(fmt::format("activations in {} need weights of the same dtype, not {}",
                                 info(*from_dtype.block_input).name, info(*weights).name));
  return {from_dtype.activations, weights.value_or(from_dtype.weights), kv.value_or(from_dtype.kv),
          from_dtype.block_input};
}

Precision parse_precision(std::string_view text) {
  const std::string name = lower(trim(text));
  if (name == "w4a16") return {Dtype::fp16, Dtype::int4, Dtype::fp16};
  if (name == "w8a16") return {Dtype::fp16, Dtype::int8, Dtype::fp16};
  if (name == "w4a8") return {Dtype::fp16, Dtype::int4, Dtype::fp16, Dtype::int8};
  const Dtype dtype = name == "w8a8"   ? Dtype::int8
                      : name == "w4a4" ? Dtype::int4
                                       : parse_dtype(text);
  if (is_blocked(dtype) && is_multiplied(multiplied_as(dtype)))
    return {info(dtype).unquantised, dtype, info(dtype).unquantised, dtype};
  if (is_blocked(dtype)) {
    throw ValueError(name +
                     " has scales and holds only weights or keys and values; give it as "
                     "weight_dtype or kv_dtype");
  }
  return {dtype, dtype, dtype};
}

Accepts<Precision> accepts_precision() {
  std::vector<std::string> names = names_in(dtypes);
  names.insert(names.end(), {"w4a16", "w8a16", "w8a8", "w4a8", "w4a4"});
  return {"a plain, 4-bit or 8-bit dtype, w4a16, w8a16, w8a8, w4a8, w4a4",
          [](const Node& node) { return parse_precision(node.value()); }, names};
}

Accepts<Dtype> accepts_dtype() {
  return {"a dtype", [](const Node& node) { return parse_dtype(node.value()); }, names_in(dtypes)};
}

Dtype unquantised_weights(const Precision& precision) {
  if (!is_quantised(precision.weights)) return precision.weights;
  return info(precision.activations).unquantised;
}

PrecisionChoice take_precision(Node& map) {
  return precision_schema().parse(take_keys(map, precision_parameters()), "");
}

const std::vector<Parameter>& precision_parameters() { return precision_schema().parameters(); }

}  // namespace xsim
