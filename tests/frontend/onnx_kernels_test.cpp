#include <set>

#include "sim/ops/matmul/matmul.hpp"
#include "tests/frontend/onnx_graphs.hpp"

namespace xsim::test {
namespace {

const MatmulTask& product_in(const Op& op) { return *op.tasks.back().shape.as<MatmulTask>(); }

constexpr const char* spelt_gelu = R"(
  c = Constant<value_float = 0.5>()
  d = Div(h, c)
  e = Erf(d)
  f = Add(e, c)
  g = Mul(h, f)
  y = Mul(g, c))";

TEST_CASE("element-wise nodes become the epilogue of their product") {
  const auto fused = [](const std::string& nodes, const std::string& outputs = "") {
    return ops_in(
        graph_of(fmt::format("g (float[4, 8] x, float[4, 16] skip, float[8, 16] W, float[16] B) => "
                             "(float[a, b] y{}) {{\n"
                             "p = MatMul(x, W)\n h = Add(B, p)\n{} }}",
                             outputs, nodes)));
  };
  using enum VectorFunction;
  for (const auto& [nodes, epilogue] : std::vector<std::pair<std::string, VectorFunction>>{
           {"y = Mul(h, B)", bias},
           {"y = Relu(h)", relu},
           {"y = Tanh(h)", tanh},
           {"s = Sigmoid(h)\n y = Mul(h, s)", silu},
           {spelt_gelu, gelu},
           {"s = Add(h, skip)\n y = Relu(s)", add}}) {
    INFO(nodes);
    const std::vector<Op> ops = fused(nodes);
    REQUIRE(ops.size() == 1);
    CHECK(product_in(ops[0]).epilogue == epilogue);
  }
  CHECK(fused("s = Gelu(h)\n y = Add(s, skip)").size() == 2);
  CHECK(fused("y = Relu(h)", ", float[a, b] h").size() == 2);
}

TEST_CASE("a chain of element-wise nodes reads each input once, and writes only what others need") {
  const std::string inputs = "g (float16[64, 32] x, float16[32] B, bool[64, 1] mask) => ";
  const std::string nodes =
      "{ a = Add(x, B)\n b = Tanh(a)\n c = Where(mask, b, x)\n y = Cast<to = 1>(c) }";
  const RunResult one = bounds_of(inputs + "(float[m, n] y) " + nodes);
  CHECK(kinds_in(one) == "elementwise");
  CHECK(one.total.bytes == 2048 * 2 + 32 * 2 + 64 + 2048 * 4);
  CHECK_THAT(one.notes.at(0), Contains("1 Cast, 1 Tanh, 1 Where"));
  CHECK(bounds_of(inputs + "(float[m, n] y, float16[m, n] b) " + nodes).total.bytes ==
        one.total.bytes + 2048 * 2);
}

TEST_CASE("nodes share their tensors, through views, splits and concatenations") {
  const RunResult result = run(machine("npu"), graph_of(R"(g (float[64, 512] x) => (float[m, n] y) {
  s = Softmax(x)
  a, b = Split<axis = 1>(s)
  c = Concat<axis = 0>(b, a)
  f = Flatten<axis = 1>(c)
  y = Softmax(f)
})"));
  CHECK(kinds_in(result) == "softmax elementwise elementwise softmax");
  CHECK(result.total.dram_read_bytes == 64 * 512 * 4);
  CHECK(result.total.dram_write_bytes == 64 * 512 * 4);
}

TEST_CASE("each node has its own dtype, unless the user gives one for all") {
  const std::string graph =
      R"(g (float[4, 8] x, float[8, 8] V, float16[8, 8] W) => (float16[m, n] y) {
  p = MatMul(x, V)
  h = Cast<to = 10>(p)
  y = MatMul(h, W)
})";
  const std::vector<Op> ops = ops_in(graph_of(graph));
  REQUIRE(ops.size() == 2);
  CHECK(ops[0].precision.activations == Dtype::fp32);
  CHECK(product_in(ops[0]).output_dtype == Dtype::fp16);
  CHECK(ops[1].precision.activations == Dtype::fp16);
  CHECK(bounds_of(graph, {"dtype=int8"}).total.bytes == 2 * (32 + 64 + 32));
  CHECK(bounds_of(graph, {"weight_dtype=int8"}).total.bytes == 2 * 64 + 32 * (4 + 2 + 2 + 2));
}

