#pragma once

#include "sim/input/yaml_reader.hpp"
#include "sim/machine/machine.hpp"

// What a dotted key addresses. `--set`, a crossover's axis, a sweep's axes and a calibration's free
// parameters all name their keys in this way.
namespace xsim {

enum class KeyScope {
  /// `clock`, `hbm.channels`, `stack.buffering`, and any key that no workload takes.
  machine,
  /// `dtype`, `overlap`, `onnx.dims.batch`.
  workload,
  /// `llm.batch`.
  llm,
  /// `ops.NAME.KEY`, `ops.KEY`, or a bare key that a listed op takes, such as `m`.
  op
};

/// `workload` is the document as written; an empty one stands for none.
[[nodiscard]] KeyScope scope_of(const Override& change, const Node& workload);

/// What kind of value an end of a key's range is.
enum class ValueKind { plain, frequency, time, cycles, bytes, bandwidth };

/// Goes by the unit alone; the kind's own parser checks the rest.
[[nodiscard]] ValueKind kind_of_value(std::string_view text);

/// A key whose value a study varies.
struct VariedKey {
  std::string name{};
  /// Where the user named it.
  Location where{};

  // These throw InputError if the name is empty.
  [[nodiscard]] Override set_to(Node value) const;
  [[nodiscard]] Override set_to(std::string text) const;
  [[nodiscard]] KeyScope scope_in(const Node& workload) const;
  /// Whether each of its values undoes `change`.
  [[nodiscard]] bool replaces(const Override& change, const Node& workload) const;

  /// The component whose key it is; null for a key of the machine itself.
  [[nodiscard]] const Component* owner_in(const Machine& machine) const;
  /// The machine's setting for this key; null if it has none.
  [[nodiscard]] const Setting* setting_in(const Machine& machine) const;
};

/// The key in one spelling, so that two changes of it compare equal.
[[nodiscard]] std::string canonical_key(const Override& change);

}  // namespace xsim
