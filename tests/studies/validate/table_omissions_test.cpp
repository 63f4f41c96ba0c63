// What a table of measurements leaves out is named, and a number with two readings is refused.

#include "sim/studies/validate/measurements.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

Measurements table_from(const std::string& text) {
  const Scratch scratch;
  return read_measurements(scratch.write("times.csv", text));
}

std::string table_warnings(const std::string& text) {
  return fmt::format("{}", fmt::join(table_from(text).warnings, "\n"));
}

TEST_CASE("a measured number that can be read in two ways is refused") {
  const std::string text = GENERATE(
      "m,n,k,time_us\n8192,8192,4096,\"2,150\"\n8192,8192,8192,\"4,300\"\n",
      "m,n,k,time_us\n1,1,1,\"2,150\"\n1,1,1,26\n", "m\tn\tk\ttime_us\n1\t1\t1\t2,150\n",
      "m;n;k;time_us\n1;1;1;2.150\n", "m;n;k;time_us\n1;1;1;2,150\n1;1;1;1,5\n1;1;1;1.5\n",
      "m,n,k,time_us\n1.000,1,1,7\n", "model,metric,value\ngpt2,first_token_ms,\"2,150\"\n");
  INFO(text);
  CHECK_THAT(error_of([&] { table_from(text); }),
             Contains("times.csv:2: ") && Contains("is ambiguous"));
}

TEST_CASE("other devices' rows are counted in a warning, unless the device was asked for") {
  const Scratch scratch;
  const std::string file =
      scratch.write("times.csv", "device,m,n,k,time_us\nt4,1,1,1,7\nl4,1,1,1,5\nl4,2,1,1,6\n");
  CHECK_THAT(read_measurements(file, "", "t4").warnings.at(0), Contains("skipping 2 of 3 rows"));
  CHECK(read_measurements(file, "t4").warnings.empty());
}

TEST_CASE("other cells settle what a measured number's mark means") {
  const auto [text, time_us] = GENERATE(table<std::string, double>({
      {"m,n,k,time_us\n1,1,1,\"2,150\"\n1,1,1,26.5\n", 2150},
      {"m,n,k,time_us\n1,1,1,\"2,150\"\n1,1,1,\"26,5\"\n", 2.15},
      {"m,n,k,time_us\n\"8,192\",1,1,\"2,150\"\n", 2150},
      {"m,n,k,time_us\n1,1,1,\"2,150\"\n1,1,1,\"1,002,150\"\n", 2150},
      {"m,n,k,time_us\n1,1,1,2.150\n", 2.15},
      {"m,n,k,time_us\n64.000,64.000,64.000,2.150\n", 2.15},
      {"m,n,k,time_us\n1,1,1,\"0,150\"\n", 0.15},
      {"m;n;k;time_us\n1;1;1;2,150\n", 2.15},
      {"m;n;k;time_us\n8.192;1;1;2.150\n", 2150},
      {"m;n;k;time_us\n8,192;1;1;2,150\n", 2150},
      {"m;n;k;time_us\n1;1;1;2,1E3\n", 2100},
  }));
  INFO(text);
  CHECK(table_from(text).rows.at(0).time_us == time_us);
}

TEST_CASE("a window's sides in a table are a list, and not a decimal number") {
  const Measurements file = table_from(
      "op,height,width,channels,filters,filter,padding,time_us\nconv,8,8,1,1,3.0,\"1,0\",2\n");
  const Op& conv = file.rows.at(0).subject.workload.value().phases[0].stages[0].ops[0];
  CHECK(work_of(conv, 0).macs == 8 * 6 * 9);
}

TEST_CASE("a spreadsheet's error in a table is refused") {
  const std::string row = GENERATE("#REF!,matmul,64,64,12", "64,#N/A,64,64,12",
                                   "64,matmul,64,64,#DIV/0!", "#####,matmul,64,64,12");
  CHECK_THAT(error_of([&] { table_from("m,op,n,k,time_us\n1,matmul,1,1,26\n" + row); }),
             Contains("times.csv:3: ") && Contains("spreadsheet's error"));
}

TEST_CASE("each skipped row of a table is named") {
  const std::string text =
      "8,8,8,5\nm,n,k,time_us\n1,1,1,26\n# 2,2,2,30\nLarge ones\n# a remark, no row\n\n"
      "m,n,k,time_us\nTotal,,,56\n";
  const Measurements file = table_from(text);
  CHECK(file.rows.size() == 1);
  CHECK(file.warnings.size() == 4);
  CHECK_THAT(table_warnings(text), Contains(":1: \"8,8,8,5\"") && Contains(":4: \"# 2,2,2,30\"") &&
                                       Contains(":5: \"Large ones\"") && Contains(":9: \"Total\""));
  const Measurements many = table_from("m,n,k,time_us\n1,1,1,1\n" + repeated(25, "part {}\n"));
  CHECK(many.warnings.size() == 11);
  CHECK_THAT(many.warnings.back(), Contains(":13: ") && Contains(": 15"));
}

TEST_CASE("each ignored column of a table is named") {
  CHECK_THAT(table_warnings("m,n,k,batch_size,precision,,time_us\n64,64,64,8,fp32,x,12\n"),
             Contains(R"(times.csv:1: ignoring the columns "batch_size", "precision", 6)"));
  CHECK_THAT(table_warnings("model,metric,value,gpus\ngpt2,first_token_ms,3,8\n"),
             Contains(R"(ignoring the column "gpus")"));
  CHECK(table_warnings("# device,source,m,n,k,notes,time_us\nt4,mine,1,1,1,,2\n").empty());
}

TEST_CASE("a dtype in a table that its op does not use is named, unless it repeats dtype") {
  const std::string header =
      "op,dtype,weight_dtype,kv_dtype,n,heads,head_dim,q_len,kv_len,time_us\n";
  CHECK(table_warnings(header + "norm,fp16,fp16,,8,,,,,1\nattention,fp16,fp8,,,1,8,1,8,1\n" +
                       "attention,fp16,fp16,fp8,,1,8,1,8,1\n")
            .empty());
  CHECK_THAT(
      table_warnings(header + "norm,fp16,,fp8,8,,,,,1\nattention,fp16,int8,fp8,,1,8,1,8,1\n"),
      Contains(":2: kv_dtype has no effect") && Contains(":3: weight_dtype has no effect"));
}

TEST_CASE("a measured row that is named like a summary is warned of") {
  CHECK_THAT(table_from("name,m,n,k,time_us\na,1,1,1,2\nSum,1,1,1,2\n").warnings.back(),
             Contains("times.csv:3: this row runs"));
}

}  // namespace
}  // namespace xsim::test