constexpr const char* qdq_graph =
    R"(g (int8[1, 8, 6, 6] x, float S, int8 Z, int8[8, 1, 3, 3] D, int8[4, 8, 1, 1] W) => (int8[a, b, c, d] y) {
  xd = DequantizeLinear(x, S, Z)
  dd = DequantizeLinear(D, S, Z)
  a = Conv<group = 8>(xd, dd)
  r = Relu(a)
  rq = QuantizeLinear(r, S, Z)
  rd = DequantizeLinear(rq, S, Z)
  p = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(rd)
  pq = QuantizeLinear(p, S, Z)
  pd = DequantizeLinear(pq, S, Z)
  wd = DequantizeLinear(W, S, Z)
  c = Conv(pd, wd)
  y = QuantizeLinear(c, S, Z)
})";

TEST_CASE("QDQ patterns and integer operators are the same int8 kernels") {
  const RunResult qdq = bounds_of(qdq_graph);
  CHECK(kinds_in(qdq) == "conv pool conv");
  CHECK(qdq.total.bytes == (288 + 72 + 128) + (128 + 32) + (32 + 32 + 16));
  const RunResult direct = bounds_of(
      R"(g (int8[1, 8, 6, 6] x, float S, int8 Z, int8[8, 1, 3, 3] D, int8[4, 8, 1, 1] W) => (int8[a, b, c, d] y) {
  a = QLinearConv<group = 8>(x, S, Z, D, S, Z, S, Z)
  p = com.microsoft.QLinearAveragePool<kernel_shape = [2, 2], strides = [2, 2]>(a, S, Z, S, Z)
  y = QLinearConv(p, S, Z, W, S, Z, S, Z)
})");
  CHECK(kinds_in(direct) == kinds_in(qdq));
  CHECK(direct.total.bytes == qdq.total.bytes);
}

TEST_CASE(
    "quantised weights stay so beside float activations, and dynamic quantisation costs passes") {
  const std::string inputs =
      "g (float16[2, 256] x, float16 S, int8[256, 4] W, uint8[4, 2, 64] P) => (float16[m, n] y) ";
  const Count activations = 2 * (2 * 256 + 2 * 4);
  CHECK(bounds_of(inputs + "{ w = DequantizeLinear(W, S)\n y = MatMul(x, w) }").total.bytes ==
        activations + 1024);
  const std::string packed =
      "{ y = com.microsoft.MatMulNBits<K = 256, N = 4, block_size = 128, bits = ";
  CHECK(bounds_of(inputs + packed + "4>(x, P, S) }").total.bytes == activations + 4 * 2 * 66);
  CHECK_THAT(error_of([&] { graph_of(inputs + packed + "3>(x, P, S) }"); }), Contains("not of 3"));
  const std::vector<Op> dynamic = ops_in(graph_of(inputs + R"({
  q, scale, zero = DynamicQuantizeLinear(x)
  i = MatMulInteger(q, W, zero)
  f = Cast<to = 1>(i)
  y = Mul(f, scale)
})"));
  REQUIRE(dynamic.size() == 3);
  CHECK(dynamic[2].precision.activations == Dtype::int8);
  CHECK(product_in(dynamic[2]).output_dtype == Dtype::fp32);
}

TEST_CASE(
    "weights of four bits and of fp8, which the library does not know, stay in their format") {
  const auto [element, dtype] = GENERATE(table<int, Dtype>({{22, Dtype::int4}, {17, Dtype::fp8}}));
  onnx::ModelProto model =
      parse_graph(R"(g (float16[2, 256] x, int8[4, 256] W, float16[4, 2] S) => (float16[m, n] y) {
  w = DequantizeLinear<axis = 1, block_size = 128>(W, S)
  t = Transpose(w)
  y = MatMul(x, t)
})",
                  21);
  model.mutable_graph()->mutable_initializer(0)->set_data_type(element);
  const Scratch folder;
  const std::vector<Op> ops =
      ops_in(workload(folder.write("graph.onnx", model.SerializeAsString())));
  REQUIRE(ops.size() == 1);
  CHECK(ops[0].precision.weights == dtype);
  CHECK(ops[0].precision.activations == Dtype::fp16);
}

