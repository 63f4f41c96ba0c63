#include "sim/ops/matmul/matmul.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

/// A topology's MACs, layer by layer, and its warnings as one text.
struct Layers {
  std::vector<Count> macs;
  std::string warnings;

  explicit Layers(const std::string& text, const Sets& sets = {}) {
    const Scratch scratch;
    const Workload read = workload(scratch.write("t.csv", text), sets);
    for (const Stage& stage : read.phases[0].stages) macs.push_back(work_of(stage.ops[0], 0).macs);
    warnings = fmt::format("{}", fmt::join(read.warnings, "\n"));
  }
};

std::string topology_error(const std::string& text) {
  return error_of([&] { Layers{text}; });
}

const std::string window_headings =
    "Layer name,IFMAP Height,IFMAP Width,Filter Height,Filter Width,";

TEST_CASE("a topology's columns are read by their headings") {
  const Scratch scratch;
  const auto shape = [&](const std::string& text) {
    const Workload read = workload(scratch.write("t.csv", text));
    const MatmulShape found =
        read.phases[0].stages[0].ops[0].tasks[0].shape.as<MatmulTask>()->shape;
    return std::vector{found.m, found.n, found.k};
  };
  const std::string swapped =
      window_headings + "Num Filter,Channels,Strides\nc,56,56,3,3,256,64,1\n";
  CHECK(shape(swapped) == std::vector<Count>{54 * 54, 256, 3 * 3 * 64});
  CHECK_THAT(Layers(swapped).warnings, Contains("t.csv:1: the columns are read by their headings"));
  for (const char* gemm : {"Layer,M,K,N\na,2,5,3\n", "K,M,N,Layer\n5,2,3,a\n", "M,N,K\n2,3,5\n",
                           ",Layer,M,N,K\n0,a,2,3,5\n", "# Layer,M,N,K # sizes\na,2,3,5\n"})
    CHECK(shape(gemm) == std::vector<Count>{2, 3, 5});
}

TEST_CASE("a topology's columns go by position where headings do not tell") {
  const std::string layer = "\nc,8,6,3,3,2,4,1\n";
  const std::vector<Count> macs{6 * 4 * 9 * 2 * 4};
  const Layers twice(
      "Layer,IFMAP Width,IFMAP Width,Filter Height,Filter Width,Channels,Num Filter,Strides" +
      layer);
  CHECK(twice.macs == macs);
  CHECK(twice.warnings.empty());
  const Layers letters("Layer,H,W,R,S,C,F,U" + layer);
  CHECK(letters.macs == macs);
  CHECK_THAT(letters.warnings, Contains("t.csv:1: ") && Contains("is unknown"));
  CHECK(Layers("Layer,H,W,R,S,C,K,Stride" + layer).macs == macs);
  CHECK(Layers("Layer,H,W,R,S,C,F,Stride,M,N,K\nc,8,6,3,3,2,4,1,1,1,1\n").macs == macs);
  CHECK(Layers("Layer,M,N,K,Sparsity,N,M\na,2,3,5,1:1,1,1\n").macs.at(0) == 30);
  CHECK_THAT(topology_error("Layer,H,W,R,S,Num Filter,Depth,U" + layer),
             Contains("t.csv:1: \"Num Filter\" is column 6"));
}

TEST_CASE("a topology's layer may have two strides") {
  const std::string text =
      window_headings + "Channels,Num filter,Stride height,Stride width,\nc1,33,33,3,3,8,16,2,1,\n";
  CHECK(Layers(text).macs == std::vector<Count>{571'392});
  CHECK(Layers(text).warnings.empty());
  CHECK(Layers(text + "c2,10,11,3,3,1,1,2,3\n", {"scalesim.round_up=true"}).macs.at(1) ==
        5 * 4 * 9);
}

TEST_CASE("each row and column that a topology loses is named") {
  const Layers read(
      "My net\nLayer,M,N,K,Batch Size,Notes\n#1 fc,64,128,256\n\"#2 fc\",1,2,3\n# a remark\n"
      "Conv #3,2,2,2,8,see #2\nDecoder\nTotal,3,4,5\n");
  CHECK(read.macs == std::vector<Count>{6, 8});
  CHECK_THAT(read.warnings, Contains(":1: \"My net\"") && Contains(":3: \"#1 fc,64") &&
                                !Contains(":5:") && Contains(":7: \"Decoder\"") &&
                                Contains(":8: \"Total,3,4,5\" is skipped") &&
                                Contains(R"(:2: ignoring the columns "Batch Size", "Notes")"));
  const Layers summed("Layer,M,N,K\na,1,2,3\nb,2,3,4\nSumme,3,5,7\n");
  CHECK(summed.macs.size() == 3);
  CHECK_THAT(summed.warnings, Contains(":4: ") && Contains("sums"));
  CHECK_THAT(Layers("Layer,M,N,K\na,1,2,3\nb,2,3,4\nSomme,3,5,7\nAverage,2,2,4\n").warnings,
             Contains(":4: this runs as a layer") && Contains(":5: this row runs"));
  CHECK_THAT(Layers("Layer,M,N,K\na,1,2,3\n", {"scalesim.round_up=true"}).warnings,
             Contains("rounding up has no effect"));
}

TEST_CASE("a topology's errors and ambiguous sizes are refused") {
  for (const char* row : {"a,#REF!,2,3", "a,1,2,#N/A", "#REF!,#REF!,#REF!,#REF!"}) {
    CHECK_THAT(topology_error(std::string("Layer,M,N,K\n") + row),
               Contains("t.csv:2: ") && Contains("spreadsheet's error"));
  }
  CHECK_THAT(topology_error("Layer,M,N,K\na,1.000,2,3\n"),
             Contains("t.csv:2: M: \"1.000\" is ambiguous"));
  CHECK(Layers("Layer,M,N,K\na,1.000,2.000,4096.000\n").macs.at(0) == 8192);
  CHECK(Layers("Layer\tM\tN\tK\na\t1.000\t1.024\t1\n").macs.at(0) == 1'024'000);
  CHECK(Layers("Layer;M;N;K\na;1,000;1,024;1\n").macs.at(0) == 1'024'000);
}

TEST_CASE("a comment's commas change no topology") {
  const std::string text =
      GENERATE("# M, N, K\nLayer,M,N,K\na,2,3,5\n", "a,2,3,5  # m, n, k\n",
               "a,2,3,5 # a, b, c, d, e\n", "Layer,M,N,K\nBlock 2 # a, b\na,2,3,5\n");
  INFO(text);
  CHECK(Layers(text).macs == std::vector<Count>{30});
}

}  // namespace
}  // namespace xsim::test
