#include "tests/frontend/onnx_graphs.hpp"

namespace xsim::test {
namespace {

/// The values of `y`, which `nodes` make from x of [2, 6, 10].
Count size_after(const std::string& nodes, int opset = 23) {
  const std::string graph =
      "g (float[2, 6, 10] x) => (float[1] z) {\n" + nodes + "\n z = Relu(y) }";
  const Op last = ops_in(graph_of(graph, {}, opset)).back();
  return last.tasks.front().shape.operands(last.precision).front().values();
}

std::string ints(const std::string& name, const std::string& values) {
  return fmt::format("{} = Constant<value_ints = [{}]>()\n", name, values);
}

TEST_CASE("shapes follow the rules of each operator set") {
  CHECK(size_after("a, b, y = Split<axis = 2, num_outputs = 3>(x)") == 2 * 6 * 2);
  CHECK(size_after(ints("p", "1, 2") + ints("a", "-1") + "y = Pad(x, p, , a)") == 2 * 6 * 13);
  CHECK(size_after("y = Pad<pads = [0, 1, 0, 0, 0, -2]>(x)", 9) == 2 * 7 * 8);
  CHECK(size_after(ints("s", "3, 20") + "y = Resize<axes = [1, 2], keep_aspect_ratio_policy = "
                                        "\"not_larger\">(x, , , s)") == 2 * 3 * 5);
  CHECK(size_after(ints("s", "4") + "y = CenterCropPad<axes = [1]>(x, s)") == 2 * 4 * 10);
  CHECK(size_after("y = ReduceMax<noop_with_empty_axes = 1>(x)") == 120);
  CHECK(size_after(ints("s", "-2") + ints("e", "-9223372036854775807") + ints("a", "2") +
                   ints("d", "-4") + "y = Slice(x, s, e, a, d)") == 2 * 6 * 3);
  CHECK(size_after(ints("i", "4, 7") + ints("b", "3, 2") + "y = Col2Im(x, i, b)") == 2 * 4 * 7);
  CHECK(size_after(ints("s", "2, 9, 4, 5") + "y = AffineGrid(x, s)") == 2 * 4 * 5 * 2);
  CHECK(size_after(ints("s", "2, 60, 1") + "at = Reshape(x, s)\n y = GridSample(x, at)") ==
        2 * 6 * 60);
  // The fourth window would start in the padding.
  CHECK(size_after("y = AveragePool<kernel_shape = [3], strides = [4], pads = [1, 2], "
                   "ceil_mode = 1>(x)") == 2 * 6 * 3);
  CHECK(
      size_after("y = MaxPool<kernel_shape = [3], strides = [4], auto_pad = \"SAME_UPPER\">(x)") ==
      2 * 6 * 3);
}

TEST_CASE("a graph may compute its shapes, in floats too") {
  const std::string side = "s = Shape<start = 2>(x)\n f = Cast<to = 1>(s)\n";
  const std::string use = "n = Cast<to = 7>(r)\n" + ints("zero", "0") + ints("last", "2") +
                          "y = Slice(x, zero, n, last)";
  CHECK(size_after(side + "q = Sqrt(f)\n r = Ceil(q)\n" + use) == 2 * 6 * 4);
  // In single precision 10 x 0.7 rounds to 7; in double it stays below.
  CHECK(size_after(side + "c = Constant<value_float = 0.7>()\n r = Mul(f, c)\n" + use) ==
        2 * 6 * 7);
  CHECK(size_after(ints("m", "1, 2, 3, 4, 5, 6") + ints("to", "2, 3") + ints("one", "1") +
                   "a = Reshape(m, to)\n b = Transpose(a)\n c = Gather(b, one)\n"
                   "r = ReduceSum<keepdims = 0>(c, one)\n" +
                   use) == 2 * 6 * (2 + 5));
  CHECK(size_after("s = Shape(x)\n a, r = Split(s)\n" + use, 18) == 120);
}

TEST_CASE("a shape that is not known is refused with its cause") {
  CHECK_THAT(error_of([] {
               graph_of("g (float[4, 4] x, int64[2] s) => (float[a, b] y) { y = Reshape(x, s) }");
             }),
             Contains("graph.onnx") && Contains("Reshape") && Contains("only a run gives"));
  CHECK_THAT(error_of([] { size_after(ints("s", "7, -1") + "y = Reshape(x, s)"); }),
             Contains("[2, 6, 10] cannot become [7, 17]"));
  CHECK_THAT(error_of([] {
               size_after(ints("n", "257") +
                          "o = ConstantOfShape<value = int64[1] {1}>(n)\n"
                          "y = Expand(x, o)");
             }),
             Contains("more than the 256"));
}

TEST_CASE("a node that would crash the library's rules is refused with its cause") {
  for (const auto& [node, cause] : std::vector<std::pair<std::string, std::string>>{
           {"DepthToSpace<blocksize = 4294967296>(x)", "blocksize does not divide"},
           {"SpaceToDepth<blocksize = 3>(x)", "blocksize does not divide"},
           {"MaxUnpool<kernel_shape = [2, 2]>(x, i)", "differ in rank"},
           {"GatherND<batch_dims = 9223372036854775807>(x, i)", "batch_dims must be"}}) {
    const std::string graph =
        "g (float[1, 4, 2, 2] x, int64[1] i) => (float[n] y) { y = " + node + " }";
    CHECK_THAT(error_of([&] { graph_of(graph); }), Contains(cause));
  }
}

TEST_CASE("a size of 0 takes no time") {
  const std::string graph =
      R"(g (float[past, 8] old, float[4, 8] x, float[8, 8] W) => (float[a, b] y) {
  seen = MatMul(old, W)
  all = Concat<axis = 0>(seen, x)
  y = MatMul(all, W)
})";
  const RunResult first = bounds_of(graph, {"onnx.dims.past=0"});
  CHECK(kinds_in(first) == "matmul");
  CHECK(first.total.macs == 4 * 8 * 8);
  CHECK(kinds_in(bounds_of(graph, {"onnx.dims.past=3"})) == "matmul elementwise matmul");
}