TEST_CASE("weights stay quantised through an Einsum, a copy, and on either side of a product") {
  for (const std::string nodes :
       {"y = Einsum<equation = \"bmk,bkn->bmn\">(x, w)", "y = MatMul(w, x)",
        "a, b = Split<axis = 2>(w)\n y = MatMul(x, b)",
        "c = Concat<axis = 2>(w, w)\n y = MatMul(x, c)", "a, b = Split(x)\n y = MatMul(a, w)"}) {
    INFO(nodes);
    const Workload graph = graph_of(
        "g (float[2, 8, 8] x, int8[2, 8, 8] W, float S) => (float[n] y) { "
        "w = DequantizeLinear(W, S)\n" +
        nodes + " }");
    CHECK(ops_in(graph).back().precision.weights == Dtype::int8);
  }
}

TEST_CASE("blocks of four-bit weights have the nearest size that a dtype has") {
  std::set<Count> sizes;
  for (const DtypeInfo& dtype : dtypes) {
    if (dtype.name.starts_with("int4")) sizes.insert(dtype.block_values);
  }
  for (const auto& [block, nearest] : {std::pair{16, *sizes.begin()}, {512, *sizes.rbegin()}}) {
    const Workload graph = graph_of(
        fmt::format("g (float16[1, 512] x, uint8[1024] P, float16 S) => (float16[n] y) {{ "
                    "y = com.microsoft.MatMulNBits<K = 512, N = 4, block_size = {}>(x, P, S) }}",
                    block));
    CHECK(info(ops_in(graph).at(0).precision.weights).block_values == nearest);
  }
}

TEST_CASE("only a constant or a scalar multiplier folds into the weights") {
  const auto kinds = [](const std::string& node) {
    return kinds_in(bounds_of(
        "g (float[4, 8] x, float[8, 16] W, float[16] B, float[4, 1] gate, float s) => (float[n] y) "
        "{ p = MatMul(x, W)\n y = " +
        node + " }"));
  };
  CHECK(kinds("Mul(p, B)") == "matmul");
  CHECK(kinds("Div(p, s)") == "matmul");
  CHECK(kinds("Mul(gate, p)") == "matmul elementwise");
  CHECK(kinds("Div(p, gate)") == "matmul elementwise");
}

TEST_CASE("scatters and gathers read their indices and updates") {
  const auto values = [](const std::string& node) {
    return bounds_of(
               "g (float[8, 4] x, int32[100, 4] i, float[100, 4] u, int32[100, 1] rows, "
               "int32[2, 1] few) => (float[n] y) { y = " +
               node + " }")
               .total.bytes /
           4;
  };
  CHECK(values("ScatterElements(x, i, u)") == 32 + 400 + 400 + 32);
  CHECK(values("ScatterND(x, rows, u)") == 32 + 100 + 400 + 32);
  CHECK(values("GatherElements(x, i)") == 32 + 400 + 400);
  CHECK(values("GatherND(x, rows)") == 32 + 100 + 400);
  CHECK(values("GatherND(x, few)") == 8 + 2 + 8);
  CHECK(values("Gather<axis = 1>(x, few)") == 16 + 2 + 16);
}

TEST_CASE("a product reads each operand once, or a note says that it does not") {
  const auto timed = [](const std::string& inputs, const std::string& type) {
    return bounds_of(fmt::format("g ({}) => (float[n] y) {{ y = {}(a, b) }}", inputs, type));
  };
  const RunResult shared = timed("float[1, 2, 8, 8] a, float[5, 2, 8, 1] b", "MatMul");
  CHECK(shared.total.bytes == 4 * (128 + 80 + 80));
  CHECK(shared.notes.empty());
  const RunResult volume = timed("float[1, 1, 4, 6, 6] a, float[1, 1, 3, 3, 3] b", "Conv");
  CHECK(volume.total.macs == 32 * 27);
  CHECK(volume.total.bytes == 4 * (4 * 36 + 27 + 32));
  CHECK(volume.notes.empty());
  CHECK(timed("float[1, 2, 6, 6] a, float[2, 2, 3, 3] b", "Conv").notes.empty());
  CHECK_THAT(timed("float[1, 1, 4, 2, 2, 2] a, float[1, 1, 3, 1, 1, 1] b", "Conv").notes.at(0),
             Contains("too high: 1 Conv"));
}

