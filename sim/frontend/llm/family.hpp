#pragma once

#include <string>
#include <vector>

#include "sim/base/parameters.hpp"

namespace xsim {

/// A model architecture, as data: the key names of its config.json, and its defaults.
class Family {
 public:
  /// `type` is a `model_type`: a bundled family or alias, or a family's file. Throws InputError.
  explicit Family(const Node& type);

  /// The bundled families, without their aliases.
  static std::vector<std::string> names();
  /// The keys that only some bundled families have, each with what it does.
  static const std::vector<std::pair<std::string, std::string>>& own_keys();
  static const std::vector<Parameter>& parameters();

  [[nodiscard]] bool reads(const std::string& key) const;
  [[nodiscard]] bool has_switch(const std::string& key) const;
  /// Renames this family's keys to the common names.
  void rename(Node& keys) const;
  /// Adds the defaults for missing keys, and replaces each switch by the keys that it sets. Those
  /// that a GGUF header has `stored` stay, unless the user has `written` the switch.
  void complete(Node& keys, bool is_config, const Node& stored, const Node& written) const;
  /// The names that checkpoints give the matrices, by role.
  [[nodiscard]] const Node& modules() const { return modules_; }
  /// Its own file, and those that it extends.
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }

 private:
  static const Schema<Family>& schema();
  /// Throws InputError for a key that no model has, also where this model would not come by it.
  void check_targets() const;

  std::optional<Node> extends_, aliases_;
  /// Each key of a config.json, with the keys of a model that it sets.
  Node reads_;
  Node switches_;
  Node defaults_;
  Node config_defaults_;
  Node modules_;
  std::vector<std::string> files_;
};

}  // namespace xsim