TEST_CASE("a function runs with its caller's attributes, and may not call itself for ever") {
  const std::string graph = R"(g (float[1, 2, 8] x, float[4, 2, 1] W) => (float[a, b, c] y) {
  y = local.Outer<step = [2]>(x, W)
}
<domain: "local", opset_import: ["" : 17]>
Outer <step> (a, b) => (c) { c = local.Inner<by: ints = @step>(a, b) }
<domain: "local", opset_import: ["" : 17]>
Inner <by> (a, b) => (c) { )";
  CHECK(bounds_of(graph + "c = Conv<strides: ints = @by>(a, b) }").total.macs == 4 * 4 * 2);
  CHECK_THAT(error_of([&] { graph_of(graph + "c = local.Outer(a, b) }"); }),
             Contains("nested over 32 deep"));
}

TEST_CASE("a function's attribute has its default where the caller gives none") {
  onnx::ModelProto model =
      parse_graph(R"(g (float[1, 2, 8] x, float[4, 2, 1] W) => (float[a, b, c] y) {
  y = local.Strided(x, W)
}
<domain: "local", opset_import: ["" : 17]>
Strided (a, b) => (c) { c = Conv<strides: ints = @by>(a, b) })");
  onnx::AttributeProto usual;
  usual.set_name("by");
  usual.add_ints(4);
  // Field 11, which older libraries have no setter for.
  const std::string bytes = usual.SerializeAsString();
  REQUIRE(model.mutable_functions(0)->MergeFromString(
      std::string{'\x5a', static_cast<char>(bytes.size())} + bytes));
  const Scratch folder;
  const Workload graph = workload(folder.write("graph.onnx", model.SerializeAsString()));
  CHECK(work_of(ops_in(graph).at(0), 0).macs == 2 * 4 * 2);
}

TEST_CASE("an If takes the branch that an input chooses, or else says which") {
  const std::string graph = R"(g (float[2, 8] x, bool[1] cached, float[8, 4] W, float[8, 16] V)
    => (float[a, b] y) {
  y = If<then_branch = t () => (float[a, b] p) { p = MatMul(x, W) },
         else_branch = e () => (float[a, b] q) { q = MatMul(x, V) }>(cached)
})";
  const RunResult unknown = bounds_of(graph);
  CHECK(unknown.total.macs == 2 * 8 * 4);
  CHECK_THAT(unknown.notes.at(0), Contains("then_branch"));
  CHECK(bounds_of(graph, {"onnx.dims.cached=0"}).total.macs == 2 * 8 * 16);
}