TEST_CASE("a transposed convolution writes each result once") {
  // The rim is filled from one value.
  const auto [taps, attributes, side, rim] = GENERATE(table<Count, std::string, Count, Count>(
      {{2, "strides = [2, 2]", 8, 0},
       {4, "strides = [2, 2], pads = [1, 1, 1, 1]", 8, 0},
       {3, "strides = [2, 2], pads = [1, 1, 1, 1], output_padding = [1, 1]", 8, 0},
       {3, "strides = [2, 2], dilations = [2, 2]", 11, 1},
       {3, "strides = [1, 1]", 6, 1}}));
  INFO(taps << ' ' << attributes);
  const RunResult result =
      bounds_of(fmt::format("g (float[1, 2, 4, 4] a, float[2, 3, {0}, {0}] b) => (float[n] y) "
                            "{{ y = ConvTranspose<{1}>(a, b) }}",
                            taps, attributes));
  CHECK(result.total.macs == 32 * 3 * taps * taps);
  CHECK(result.total.bytes == 4 * (32 + 6 * taps * taps + 3 * side * side + rim));
  CHECK(result.notes.empty());
}

TEST_CASE("a depthwise volume is no slower than images, once for each tap along z") {
  const auto taken = [](const char* image, const char* filter) {
    return cycles(run(
        machine("npu"),
        graph_of(fmt::format(
            "g (float16[{}] a, float16[{}] b) => (float16[n] y) {{ y = Conv<group = 32>(a, b) }}",
            image, filter))));
  };
  CHECK(taken("1, 32, 6, 16, 16", "32, 1, 3, 3, 3") < 3 * taken("4, 32, 16, 16", "32, 1, 3, 3"));
}

TEST_CASE("volumes and transposed convolutions verify on each architecture") {
  const Scratch folder;
  const std::string path = write_graph(folder, R"(g (float[2, 3, 5, 6, 7] v, float[4, 3, 3, 2, 3] W,
    float[3, 1, 2, 3, 3] D, float[3, 2, 3, 3, 2] T, float[2] B, float[1, 4, 5, 5] x, float[4, 1, 3, 3] U)
    => (float[n] a, float[n] b, float[n] c, float[n] d, float[n] e) {
  a = Conv<pads = [1, 0, 1, 1, 1, 1]>(v, W)
  b = Conv<strides = [2, 1, 3], dilations = [2, 1, 1], pads = [2, 0, 0, 1, 0, 0]>(v, W)
  c = Conv<group = 3, strides = [2, 1, 1], pads = [1, 1, 0, 1, 0, 1]>(v, D)
  d = ConvTranspose<strides = [2, 1, 2]>(v, T, B)
  e = ConvTranspose<strides = [2, 2], group = 4>(x, U)
})");
  const Process verified = run_xsim({"verify", GENERATE("npu", "t4", "cpu"), path});
  INFO(verified.out << verified.err);
  CHECK(verified.exit_code == 0);
  CHECK_THAT(verified.out, Contains(" 0 skipped"));
}

TEST_CASE("causal queries past the last key see all keys") {
  const RunResult result = bounds_of(
      "g (float[1, 1, 5, 8] q, float[1, 1, 3, 8] k, float[1, 1, 3, 8] v) => (float[n] y) "
      "{ y = Attention<is_causal = 1>(q, k, v) }");
  CHECK(result.total.macs == (1 + 2 + 3 + 3 + 3) * 16);
  // Each of the two kernels reads the keys and values.
  CHECK(result.total.bytes == 4 * (2 * 40 + 2 * 48));
}

TEST_CASE("scatters, gathers, volumes and long causal queries verify") {
  const Scratch folder;
  const std::string path = write_graph(folder, R"(g (float[2, 4] x, int32[20, 1] i, float[20, 4] u,
    float[2, 2, 5, 8] q, float[2, 2, 3, 8] k, float[1, 2, 4, 4, 4] v, float[2, 1, 3, 3, 3] W)
    => (float[n] a, float[n] b, float[n] c) {
  s = ScatterND(x, i, u)
  a = GatherND(s, i)
  b = Attention<is_causal = 1>(q, k, k)
  c = Conv<group = 2>(v, W)
})",
                                       23);
  const Process verified = run_xsim({"verify", "npu", path});
  INFO(verified.out << verified.err);
  CHECK(verified.exit_code == 0);
  CHECK_THAT(verified.out, Contains(" 0 skipped"));
}

