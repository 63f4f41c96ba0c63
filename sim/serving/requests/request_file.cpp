#include "sim/serving/requests/request_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <set>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/input/json_reader.hpp"
#include "sim/input/sheet_numbers.hpp"
#include "sim/input/spreadsheet.hpp"

namespace xsim::serving {
namespace {

constexpr std::size_t max_prefix_ids = 32'000'000;

Count token_count(std::string_view text, Count minimum) {
  const Count tokens = parse_count(text);
  if (tokens < minimum || tokens > max_request_tokens)
    throw ValueError(
        fmt::format("{} is out of range: {} to {}", quote(text), minimum, max_request_tokens));
  return tokens;
}

/// `2023-11-16 18:17:03.97996`, with any offset from UTC, as seconds after `origin_s`. The first
/// call sets that, since a double would round the fraction of a time since 1970.
double seconds_of_timestamp(const std::string& text, std::optional<Count>& origin_s) {
  const auto fail = [&] {
    throw ValueError(quote(text) + " is not a time such as 2023-11-16 18:17:03.98");
  };
  std::string_view rest = text;
  const auto field = [&](std::size_t digits, Count maximum, std::string_view separators) {
    if (std::min(rest.find_first_not_of("0123456789"), rest.size()) != digits) fail();
    const Count value = parse_count(rest.substr(0, digits));
    rest.remove_prefix(digits);
    if (value > maximum || (!separators.empty() && rest.find_first_of(separators) != 0)) fail();
    rest.remove_prefix(separators.empty() ? 0 : 1);
    return value;
  };
  const std::chrono::year_month_day date{std::chrono::year(field(4, 9999, "-/")),
                                         std::chrono::month(field(2, 12, "-/")),
                                         std::chrono::day(field(2, 31, " T"))};
  if (!date.ok()) fail();
  Count whole_s = Count{86'400} * std::chrono::sys_days(date).time_since_epoch().count();
  whole_s += 3600 * field(2, 23, ":");
  whole_s += 60 * field(2, 59, ":");
  whole_s += field(2, 60, "");
  double fraction = 0;
  if (rest.find_first_of(".,") == 0) {
    const std::size_t end = std::min(rest.find_first_not_of("0123456789", 1), rest.size());
    fraction = parse_number(fmt::format("0.{}0", rest.substr(1, end - 1)));
    rest.remove_prefix(end);
  }
  if (rest.find_first_of("+-") == 0) {
    const Count sign = rest.front() == '+' ? -1 : 1;
    rest.remove_prefix(1);
    whole_s += sign * 3600 * field(2, 23, ":");
    whole_s += sign * 60 * field(2, 59, "");
  }
  if (!rest.empty() && rest != "Z") fail();
  origin_s = origin_s.value_or(whole_s);
  return real(whole_s - *origin_s) + fraction;
}

/// Collects the requests of any format.
class RequestList {
 public:
  explicit RequestList(Count wanted) : wanted_(wanted) {}

  /// Whether to read another, after `read` of them.
  [[nodiscard]] bool takes_more(std::size_t read, const Location& where) const {
    if (wanted_ == 0 && static_cast<Count>(read) == max_requests)
      throw InputError(where, fmt::format("the trace has over {} requests; serving.count takes its "
                                          "first ones",
                                          format_count(max_requests)));
    return wanted_ == 0 || static_cast<Count>(read) < wanted_;
  }

  void add(const Request& request, const Location& where) {
    std::vector<Request>& requests = traffic.requests;
    if (!requests.empty() && std::abs(request.arrival_s - requests[0].arrival_s) > latest_arrival_s)
      throw InputError(where, "this request is over 30 days from the first; check the time's unit");
    if (!requests.empty() && request.arrival_s < requests.back().arrival_s &&
        std::exchange(is_sorted_, false))
      traffic.warnings.push_back(
          where.text() +
          ": this request arrives before the one above it, so all are sorted by time");
    requests.push_back(request);
  }

  Traffic finish(const std::string& name) && {
    std::vector<Request>& requests = traffic.requests;
    if (requests.empty()) throw InputError({name}, "holds no request");
    if (std::ssize(requests) < wanted_)
      traffic.warnings.push_back(fmt::format(
          "{}: holds only {} of the {} requests of serving.count", name, requests.size(), wanted_));
    if (!is_sorted_) std::ranges::stable_sort(requests, {}, &Request::arrival_s);
    for (const double start_s = requests.front().arrival_s; Request & request : requests)
      request.arrival_s -= start_s;
    return std::move(traffic);
  }

  Traffic traffic;

 private:
  Count wanted_;
  bool is_sorted_ = true;
};

/// The columns of the arrival, the input, the output and the prefix.
using RequestColumns = std::array<std::string, 4>;

RequestColumns request_columns(const Sheet& sheet) {
  RequestColumns columns{"arrival_ms", "input_tokens", "output_tokens", "shared_prefix_tokens"};
  for (const std::string tokens : {"tokens", "_tokens"}) {
    if (sheet.has("context" + tokens) || sheet.has("generated" + tokens))
      columns = {"timestamp", "context" + tokens, "generated" + tokens, columns.back()};
  }
  for (std::size_t i = 0; i + 1 < columns.size(); ++i) {
    if (!sheet.has(columns[i]))
      throw InputError(sheet.where, "the header lacks the column " + quote(columns[i]));
  }
  return columns;
}

/// Headings and totals between the rows are no requests.
bool skips_as_label(const SheetRow& row, Omissions& omissions) {
  const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
  const std::string& first = *std::ranges::find_if(row.cells, is_filled);
  if (first.find_first_of("0123456789+-#") == 0) return false;
  const bool is_total = is_total_label(first);
  if (!is_total && std::ranges::count_if(row.cells, is_filled) > 1) return false;
  omissions.skip_line(row.where, first, is_total ? "as a row of totals" : "as a title");
  return true;
}

void read_request_table(InputFile& file, RequestList& list) {
  Sheet sheet = read_header(file, {"input_tokens", "contexttokens", "context_tokens", "arrival_ms",
                                   "output_tokens", "generatedtokens"});
  const RequestColumns columns = request_columns(sheet);
  const bool has_timestamps = columns.front() == "timestamp";
  const auto kind_of = [](std::size_t i) {
    return i == 0 ? NumberKind::measure : NumberKind::count;
  };
  // The decimal mark may show only in the last row.
  NumberFormat format(sheet.separator);
  std::deque<std::pair<std::int64_t, RequestColumns>> rows;
  scan_rows(file, sheet, [&](const SheetRow& row) {
    if (skips_as_label(row, sheet.omissions)) return true;
    if (!list.takes_more(rows.size(), row.where)) return false;
    RequestColumns& cells = rows.emplace_back(row.where.line, RequestColumns()).second;
    for (std::size_t i = 0; i < cells.size(); ++i)
      format.learn(cells[i] = sheet.cell(row, columns[i]), kind_of(i));
    return true;
  });
  std::optional<Count> origin_s;
  for (Location where = sheet.where; !rows.empty(); rows.pop_front()) {
    where.line = rows.front().first;
    const RequestColumns& cells = rows.front().second;
    const auto value = [&](std::size_t i, auto parse) {
      return located(where, columns[i], [&] {
        if (cells[i].empty()) throw ValueError("is missing");
        refuse_spreadsheet_error(cells[i]);
        return parse(i == 0 && has_timestamps ? cells[i] : format.plain(cells[i], kind_of(i)));
      });
    };
    const auto tokens = [&](std::size_t i, Count minimum) {
      return value(i, [&](const std::string& text) { return token_count(text, minimum); });
    };
    const Request request{value(0,
                                [&](const std::string& text) {
                                  return has_timestamps ? seconds_of_timestamp(text, origin_s)
                                                        : parse_number(text) / 1000;
                                }),
                          tokens(1, 1), tokens(2, 1), cells[3].empty() ? 0 : tokens(3, 0)};
    if (request.prefix_tokens > request.input_tokens)
      throw InputError(where, columns[3] + ": is more than " + columns[1]);
    list.add(request, where);
  }
  std::vector<std::string> ignored;
  for (const std::string& column : sheet.columns) {
    if (!column.empty() && std::ranges::count(columns, column) == 0)
      ignored.push_back(quote(column));
  }
  std::vector<std::string>& warnings = list.traffic.warnings;
  if (!ignored.empty()) warnings.push_back(ignored_columns_warning(sheet.where, ignored));
  std::ranges::move(sheet.omissions.warnings(), std::back_inserter(warnings));
}

Request request_of_object(const Node& object, std::vector<Count>& prefix_ids) {
  object.expect_map("a request");
  const auto value = [&](const char* key, auto parse) {
    const Node* given = object.find(key);
    if (given == nullptr) throw InputError(object.where, "missing key " + quote(key));
    return located(given->where, key, [&] { return parse(given->value()); });
  };
  const auto tokens = [](const std::string& text) { return token_count(text, 1); };
  Request request{value("timestamp", parse_number) / 1000, value("input_length", tokens),
                  value("output_length", tokens), 0, prefix_ids.size()};
  const Node* ids = object.find("hash_ids");
  if (ids == nullptr || ids->kind == Node::Kind::empty) return request;
  located(ids->where, "hash_ids", [&] {
    if (ids->kind != Node::Kind::list) throw ValueError("must be a list");
    const Count blocks = ceil_div(request.input_tokens, Traffic::tokens_per_id);
    if (std::ssize(ids->children) > blocks)
      throw ValueError(fmt::format("has {} ids, and the input only {} blocks of {} tokens",
                                   ids->children.size(), blocks, Traffic::tokens_per_id));
    std::set<Count> seen;
    for (const Node& id : ids->children) {
      const Count number = prefix_ids.emplace_back(parse_count(id.value()));
      if (number < 0) throw ValueError(quote(id.text) + " is negative");
      if (!seen.insert(number).second)
        throw ValueError(quote(id.text) + " is repeated; an id also stands for all before it");
    }
    if (prefix_ids.size() > max_prefix_ids) throw ValueError("the trace has over 32,000,000 ids");
  });
  request.prefix_tokens =
      std::min(request.input_tokens, std::ssize(ids->children) * Traffic::tokens_per_id);
  return request;
}

void read_request_lines(InputFile& file, RequestList& list) {
  std::set<std::string> keys{"timestamp", "input_length", "output_length", "hash_ids"};
  Omissions omissions;
  while (const std::optional<std::string_view> line = file.next_line()) {
    const std::string_view text = trim(*line);
    if (text.empty() || text.starts_with('#') || text.starts_with("//")) continue;
    if (text.starts_with('['))
      throw InputError(file.where(), "this is a list; write each request on a line of its own");
    if (!list.takes_more(list.traffic.requests.size(), file.where())) break;
    const Node object = read_json_text(std::string(*line), file.name(), file.where().line);
    list.add(request_of_object(object, list.traffic.prefix_ids), file.where());
    for (const Node& key : object.children) {
      if (keys.insert(lower(key.key)).second)
        omissions.add(key.where, "ignoring the key " + quote(key.key));
    }
  }
  std::ranges::move(omissions.warnings(), std::back_inserter(list.traffic.warnings));
}

}  // namespace

Traffic read_request_file(const std::string& path, Count count) {
  InputFile file(path);
  RequestList list(count);
  const std::string_view start = file.peek(4 * KiB);
  if (start.find('{') != std::string::npos && start.find("\":") != std::string::npos) {
    read_request_lines(file, list);
  } else {
    read_request_table(file, list);
  }
  return std::move(list).finish(file.name());
}

}  // namespace xsim::serving
