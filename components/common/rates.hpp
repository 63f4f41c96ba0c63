#pragma once

#include "sim/base/parameters.hpp"
#include "sim/machine/component/array_shape.hpp"

namespace xsim {

/// A map of dtype to rate, laid over `usual`.
inline Accepts<DtypeRates> accepts_rates(const DtypeRates& usual) {
  return {"a map of dtype to rate", [usual](const Node& map) {
            if (map.kind != Node::Kind::map)
              throw ValueError("must be a map such as {int8: 2, fp32: 0.25}");
            DtypeRates rates = usual;
            for (const Node& entry : map.children) {
              located(entry.where, "rates", [&] {
                const Dtype dtype = parse_dtype(entry.key);
                if (is_blocked(dtype))
                  throw ValueError(entry.key +
                                   " is converted before it is multiplied, so it has no rate");
                const double rate = accepts::number(0, 64).read(entry);
                if (rate > 0 && rate < 1.0 / 64)
                  throw ValueError(entry.key +
                                   ": the least rate is 1/64; write 0 for a dtype that it lacks");
                rates.by_dtype.at(static_cast<std::size_t>(dtype)) = rate;
              });
            }
            return rates;
          }};
}

}  // namespace xsim