TEST_CASE("ONNX Runtime's fused operators have their kernels, products and results") {
  struct Case {
    std::string node, kinds;
    Count macs = 0, result_bytes = 0;
  };
  for (const auto& [node, kinds, macs, result_bytes] : std::vector<Case>{
           {"FusedConv<activation = \"Relu\">(image, F, B, image)", "conv", 24 * 64, 4 * 192},
           {"FusedMatMul<transA = 1>(x, x)", "matmul", 2 * 8 * 8 * 3, 4 * 128},
           {"FusedMatMul<transB = 1, transBatchA = 1, transBatchB = 1>(x, x)", "matmul",
            3 * 2 * 2 * 8, 4 * 12},
           {"BiasGelu(x, B)", "elementwise", 0, 4 * 48},
           {"BiasSplitGelu(x, B)", "elementwise elementwise", 0, 4 * 24},
           {"GroupNorm<groups = 2, activation = 1>(image, B, B)", "layer_norm elementwise", 0,
            4 * 192},
           {"EmbedLayerNormalization(ids, , T, T, , B, B)", "embedding elementwise layer_norm", 0,
            4 * 48},
           {"GatherBlockQuantized(Q, ids, S)", "embedding", 0, 4 * 6 * 48},
           {"DynamicQuantizeMatMul(x, Q, S)", "pool elementwise matmul", 6 * 8 * 24, 4 * 6 * 24},
           {"QAttention<num_heads = 2>(bytes, Q, , S, S)", "matmul attention",
            6 * 8 * 24 + 2 * 9 * 16, 4 * 48},
           {"QLinearConcat<axis = 0>(S, Z, bytes, S, Z, bytes, S, Z)", "elementwise", 0, 96},
           {"QLinearGlobalAveragePool<channels_last = 1>(bytes, S, Z, S, Z)", "pool", 0, 2 * 8}}) {
    INFO(node);
    const std::string graph =
        "g (float[2, 3, 8] x, uint8[2, 3, 8] bytes, int32[2, 3] ids, float[1, 8, 4, 6] image, "
        "float[8] B, "
        "float[8, 8, 1, 1] F, float[9, 8] T, uint8[8, 24] Q, float S, uint8 Z) => (float[n] y) "
        "{ y = com.microsoft." +
        node + " }";
    const RunResult result = bounds_of(graph);
    CHECK(kinds_in(result) == kinds);
    CHECK(result.total.macs == macs);
    CHECK(work_of(ops_in(graph_of(graph)).back(), 0).write_bytes == result_bytes);
  }
}

TEST_CASE("each form of attention has its heads, its past and its mask") {
  const auto timed = [](const std::string& node, const Sets& sets = {}) {
    return bounds_of(
        "g (float[2, 4, 64] q, float[2, 4, 16] k, float[2, 4, 96] qkv, float[2, 2, 6, 8] past, "
        "float[2, 8, 9, 8] cross, float[64, 192] W) => (float[a, b, c] y) { y = " +
            node + " }",
        sets);
  };
  // For each pair of a query and a key, in all heads of both sequences.
  constexpr Count pair = Count{2} * 8 * (8 + 8);
  const std::string heads = "<q_num_heads = 8, kv_num_heads = 2";
  CHECK(timed("Attention" + heads + ">(q, k, k)").total.macs == 16 * pair);
  const std::string cached = "Attention" + heads + ", is_causal = 1>(q, k, k, , past, past)";
  CHECK(kinds_in(timed(cached)) == "kv_append attention");
  CHECK(timed(cached).total.macs == (7 + 8 + 9 + 10) * pair);
  CHECK(timed(cached).ops[1].figures.bytes -
            timed(cached, {"kv_dtype=int8"}).ops[1].figures.bytes ==
        3 * 2 * (2 * 2 * 10 * 8));
  const std::string grouped = "com.microsoft.GroupQueryAttention<num_heads = 8, kv_num_heads = 2";
  CHECK(timed(grouped + ">(qkv, , , past, past)").total.macs == (7 + 8 + 9 + 10) * pair);
  CHECK(timed(grouped + ", local_window_size = 3>(q, k, k, past, past)").total.macs ==
        4 * 3 * pair);
  CHECK(timed("com.microsoft.MultiHeadAttention<num_heads = 8>(q, cross, cross)").total.macs ==
        4 * 9 * pair);
  CHECK(timed("com.microsoft.Attention<num_heads = 8, unidirectional = 1>(q, W)").total.macs ==
        8 * 64 * 192 + 10 * pair);
  CHECK_THAT(error_of([&] { timed("Attention<q_num_heads = 4, kv_num_heads = 2>(q, k, k)"); }),
             Contains("Attention") && Contains("do not go together"));
}

