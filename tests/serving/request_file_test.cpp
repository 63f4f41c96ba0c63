#include "sim/serving/requests/request_file.hpp"

#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

/// Each request as "arrival input output prefix".
std::string requests_in(const std::string& text, Count count = 0) {
  const Scratch scratch;
  std::string all;
  for (const serving::Request& request :
       serving::read_request_file(scratch.write("trace", text), count).requests)
    all += fmt::format("{:.7g} {} {} {}; ", request.arrival_s, request.input_tokens,
                       request.output_tokens, request.prefix_tokens);
  return all;
}

TEST_CASE("a trace is read in each of its formats, however it was saved", "[serving]") {
  const std::string text =
      GENERATE("arrival_ms,input_tokens,output_tokens\n100,1200,7\n1350.5,30,9\n",
               "\xEF\xBB\xBFMy run\r\n\r\nOutput "
               "tokens;Arrival_ms;Input_tokens\r\n7;100;1.200\r\n9;1350,5;30\r\n"
               "Total;;1230\r\n",
               "arrival_ms\tinput_tokens\toutput_tokens\n1350.5\t30\t9\n100\t1200\t7",
               "TIMESTAMP,ContextTokens,GeneratedTokens\n2023-12-31 23:59:59.5000000,1200,7\n"
               "2024-01-01 00:00:00.7505,30,9\n",
               "TIMESTAMP,ContextTokens,GeneratedTokens\n2024-05-10 00:00:00+00:00,1200,7\n"
               "2024-05-10T02:00:01.2505+02:00,30,9\n",
               R"({"timestamp": 100, "input_length": 1200, "output_length": 7})"
               "\r\n\n"
               R"({"output_length": 9, "timestamp": 1350.5, "input_length": 30, "hash_ids": []})");
  CHECK(requests_in(text) == "0 1200 7 0; 1.2505 30 9 0; ");
}

TEST_CASE("a trace's prefixes, and its first requests", "[serving]") {
  CHECK(requests_in(
            "arrival_ms,input_tokens,output_tokens,shared_prefix_tokens\n0,9,1,4\n1,9,1,\nx", 2) ==
        "0 9 1 4; 0.001 9 1 0; ");
  CHECK(requests_in(
            R"({"timestamp": 0, "input_length": 1100, "output_length": 1, "hash_ids": [4, 2]})") ==
        "0 1100 1 1024; ");
}

TEST_CASE("a malformed trace gets its line and cause", "[serving]") {
  const std::string plain = "arrival_ms,input_tokens,output_tokens,shared_prefix_tokens\n0,1,1\n";
  const std::string azure = "TIMESTAMP,ContextTokens,GeneratedTokens\n";
  const std::string first = R"({"timestamp": 0, "input_length": 1, "output_length": 1})"
                            "\n";
  const std::string open = first + R"({"timestamp": 0, "input_length": 600, "output_length": 1)";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "no line is a header"},
           {azure, "holds no request"},
           {"arrival_ms,input_tokens\n", R"(trace:1: the header lacks the column "output_tokens")"},
           {plain + "5,many,1", R"(trace:3: input_tokens: "many" is not a number)"},
           {plain + "5,1,0", R"(trace:3: output_tokens: "0" is out of range)"},
           {plain + "5,1", "trace:3: output_tokens: is missing"},
           {plain + "5,#REF!,1", "spreadsheet's error"},
           {plain + "5,1,1,2", "trace:3: shared_prefix_tokens: is more than input_tokens"},
           {plain + "1e12,1,1", "trace:3: this request is over 30 days"},
           {azure + "11/12/2023 18:17,1,1",
            R"(trace:2: timestamp: "11/12/2023 18:17" is not a time)"},
           {azure + "2023-02-30 00:00:00,1,1", "is not a time"},
           {open, "trace:2:"},
           {first + R"({"timestamp": 0})", R"(trace:2:1: missing key "input_length")"},
           {open + R"(, "hash_ids": [1, 2, 3]})", "has 3 ids, and the input only 2 blocks"},
           {open + R"(, "hash_ids": [1, 1]})", "is repeated"}})
    CHECK_THAT(error_of([&input = text] { requests_in(input); }), Contains(message));
}

TEST_CASE("drawn lengths fill their range, and stay with the seed", "[serving]") {
  serving::SyntheticLoad load{
      .rate = 4, .count = 4000, .input_tokens = 100, .output_tokens = 10, .length_ratio = 0.8};
  const std::vector<serving::Request> all = serving::draw_traffic(load).requests;
  const auto [shortest, longest] = std::ranges::minmax(all, {}, &serving::Request::input_tokens);
  CHECK(shortest.input_tokens == 80);
  CHECK(longest.input_tokens == 100);
  CHECK(all.back().arrival_s == Approx(1000).epsilon(0.05));
  load.rate = 8;
  CHECK(serving::draw_traffic(load).requests.back().arrival_s == all.back().arrival_s / 2);
  CHECK(serving::draw_traffic(load).requests.back().input_tokens == all.back().input_tokens);
  load.seed = 1;
  CHECK(serving::draw_traffic(load).requests.back().arrival_s != all.back().arrival_s / 2);
}

}  // namespace
}  // namespace xsim::test
