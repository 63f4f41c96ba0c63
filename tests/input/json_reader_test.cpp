#include "sim/input/json_reader.hpp"

#include "sim/input/yaml_reader.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

Node json_file(const std::string& text, const std::string& name = "config.json") {
  const Scratch scratch;
  return read_yaml_file(scratch.write(name, text));
}

std::string json_error(const std::string& text) {
  return error_of([&] { json_file(text); });
}

TEST_CASE("JSON's escapes, long keys and literals are read as JSON") {
  const std::string long_key(2000, 'k');
  const std::string text = R"({"label": "\ud83d\ude00\/", ")" + long_key +
                           "\"\n\t: [1e-05, -3, 18446744073709551616, true], \"none\": null}";
  for (const char* name : {"config.json", "config.yaml"}) {
    const Node read = json_file(text, name);
    CHECK(read.find("label")->text == "\xF0\x9F\x98\x80/");
    CHECK(read.find(long_key)->flow_text() == "[1e-05, -3, 18446744073709551616, true]");
    CHECK(read.find("none")->kind == Node::Kind::empty);
  }
}

TEST_CASE("each JSON value knows its line and column") {
  const Node read =
      read_json_text("{\"a\": 1,\n  \"b\": [2\n, [3],4], // five\n /* six */ \"c\": {}}", "f");
  CHECK(read.where.text() == "f:1:1");
  CHECK(read.find("b")->where.text() == "f:2:3");
  const std::vector<Node>& items = read.find("b")->children;
  CHECK(items.at(0).where.text() == "f:2:9");
  CHECK(items.at(1).where.text() == "f:3:3");
  CHECK(items.at(2).where.text() == "f:3:7");
  CHECK(read.find("c")->where.text() == "f:4:12");
}

TEST_CASE("bad JSON gets its line, and JSON has the limits of YAML") {
  CHECK_THAT(json_error("{\"a\": 1,\n\"b\": [2}\n"),
             Contains("config.json:2:8: not valid JSON: unexpected '}'"));
  CHECK_THAT(json_error("{\"a\": 1,\n\"a\": 2}"),
             Contains("config.json:2:1: repeated key \"a\"; it is first set on line 1"));
  CHECK(json_error(std::string(64, '[') + std::string(64, ']')) == "(no error)");
  CHECK_THAT(json_error(std::string(65, '[') + std::string(65, ']')), Contains("too deep"));
  CHECK_THAT(json_error("{" + repeated(10'000, "\"{}\": 1,") + "\"a\": 1}"),
             Contains("too many keys"));
  CHECK_THAT(json_error(std::string(1'000'001, '[')), Contains("a million values"));
}

TEST_CASE("a .json file may have what Python writes and people type") {
  CHECK(json_file("{\"a\": [0.0, Infinity], 'b': NaN, # why\n c: 1,}").flow_text() ==
        "{a: [0.0, Infinity], b: NaN, c: 1}");
}

TEST_CASE("a JSON comment hides no key in a file that is valid only as YAML") {
  const std::string comment = GENERATE("/* GQA */", "// GQA\n");
  CHECK_THAT(json_error("{\"a\": 1, " + comment + " \"b\": 2,}"),
             Contains("not valid JSON: unexpected '}'"));
}

TEST_CASE("a number with a comma is refused in a file that is valid only as YAML") {
  const std::string number = GENERATE("11,008", "32,000", "1,5", "1,024.5");
  CHECK_THAT(json_error("{\"a\": 1,\n \"text_config\": {\"size\": " + number + ", \"b\": 2}}"),
             Contains(".json:2:") && Contains("a number has a comma"));
  CHECK(json_file(R"({"id2label": {"0": "a", "1": "b"},})").children.at(0).children.size() == 2);
}

TEST_CASE("JSON's keys keep their case, and none merges") {
  CHECK(json_file(R"({"ids": {"Cardigan": 1, "cardigan": 2, "<<": 3}})")
            .children.at(0)
            .children.size() == 3);
  CHECK_THAT(json_error(R"({"size": 1, "Size": 2})"), Contains("repeated key"));
  const Scratch scratch;
  const std::string twice = scratch.write("w.json", R"({"ops": [{"op": "matmul", "m": 1,
      "M": 2, "n": 1, "k": 1}]})");
  CHECK_THAT(error_of([&] { workload(twice); }), Contains("w.json:2:") && Contains("repeated key"));
}

TEST_CASE("a config.json's own version is not xsim's") {
  const Scratch scratch;
  const std::string config =
      scratch.write("config.json", R"({"model_type": "gpt2", "version": "2.0.1"})");
  CHECK(workload(config).llm.has_value());
}

}  // namespace
}  // namespace xsim::test