TEST_CASE("an Einsum is the products of its pairs") {
  const auto timed = [](const std::string& equation, const std::string& inputs) {
    return bounds_of(
        fmt::format("g (float[3, 4, 5] a, float[5, 6] b, float[1, 6, 7] c) => (float[n] y) "
                    "{{ y = Einsum<equation = \"{}\">({}) }}",
                    equation, inputs));
  };
  CHECK(timed("...ij,jk", "a, b").total.macs == 3 * 4 * 5 * 6);
  CHECK(timed("bij,jk,bkl->bil", "a, b, c").total.macs == 3 * 4 * 5 * 6 + 3 * 4 * 6 * 7);
  CHECK(timed("bij,jk->ik", "a, b").total.macs == 4 * 5 * 6);
  CHECK(kinds_in(timed("bij,bij->bji", "a, a")) == "elementwise");
  CHECK(kinds_in(timed("ij->ji", "b")) == "elementwise");
  CHECK_THAT(error_of([&] { timed("ij,jk", "a, b"); }), Contains("an input of 3 axes"));
}

TEST_CASE("a recurrent layer projects all its inputs at once, and then runs step by step") {
  const auto [type, gates] =
      GENERATE(table<std::string, Count>({{"LSTM", 4}, {"GRU", 3}, {"RNN", 1}}));
  const RunResult result =
      bounds_of(fmt::format("g (float[3, 7, 5] x, float[2, {0}, 5] W, float[2, {0}, 8] R, "
                            "float[16, 2] V) => (float[n] y) {{\n"
                            "all, last = {1}<layout = 1, direction = \"bidirectional\">(x, W, R)\n"
                            "flat = Flatten(last)\n y = MatMul(flat, V) }}",
                            gates * 8, type));
  CHECK(result.total.macs == 7 * 3 * 2 * gates * 8 * (5 + 8) + 3 * 16 * 2);
  CHECK(result.ops.at(2).op == lower(type));
  CHECK(result.ops.at(2).count == 7);
}

TEST_CASE("the kernels of a graph verify, and keep to the roofline") {
  const std::string config = GENERATE("npu", "t4", "cpu");
  const std::string graph =
      GENERATE(as<std::string>(), qdq_graph, R"(g (float[3, 5, 40] x, float[5, 1] r, int64[7] i,
    float[40] B, float[1, 32, 40] W, float[1, 32, 8] R, float[1, 2, 2, 4] past) => (float[n] y) {
  a = Div(x, r)
  h = Relu(a)
  q = Div(a, h)
  c = Concat<axis = 2>(q, x, h)
  u, v, w = Split<axis = 2>(c)
  n, mean, deviation, sum = com.microsoft.SkipLayerNormalization(u, v, B)
  o = LSTM(n, W, R)
  to = Constant<value_ints = [1, 5, 24]>()
  p = Reshape(o, to)
  t = com.microsoft.GroupQueryAttention<num_heads = 2, kv_num_heads = 2, do_rotary = 1>(p, , , past, past)
  e = Gather<axis = 1>(t, i)
  y = ReduceMean(e)
})");
  CAPTURE(config, graph);
  const Scratch folder;
  const std::string path = write_graph(folder, graph, 23);
  const Process verified = run_xsim({"verify", config, path});
  INFO(verified.out << verified.err);
  CHECK(verified.exit_code == 0);
  CHECK_THAT(verified.out, Contains(" 0 skipped"));
  const Machine chip = machine(config);
  for (const OpResult& op : run(chip, workload(path)).ops) check_bounds(chip, op.figures);
}

}  // namespace
}  // namespace xsim::test
