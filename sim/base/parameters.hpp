#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/node.hpp"
#include "sim/base/units.hpp"

// A parameter is declared once, in a Schema. Parsing, validation, `xsim describe` and the
// reference page all come from that declaration.
namespace xsim {

/// The values that a key takes, for programs such as the writer of the JSON schemas.
struct Domain {
  enum class Kind {
    /// Text, a list, a map, or one of the key's `words`.
    other,
    flag,
    /// From `min` to `max`, without a unit.
    integer,
    number,
    /// A number with a unit.
    quantity
  };

  Kind kind = Kind::other;
  double min = 0;
  double max = 0;

  bool operator==(const Domain&) const = default;
};

/// How to read one kind of value, and how to describe it.
template <class Value>
struct Accepts {
  /// For users only. Programs read `words` and `domain`.
  std::string description;
  std::function<Value(const Node&)> read;
  /// The accepted words, if nothing else is accepted.
  std::vector<std::string> words{};
  Domain domain{};
};

namespace accepts {

Accepts<Count> count(Count minimum, Count maximum);
Accepts<Count> bytes(Count minimum, Count maximum);
Accepts<double> number(double minimum, double maximum);
Accepts<Delay> delay();
/// A delay that stays the same in cycles at any clock.
Accepts<Count> cycles(Cycles maximum);
Accepts<Clock> clock();
Accepts<double> bandwidth(double minimum, double maximum);
Accepts<double> energy();
Accepts<double> power();
Accepts<double> area();
Accepts<bool> flag();
Accepts<std::string> text();
/// Anything, for the owner to read later.
Accepts<Node> node(std::string description);
Accepts<std::size_t> word(std::vector<std::string> choices);

/// One of `choices`, which name the enumerators in order.
template <class Enum>
Accepts<Enum> choice(std::vector<std::string> choices) {
  Accepts<std::size_t> index = word(std::move(choices));
  return {index.description,
          [read = index.read](const Node& node) { return static_cast<Enum>(read(node)); },
          index.words};
}

}  // namespace accepts

struct Parameter {
  enum class Absent { is_error, takes_default, is_derived };

  std::string name;
  std::string accepts;
  Absent absent = Absent::is_error;
  /// The default as a user would write it or, when it is derived, how.
  std::string fallback;
  std::string doc;
  std::function<void(void* owner, const Node&)> assign;
  std::vector<std::string> words{};
  Domain domain{};
};

/// The value that a parameter ended up with.
struct Setting {
  std::string name;
  std::string text;
  bool is_default = false;
};

/// Fills `owner` from `map`, refusing unknown keys. `subject` names the map in messages.
std::vector<Setting> assign_parameters(const std::vector<Parameter>& parameters, void* owner,
                                       const Node& map, const std::string& subject);

/// Throws InputError for a key of `map` that none of the lists declares.
void check_keys(const Node& map, const std::string& subject,
                std::initializer_list<const std::vector<Parameter>*> declared);

/// Moves the keys that `parameters` declares out of `map`, into a map of their own.
Node take_keys(Node& map, const std::vector<Parameter>& parameters);

/// Reports a rule between parameters, at the place where `key` was set.
[[noreturn]] void reject(const Node& map, std::string_view key, const std::string& cause);

template <class Owner>
class Schema {
 public:
  template <class Field, class Value>
  Schema& required(std::string name, Field Owner::*field, Accepts<Value> values, std::string doc) {
    return add(std::move(name), field, std::move(values), Parameter::Absent::is_error, "",
               std::move(doc));
  }

  template <class Field, class Value>
  Schema& optional(std::string name, Field Owner::*field, Accepts<Value> values,
                   std::string fallback, std::string doc) {
    return add(std::move(name), field, std::move(values), Parameter::Absent::takes_default,
               std::move(fallback), std::move(doc));
  }

  /// A key whose field is left unchanged when absent; `rule` tells the user how it is then derived.
  template <class Field, class Value>
  Schema& derived(std::string name, Field Owner::*field, Accepts<Value> values, std::string rule,
                  std::string doc) {
    return add(std::move(name), field, std::move(values), Parameter::Absent::is_derived,
               std::move(rule), std::move(doc));
  }

  /// Adds the keys of the member `part` to this schema.
  template <class Part>
  Schema& include(Part Owner::*part, const Schema<Part>& keys) {
    for (Parameter parameter : keys.parameters()) {
      parameter.assign = [part, assign = std::move(parameter.assign)](void* owner,
                                                                      const Node& node) {
        assign(&(static_cast<Owner*>(owner)->*part), node);
      };
      parameters_.push_back(std::move(parameter));
    }
    return *this;
  }

  std::vector<Setting> assign(Owner& owner, const Node& map, const std::string& subject) const {
    return assign_parameters(parameters_, &owner, map, subject);
  }

  [[nodiscard]] Owner parse(const Node& map, const std::string& subject) const {
    Owner owner{};
    assign(owner, map, subject);
    return owner;
  }

  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }

 private:
  template <class Field, class Value>
  Schema& add(std::string name, Field Owner::*field, Accepts<Value> values,
              Parameter::Absent absent, std::string fallback, std::string doc) {
    parameters_.push_back({std::move(name), std::move(values.description), absent,
                           std::move(fallback), std::move(doc),
                           [field, read = std::move(values.read)](void* owner, const Node& node) {
                             static_cast<Owner*>(owner)->*field = read(node);
                           },
                           std::move(values.words), values.domain});
    return *this;
  }

  std::vector<Parameter> parameters_;
};

}  // namespace xsim
