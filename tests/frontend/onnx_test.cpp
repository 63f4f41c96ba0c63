#include "tests/frontend/onnx_graphs.hpp"

namespace xsim::test {
namespace {

Count count_of(const RunResult& result, const std::string& kind) {
  return std::ranges::count(result.ops, kind, &OpResult::op);
}

TEST_CASE("every sample ONNX graph has its convolutions, matmuls and MACs") {
  if (!has_reference_data()) return;
  const auto rows = read_csv(read_file(shared_path("models/onnx/expected.csv")));
  REQUIRE(rows.size() == 5);
  for (const auto& row : rows) {
    INFO(row.at("file"));
    const RunResult result = run(
        machine("npu"), workload(shared_path("models/onnx/" + row.at("file"))), Fidelity::roofline);
    CHECK(count_of(result, "conv") == std::stoll(row.at("conv_nodes")));
    CHECK(count_of(result, "matmul") == std::stoll(row.at("matmul_or_gemm_nodes")));
    CHECK(result.total.macs == std::stoll(row.at("total_macs")));
    CHECK(result.warnings.empty());
  }
}

Sets dims_in(const std::string& flags) {
  Sets sets;
  for (const std::string& word : split(flags, " ")) {
    if (word != "--dim") sets.push_back("onnx.dims." + word);
  }
  return sets;
}

void check_macs(const std::string& path, const Sets& dims, Count macs) {
  INFO(path);
  const RunResult result =
      run(machine("npu"), workload(shared_path(path), dims), Fidelity::roofline);
  CHECK(result.total.macs == macs);
  CHECK(result.warnings.empty());
}

TEST_CASE("PyTorch's exports have the MACs that it counts", "[long]") {
  if (!has_reference_data()) return;
  std::string table = read_file(shared_path("models/exports/expected.csv"));
  table.erase(table.find(", then"), 1);
  const auto rows = read_csv(table);
  REQUIRE(rows.size() == 12);
  for (const auto& row : rows)
    check_macs("models/exports/" + row.at("file"), dims_in(row.at("dim_flags")),
               std::stoll(row.at("macs")));
}

TEST_CASE("each ONNX graph that once went wrong has its MACs") {
  if (!has_reference_data()) return;
  for (const auto& [name, macs, dims] : std::vector<std::tuple<std::string, Count, Sets>>{
           {"qdq", 4'194'304, {}},
           {"lstm", 5'222'400, {}},
           {"einsum", 1'966'080, {}},
           {"matmul_nbits", 67'108'864, {}},
           {"qoperator", 454'784, {}},
           {"op23_attention", 16'777'216, {}},
           {"ort_attention", 23'068'672, {}},
           {"local_function", 2'097'152, {}},
           {"if_merged", 2'097'152, {}},
           {"if_on_shape", 2'097'152, dims_in("n=16")},
           {"loop_fixed", 12'582'912, {}},
           {"torch_pad", 294'912, {}},
           {"resize_sizes_dynamic", 21'120, dims_in("h=15 w_=20")},
           {"op18_split", 1'024, {}},
           {"op18_resize_axes", 32'768, {}},
           {"ceil", 720, {}},
           {"skipln", 0, {}},
           {"decoder_past",
            5'505'024,
            {"onnx.dims.batch_size=2", "onnx.dims.sequence_length=16",
             "onnx.dims.past_sequence_length=0", "onnx.dims.past_sequence_length + 1=16"}}})
    check_macs("cases/onnx/" + name + ".onnx", dims, macs);
}

TEST_CASE("ResNet-50 takes as long from ONNX as the bundled one", "[long]") {
  if (!has_reference_data()) return;
  const Sets sets = GENERATE(Sets{"dtype=bf16"}, Sets{"dtype=bf16", "overlap=true"});
  const auto timed = [&](const std::string& name) {
    return run(machine("npu"), workload(name, sets), Fidelity::fast).total;
  };
  const Figures graph = timed(shared_path("models/onnx/light_resnet50.onnx"));
  const Figures bundled = timed("resnet50");
  CHECK(graph.time_s == Approx(bundled.time_s).epsilon(0.1));
  CHECK(real(graph.dram_read_bytes) == Approx(real(bundled.dram_read_bytes)).epsilon(0.1));
}

TEST_CASE("symbolic sizes come from the command line, through the graph's own arithmetic") {
  const Scratch folder;
  const std::string path = write_graph(
      folder, R"(g (float16[batch, seq, 64] x, float16[16, 10] w) => (float16[a, b, c] y) {
  shape = Shape(x)
  zero = Constant<value = int64[1] {0}>()
  rest = Constant<value = int64[2] {-1, 16}>()
  first = Gather(shape, zero)
  wanted = Concat<axis = 0>(first, rest)
  heads = Reshape(x, wanted)
  products = MatMul(heads, w)
  axes = Constant<value = int64[1] {1}>()
  y = ReduceMean(products, axes)
})",
      18);
  const RunResult result =
      run(machine("npu"), workload(path, {"onnx.dims.batch=3", "onnx.dims.seq=7"}));
  REQUIRE(result.ops.size() == 2);
  CHECK(result.total.macs == 3 * 7 * 64 * 10);
  CHECK(result.ops[1].figures.bytes == 2 * (3 * 28 * 10 + 3 * 10));
  CHECK_THAT(result.notes.at(0), Contains("1 Reshape"));
  CHECK(run_xsim({"npu", path, "--dim", "batch=3", "--dim", "seq=7"}).exit_code == 0);
  CHECK_THAT(run_xsim({"npu", path, "--dim", "batch=3"}).err, Contains("--dim seq=N"));
  CHECK_THAT(run_xsim({"npu", path, "--dim", "bach=3"}).err, Contains("did you mean \"batch\""));
}

TEST_CASE("an operator without a model is named, and takes time") {
  const Scratch folder;
  const RunResult result = run(
      machine("npu"),
      workload(write_graph(
          folder, "g (float[8, 512] x) => (float[8, 512] y) { t = Frobnicate(x)\n y = Relu(t) }")));
  CHECK_THAT(result.warnings.at(0), Contains("1 Frobnicate"));
  CHECK(result.ops.at(0).figures.dram_read_bytes == 8 * 512 * 4);
}

TEST_CASE("random numbers are no constants, and a shared left operand is read once") {
  const Scratch folder;
  const RunResult result =
      run(machine("npu"),
          workload(write_graph(folder,
                               "g (float[32, 16] w) => (float[4, 32, 8] y) { x = "
                               "RandomNormal<shape = [4, 16, 8]>()\n y = MatMul(w, x) }")));
  CHECK(result.total.macs == 4 * 32 * 8 * 16);
  CHECK(result.ops.at(1).figures.bytes == 4 * (32 * 16 + 4 * 16 * 8 + 4 * 32 * 8));
}

TEST_CASE("a convolution's attributes give its MACs") {
  const Scratch folder;
  const RunResult result =
      run(machine("npu"),
          workload(write_graph(
              folder, R"(g (float[2, 8, 21, 17] x, float[12, 2, 3, 5] w) => (float[a, b, c, d] y) {
  c = Conv<group = 4, strides = [2, 1], dilations = [1, 2], pads = [1, 0, 2, 3]>(x, w)
  y = MaxPool<kernel_shape = [2, 2], strides = [2, 2], ceil_mode = 1>(c)
})")));
  CHECK(result.total.macs == 2 * 12 * 11 * 12 * (2 * 3 * 5));
  CHECK(result.ops.at(1).figures.flops == 2 * 12 * 6 * 6 * 4);
}

TEST_CASE("independent branches overlap on different units, and a chain does not") {
  const Scratch folder;
  const auto timed = [&](const std::string& input, const char* chip) {
    return run(machine(chip),
               workload(write_graph(folder,
                                    "g (float[1024, 1024] x, float[1024, 1024] w) => (float[1024, "
                                    "1024] y) { a = MatMul(x, w)\n b = Softmax(" +
                                        input + ")\n y = Add(a, b) }")),
               Fidelity::fast);
  };
  const RunResult apart = timed("x", "npu");
  CHECK(apart.overlapped_s > 0.5 * apart.ops[1].figures.time_s);
  CHECK(apart.overlapped_s <= Approx(apart.ops[1].figures.time_s));
  CHECK(apart.total.time_s >= apart.total.roofline_time_s);
  CHECK(timed("a", "npu").overlapped_s == 0);
  CHECK(timed("x", "a100").overlapped_s == 0);
}

TEST_CASE("a damaged or inconsistent graph is refused with its cause") {
  const Scratch folder;
  CHECK_THAT(error_of([&] { workload(folder.write("empty.onnx", "")); }),
             Contains("is not an ONNX model"));
  CHECK_THAT(
      error_of([&] {
        workload(write_graph(
            folder, "g (float[2, 3] x, float[4, 5] w) => (float[2, 5] y) { y = MatMul(x, w) }"));
      }),
      Contains("graph.onnx") && Contains("MatMul"));
  CHECK_THAT(error_of([&] {
               workload(write_graph(folder,
                                    "g (float[1, 1, 4, 4] x) => (float[1] y) { y = "
                                    "MaxPool<kernel_shape = [2, 2], strides = [0, 0]>(x) }"));
             }),
             Contains("strides must be positive"));
}

}  // namespace
}  // namespace xsim::test
