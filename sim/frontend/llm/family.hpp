#pragma once

#include <string>
#include <vector>

#include "sim/base/node.hpp"

namespace xsim {

/// A model architecture, as data: the key names of its config.json, and its defaults.
class Family {
 public:
  /// The family that `keys` name as `model_type`; llama if they name none. Throws InputError.
  explicit Family(const Node& keys);

  static std::vector<std::string> names();
  /// The family-specific key names of all families.
  static std::vector<std::string> renamed_keys();

  /// Renames this family's keys to the common names.
  void rename(Node& keys) const;
  /// Of a config.json, the keys that Transformers would read for this family, renamed.
  [[nodiscard]] Node keys_of_config(const Node& config) const;
  /// Adds the defaults for missing keys. An explicit null suppresses the default, and is then
  /// removed.
  void complete(Node& keys) const;

 private:
  /// Each key of a config.json, with the keys of a model that it sets.
  Node reads_;
  Node defaults_;
};

}  // namespace xsim
