#include "sim/api/result.hpp"

#include "sim/base/error.hpp"

namespace xsim::api {

Result::Result(Part part) : part_(std::make_shared<const Part>(std::move(part))) {}

Result Result::operator[](const std::string& key) const {
  if (!has(key)) throw Error(part_->path + ": " + unknown_name("key", key, keys()));
  return Result({{part_->value, &part_->value->at(key)}, part_->path + '.' + key});
}

bool Result::has(const std::string& key) const { return part_->value->contains(key); }

std::vector<Result> Result::items() const {
  std::vector<Result> items;
  for (const Json& item : part_->as(part_->value->is_array(), "a list")) {
    items.push_back(
        Result({{part_->value, &item}, part_->path + '[' + std::to_string(items.size()) + ']'}));
  }
  return items;
}

std::vector<std::string> Result::keys() const {
  std::vector<std::string> keys;
  for (const auto& item : part_->as(part_->value->is_object(), "a map").items())
    keys.push_back(item.key());
  return keys;
}

double Result::number() const { return part_->as(part_->value->is_number(), "a number"); }
long long Result::count() const { return part_->as(part_->value->is_number_integer(), "a count"); }
bool Result::flag() const { return part_->as(part_->value->is_boolean(), "true or false"); }
std::string Result::text() const { return part_->as(part_->value->is_string(), "text"); }
std::string Result::json() const { return part_->value->dump(2); }

}  // namespace xsim::api
