#include "sim/studies/validate/measurements.hpp"

#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

Measurements read(const std::string& text, const std::string& device = "",
                  const std::string& machine = "") {
  const Scratch scratch;
  return read_measurements(scratch.write("times.csv", text), device, machine);
}

const Op& op_of(const Measurement& row) {
  return row.subject.workload.value().phases[0].stages[0].ops[0];
}

TEST_CASE("measurements are read as spreadsheets save them") {
  const std::string text = GENERATE(
      "op,m,n,k,time_us\nmatmul,1,4096,64,2.5\nmatmul,2,8,8,1234.125\n",
      "\xEF\xBB\xBFop;m;n;k;time_us\r\nmatmul;1;4096;64;2,5\r\nmatmul;2;8;8;1234,125",
      "My \"times\n\nTime_US, K ,N,M,OP,Notes\n2.5,64,4096,1,MatMul,\"a,\nb\"\n,,,,,\n"
      "Large ones\n1234.125,8,8,2,matmul\n",
      "m;n;k;causal;time_us\n1;4 096;64;0,0;2,5\n2;8;8;;1\u00A0234,125\n",
      "sep=;\nm;n;k;time_us\n1;4.096;64;2,500\n2;8;8;1.234,125\n",
      "m,n,k,time_us\n1,\"4,096\",64.0,2.500\nm,n,k,time_us\n2,8,8,\"1,234.125\"\n",
      "m\tn\tk\theads\tcausal\ttime_us\n1\t4096\t64\t\t0\t2.5\n2\t8\t8\t\t\t1.234125E+03\n");
  INFO(text);
  const std::vector<Measurement> rows = read(text).rows;
  REQUIRE(rows.size() == 2);
  CHECK(rows[0].time_us == 2.5);
  CHECK(rows[1].time_us == 1234.125);
  CHECK(work_of(op_of(rows[0]), 0).macs == 4096 * 64);
  CHECK(work_of(op_of(rows[1]), 0).macs == 2 * 8 * 8);
}

TEST_CASE("a bad row gets its line") {
  const auto [row, cause] =
      GENERATE(table<std::string, std::string>({{"matmul,1,2,3,", "time_us: is missing"},
                                                {"matmul,1,2,3", "time_us: is missing"},
                                                {"matmul,1,2,3,0", "above zero"},
                                                {"matmul,1,2,3,-4", "above zero"},
                                                {"matmul,1,2,3,nan", "not a number"},
                                                {"matmul,1,2,3,4,5", "has 6 cells"},
                                                {"matmul,0,2,3,4", "matmul.m"},
                                                {"matmul,1,,3,4", "missing key \"n\""},
                                                {"softmax,1,2,3,4", "unknown key \"k\""},
                                                {",1,2,3,4", "op: is missing"},
                                                {"\"matmul,1,2,3,4", "never closed"}}));
  const std::string text = "title\nop,m,n,k,time_us\n\nmatmul,1,1,1,1\n" + row + "\n";
  CHECK_THAT(error_of([&] { return read(text); }), Contains("times.csv:5: ") && Contains(cause));
}

TEST_CASE("a file without measurements is refused") {
  CHECK_THAT(error_of([] { return read(""); }), Contains("\"time_us\""));
  CHECK_THAT(error_of([] { return read("m,time_us\n\n"); }), Contains("no measurement"));
  CHECK_THAT(error_of([] { return read("m,M,time_us\n1,1,1\n"); }), Contains("two columns"));
}

