#include "sim/base/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

template <class Value>
Accepts<Value> within(Value min, Value max, const std::string& range,
                      Value (*parse)(std::string_view), Domain domain = {Domain::Kind::quantity}) {
  const auto read = [=](const Node& node) {
    const Value value = parse(node.value());
    if (value < min || value > max) {
      throw ValueError(fmt::format("{} is out of range: {}", quote(node.text), range));
    }
    return value;
  };
  return {range, read, {}, domain};
}

template <class Value>
Accepts<Value> parsed(std::string description, Value (*parse)(std::string_view),
                      Domain::Kind kind = Domain::Kind::quantity) {
  const auto read = [parse](const Node& node) { return parse(node.value()); };
  return {std::move(description), read, {}, {kind}};
}

}  // namespace

namespace accepts {

Accepts<Count> count(Count minimum, Count maximum) {
  return within(minimum, maximum, fmt::format("{} to {}", minimum, maximum), parse_count,
                {Domain::Kind::integer, real(minimum), real(maximum)});
}

Accepts<Count> bytes(Count minimum, Count maximum) {
  return within(minimum, maximum, format_bytes(minimum) + " to " + format_bytes(maximum),
                parse_bytes);
}

Accepts<double> number(double minimum, double maximum) {
  return within(minimum, maximum, fmt::format("{} to {}", minimum, maximum), parse_number,
                {Domain::Kind::number, minimum, maximum});
}

Accepts<Delay> delay() { return parsed("a time or cycles", parse_delay); }
Accepts<Count> cycles(Cycles maximum) {
  return within<Count>(0, maximum, fmt::format("0 to {} cycles", maximum),
                       [](std::string_view text) {
                         const Delay delay = parse_delay(text);
                         if (delay.femtoseconds > 0)
                           throw ValueError(quote(text) + " is a time; give it in cycles");
                         return delay.cycles;
                       });
}

Accepts<Clock> clock() { return parsed("a frequency or a period", parse_clock); }
Accepts<double> bandwidth(double minimum, double maximum) {
  return within(minimum, maximum, format_si(minimum, "B/s") + " to " + format_si(maximum, "B/s"),
                parse_bandwidth);
}

Accepts<double> energy() { return parsed("an energy such as 2 pJ", parse_energy); }

Accepts<double> power() { return parsed("a power such as 40 mW", parse_power); }

Accepts<double> area() { return parsed("an area such as 2 mm2", parse_area); }

Accepts<bool> flag() { return parsed("true, false", parse_flag, Domain::Kind::flag); }

Accepts<std::string> text() {
  return {"text", [](const Node& node) { return node.value(); }};
}

Accepts<Node> node(std::string description) {
  return {std::move(description), [](const Node& value) { return value; }};
}

Accepts<std::size_t> word(std::vector<std::string> choices) {
  std::string description = fmt::format("{}", fmt::join(choices, ", "));
  return {std::move(description),
          [choices](const Node& node) {
            std::string written = lower(trim(node.value()));
            std::ranges::replace(written, '-', '_');
            const auto found = std::ranges::find(choices, written);
            if (found == choices.end()) throw ValueError(unknown_name("value", node.text, choices));
            return static_cast<std::size_t>(found - choices.begin());
          },
          choices};
}

}  // namespace accepts

std::vector<Setting> assign_parameters(const std::vector<Parameter>& parameters, void* owner,
                                       const Node& map, const std::string& subject) {
  map.expect_map(subject.empty() ? "the file" : subject);
  const std::string within_subject = subject.empty() ? "" : subject + ": ";
  check_keys(map, subject, {&parameters});
  std::vector<Setting> settings;
  for (const Parameter& parameter : parameters) {
    if (const Node* given = map.find(parameter.name)) {
      located(given->where, subject.empty() ? parameter.name : subject + '.' + parameter.name,
              [&] { parameter.assign(owner, *given); });
      settings.push_back({parameter.name, given->flow_text(), false});
      continue;
    }
    if (parameter.absent == Parameter::Absent::is_error) {
      throw InputError(map.where, fmt::format("{}missing key \"{}\" ({})", within_subject,
                                              parameter.name, parameter.accepts));
    }
    if (parameter.absent == Parameter::Absent::takes_default) {
      parameter.assign(owner, Node::scalar(parameter.name, parameter.fallback, map.where));
    }
    settings.push_back({parameter.name, parameter.fallback, true});
  }
  return settings;
}

void check_keys(const Node& map, const std::string& subject,
                std::initializer_list<const std::vector<Parameter>*> declared) {
  std::vector<std::string> known;
  for (const std::vector<Parameter>* parameters : declared) {
    for (const Parameter& parameter : *parameters) known.push_back(parameter.name);
  }
  for (const Node& child : map.children) {
    const auto is_it = [&](const std::string& name) { return equal_but_for_case(name, child.key); };
    if (const auto found = std::ranges::find_if(known, is_it); found != known.end()) {
      if (const Node* other = map.find(*found); other != &child)
        throw InputError(child.where, fmt::format("repeated key {}; it is also set on line {}",
                                                  quote(child.key), other->where.line));
      continue;
    }
    throw InputError(child.where, (subject.empty() ? "" : subject + ": ") +
                                      unknown_name("key", child.key, known));
  }
}

Node take_keys(Node& map, const std::vector<Parameter>& parameters) {
  Node taken{Node::Kind::map, map.key, "", {}, map.where};
  for (const Parameter& parameter : parameters) {
    if (std::optional<Node> key = map.take(parameter.name)) taken.children.push_back(*key);
  }
  return taken;
}

void reject(const Node& map, std::string_view key, const std::string& cause) {
  const Node* given = map.find(key);
  throw InputError(given != nullptr ? given->where : map.where,
                   fmt::format("{}{}{}: {}", map.key, map.key.empty() ? "" : ".", key, cause));
}

}  // namespace xsim
