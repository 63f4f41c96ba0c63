#include "sim/machine/calibration.hpp"

#include "sim/base/text.hpp"

namespace xsim {

const Schema<Calibration>& calibration_schema() {
  using C = Calibration;
  static const auto schema =
      Schema<C>()
          .derived("measurements", &C::measurements, accepts::text(), "none",
                   "The file that the config was fitted to.")
          .derived(
              "machine", &C::relative, accepts::text(), "this one",
              "The name of the machine that was measured. One of another name is a prediction.")
          .required("rows", &C::rows, accepts::count(1, 1'000'000'000),
                    "How many rows the errors are of.")
          .optional("held_out", &C::held_out, accepts::flag(), "true",
                    "The fit did not see those rows.")
          .required("median_error_pct", &C::median_error_pct, accepts::number(0, 1e300),
                    "The median of the absolute errors.")
          .required("low_error_pct", &C::low_error_pct, accepts::number(-100, 1e300),
                    "One row in ten had a signed error below this.")
          .required("high_error_pct", &C::high_error_pct, accepts::number(-100, 1e300),
                    "One row in ten had a signed error above this.");
  return schema;
}

Calibration read_calibration(const Node& keys, const std::string& machine) {
  Calibration calibration = calibration_schema().parse(keys, "calibration");
  if (calibration.low_error_pct > calibration.high_error_pct)
    reject(keys, "low_error_pct", "must not be above high_error_pct");
  // A fit's own errors replace those that it inherits, but not this key.
  const Node* measured = keys.find("machine");
  if (calibration.relative == machine ||
      (measured != nullptr && measured->where.line > 0 &&
       measured->where.source != keys.find("rows")->where.source))
    calibration.relative.clear();
  return calibration;
}

Node read_free(Node free) {
  free.expect_map("free");
  for (Node& entry : free.children) {
    const std::vector<std::string> values =
        located(entry.where, "free." + printable(entry.key), [&] { return entry.values(); });
    const bool is_fixed = entry.text == "fixed";
    if (entry.key == "stack") {
      // An empty list is kept, since without one every stack of the family is tried.
      if (is_fixed) entry = {Node::Kind::list, entry.key, "", {}, entry.where};
    } else if (!is_fixed && values.size() != 2) {
      throw InputError(entry.where, "free." + printable(entry.key) +
                                        ": write its bounds as [LOW, HIGH], or else `fixed`");
    }
  }
  std::erase_if(free.children, [](const Node& entry) { return entry.text == "fixed"; });
  return free;
}

}  // namespace xsim