TEST_CASE("columns are the keys of an op") {
  const Measurements file = read(
      "op,dtype,weight_dtype,batch,m,hidden,intermediate,fused,heads,kv_head,head_dim,q_len,kv_len,"
      "threads,strategy,time_us\n"
      "ffn,fp32,q4_k,1,1,256,512,true,,,,,,2,inline,1\n"
      "attention,fp16,fp8,3,,,,,4,,64,1,100,,,1\n"
      "conv,fp16,,,,,,,,,,,,,,1\n"
      "ffn,fp64,,,,,,,,,,,,,,1\n"
      "lstm,fp16,,,,,,,,,,,,,,1\n");
  const Op& ffn = op_of(file.rows[0]);
  CHECK(ffn.precision.weights == Dtype::q4_k);
  CHECK(ffn.tasks.size() == 2);
  CHECK(ffn.threads == 2);
  CHECK(ffn.strategy == Strategy::inline_lanes);
  CHECK(op_of(file.rows[1]).precision.kv == Dtype::fp8);
  CHECK_THAT(file.rows[2].subject.reason, Contains("conv needs a column \"height\""));
  CHECK_THAT(file.rows[4].subject.reason, Contains("unknown op \"lstm\""));
  CHECK_THAT(file.rows[3].subject.reason, Contains("fp64"));
  REQUIRE(file.warnings.size() == 1);
  CHECK_THAT(file.warnings[0], Contains("did you mean \"kv_heads\""));
}

TEST_CASE("the device is a label unless there are several") {
  const std::string header = "device,m,n,k,time_us\n";
  CHECK(read(header + "x,1,1,1,1\n", "", "npu").rows.size() == 1);
  const std::string text = header + "a100_sxm,1,1,1,1\nt4,1,1,1,2\nT4,1,1,1,3\n";
  CHECK(read(text, "", "a100").device == "a100_sxm");
  CHECK(read(text, "t4", "a100").select(Rows::odd).at(0).time_us == 3);
  CHECK_THAT(error_of([&] { return read(text, "", "npu"); }), Contains("--device"));
  CHECK_THAT(error_of([&] { return read(text, "t5"); }), Contains("did you mean \"t4\""));
}

TEST_CASE("a whole model's rate or latency becomes a time") {
  const std::vector<Measurement> rows =
      read(
          "model,dtype,tensor_parallel,batch,input_tokens,output_tokens,metric,value\n"
          "Llama-7B,fp16,1,4,16,50,output_tokens_per_s_per_gpu,100\n"
          "Mistral-7B,fp8,1,1,16,1,first_token_ms,6.5\n"
          "Llama-70B,fp16,4,1,16,1,first_token_ms,30\n")
          .rows;
  CHECK(rows[0].time_us == 2e6);
  CHECK(rows[0].subject.workload.value().llm.value().parameters == 6'738'415'616);
  CHECK(rows[1].time_us == 6500);
  CHECK(rows[1].subject.workload.value().llm.value().parameters == 7'241'732'096);
  CHECK(rows[2].subject.workload.value().parallelism.copies() == 4);
}

TEST_CASE("a table of collectives gives bytes, a library and the names of nccl-tests") {
  const std::string header = "op,library,chips,nodes,bytes,time_us\n";
  const Measurements file = read(header + "alltoall,nccl,8,1,512,9\nsend_recv,vllm,2,2,64,17\n");
  CHECK(file.warnings.empty());
  CHECK(op_of(file.rows[0]).tasks[0].shape.signature() ==
        "all_to_all values=256 chips=8 nodes=1 library=nccl");
  CHECK(op_of(file.rows[1]).tasks[0].shape.signature() ==
        "send values=32 chips=2 nodes=2 library=vllm");
  CHECK_THAT(error_of([&] { return read(header + "all_reduce,nccl,2,1,3,9\n"); }),
             Contains(":2") && Contains("bytes: 3 is no whole number"));
  CHECK_THAT(read("m,n,k,library,time_us\n1,1,1,cublas,1\n").warnings.at(0), Contains("library"));
}

TEST_CASE("dtypes may have the names that PyTorch and NumPy print") {
  const Measurements file = read(
      "m,n,k,dtype,weight_dtype,time_us\n1,1,1,torch.bfloat16,torch.int8,1\n1,1,1,Float32,,1\n");
  CHECK(file.rows[0].subject.dtype == "bf16/int8");
  CHECK(op_of(file.rows[0]).precision.weights == Dtype::int8);
  CHECK(op_of(file.rows[1]).precision.activations == Dtype::fp32);
}

}  // namespace
}  // namespace xsim::test
