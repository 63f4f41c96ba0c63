#pragma once

#include <string>
#include <vector>

#include "sim/base/node.hpp"

namespace xsim {

/// An architecture, as data: what its config.json calls things, and what it leaves unsaid.
class Family {
 public:
  /// The one that `keys` name as `model_type`; llama if they name none. Throws InputError.
  explicit Family(const Node& keys);

  static std::vector<std::string> names();
  /// What any family calls by a name of its own.
  static std::vector<std::string> renamed_keys();

  /// Gives its own keys the names that all families share.
  void rename(Node& keys) const;
  /// Of a config.json, the keys that Transformers would read for this family, renamed.
  [[nodiscard]] Node keys_of_config(const Node& config) const;
  /// Adds what `keys` leave out. A null stays a choice of none, and is then removed.
  void complete(Node& keys) const;

 private:
  /// Each key of a config.json, with the keys of a model that it sets.
  Node reads_;
  Node defaults_;
};

}  // namespace xsim