TEST_CASE("a Loop is unrolled by its count or its condition, up to a limit") {
  const auto graph = [](const std::string& bounds) {
    return R"(g (float[2, 8] x, int64 n, float[8, 8] W) => (float[a, b, c] y) {
  go = Constant<value = bool {1}>()
  four = Constant<value_int = 4>()
  last, all = Loop<body = b (int64 i, bool c, float[2, 8] h) => (bool d, float[2, 8] o, float[2, 8] s) {
    d = Less(i, four)
    o = MatMul(h, W)
    s = Identity(o)
  }>()" + bounds +
           ", x)\n y = MatMul(all, W) }";
  };
  CHECK(bounds_of(graph("n, "), {"onnx.dims.n=7"}).total.macs == 2 * 7 * 128);
  CHECK(bounds_of(graph("n, go"), {"onnx.dims.n=7"}).total.macs == 2 * 5 * 128);
  const Workload unrolled = graph_of(graph("n, "), {"onnx.dims.n=7"});
  CHECK(std::ranges::count(unrolled.storages.all(), Content::weights, &Storage::content) == 1);
  CHECK_THAT(error_of([&] { graph_of(graph("n, go")); }), Contains("--dim INPUT=N"));
  CHECK_THAT(error_of([&] { graph_of(graph("n, "), {"onnx.dims.n=1025"}); }),
             Contains("Loop") && Contains("over 1024 times"));
}

/// A Loop whose `nodes` make o from h, and which also gives each trip's o.
std::string loop_of(int trips, const std::string& nodes) {
  return fmt::format(
      R"(g (float[2, 128] x, float[128, 128] W, int8[128, 128] Q, float S) => (float[n] y) {{
  n = Constant<value_int = {}>()
  last, all = Loop<body = b (int64 i, bool c, float[2, 128] h) => (bool c, float[2, 128] o, float[2, 128] o) {{
    {}
  }}>(n, , x)
  first = Unsqueeze<axes = [0]>(last)
  both = Concat<axis = 0>(first, all)
  y = Softmax(both)
}})",
      trips, nodes);
}

TEST_CASE("each trip of a Loop reads the same weights, whatever they pass through") {
  const auto weights = [](const std::string& nodes) {
    const Workload graph = graph_of(loop_of(3, nodes), {}, 11);
    return std::ranges::count(graph.storages.all(), Content::weights, &Storage::content);
  };
  CHECK(weights("w = Transpose(W)\n o = MatMul(h, w)") == 1);
  CHECK(weights("d = DequantizeLinear(Q, S)\n w = Transpose(d)\n o = MatMul(h, w)") == 1);
  CHECK(weights("o = com.microsoft.MatMulNBits<K = 128, N = 128, block_size = 32>(h, Q, S)") == 1);
  CHECK(weights("f = Cast<to = 1>(i)\n w = Mul(W, f)\n o = MatMul(h, w)") == 3);
}

TEST_CASE("a Loop without a trip has empty scanned outputs") {
  CHECK(bounds_of(loop_of(0, "o = MatMul(h, W)"), {}, 11).total.bytes == 2 * 256 * 4);
}

TEST_CASE("attributes count against a limit each time that a Loop runs their node") {
  const std::string node = "o = Relu<text = \"" + std::string(100'000, 'a') + "\">(h)";
  CHECK_THAT(error_of([&] { graph_of(loop_of(1024, node), {}, 11); }), Contains("over 64 MB"));
}

TEST_CASE("a Slice or a Pad that keeps the size is free only if it moves nothing") {
  const auto kinds = [](const std::string& nodes) {
    return kinds_in(
        bounds_of("g (float[8] x) => (float[n] y) {\n" + nodes + "\n y = Softmax(m) }"));
  };
  const std::string slice = ints("axes", "0") + "m = Slice(x, from, to, axes, by)";
  CHECK(kinds(ints("from", "0") + ints("to", "8") + ints("by", "1") + slice) == "softmax");
  CHECK(kinds(ints("from", "7") + ints("to", "-9") + ints("by", "-1") + slice) ==
        "elementwise softmax");
  CHECK(kinds(ints("pads", "0, 0") + "m = Pad(x, pads)") == "softmax");
  CHECK(kinds(ints("pads", "1, -1") + "m = Pad(x, pads)") == "elementwise softmax");
}

TEST_CASE("a Scan runs once for each slice, and sequences hold tensors") {
  CHECK(bounds_of(R"(g (float[2, 8] h, float[5, 2, 8] x, float[8, 8] W) => (float[a, b] y) {
  y = Scan<num_scan_inputs = 1, body = b (float[2, 8] old, float[2, 8] one) => (float[2, 8] new) {
    p = MatMul(old, W)
    new = Add(p, one)
  }>(h, x)
})")
            .total.macs == 5 * 128);
  CHECK(size_after("four = Constant<value_int = 4>()\n last = Constant<value_int = -1>()\n"
                   "parts = SplitToSequence<axis = 2>(x, four)\n y = SequenceAt(parts, last)") ==
        2 * 6 * 2);
}

}  // namespace
}  // namespace xsim::test
