#include "sim/studies/crossover/offload.hpp"

#include <fmt/core.h>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/input/bundled.hpp"
#include "sim/ir/tile/builder.hpp"
#include "sim/machine/machine_loader.hpp"
#include "sim/runtime/simulator.hpp"

namespace xsim {
namespace {

constexpr Count link_width = 64;
constexpr Count request_bytes = 4 * KiB;

/// A DMA engine that reaches the host's memory through the link.
Machine copy_engine(const HostLink& link, const Machine& host) {
  const Clock clock =
      parse_clock(fmt::format("{:.3f} MHz", link.bytes_per_second / link_width / 1e6));
  Node document = read_yaml_text(
      fmt::format("clock: {0:.3f} MHz\ncomponents:\n  engine: {{type: scratchpad, size: 1 GiB, "
                  "request_size: {1} B, requests_in_flight: {2}}}\n"
                  "  link: {{type: interconnect, link_width: {3} B, latency: {4} cycles, "
                  "queue_depth: {2}}}",
                  clock.hertz() / 1e6, request_bytes, link.bytes_in_flight / request_bytes,
                  link_width, clock.cycles(link.latency)),
      "the link");
  const Component& memory = host.main_memory();
  Node keys = memory.keys;
  keys.key = "memory";
  keys.overlay(Node::scalar("type", memory.type->name, keys.where));
  keys.overlay(Node::scalar("count", std::to_string(memory.count), keys.where));
  document.find("components")->overlay(std::move(keys));
  return build_machine(std::move(document));
}

double copy_time(const Machine& engine, Count bytes, bool to_host) {
  constexpr Count chunk = 64 * KiB;
  Call call;
  KernelBuilder kernel(call, "copy", 1);
  const Operand buffer = kernel.buffer("Chunk", Dtype::int8, 1, chunk, 16);
  kernel.loop("at", 0, bytes, chunk, [&](const Expr& at) {
    const Region region{at, 1, min(chunk, bytes - at)};
    if (to_host) return kernel.store(buffer, region);
    kernel.load(buffer, region);
  });
  Trace trace{"the link", {call.kernel}, {{"copy", "copy"}}, {}};
  ProgramBuilder main(trace.main);
  main.add(Verb::op, 0, {}, {});
  main.add(Verb::run, 0, {}, {});
  link_and_check(trace);
  return Simulator(engine).replay(trace, {Fidelity::fast}).total.time_s;
}

/// One call from the host, made `count` times.
struct HostCall {
  Count weight_bytes = 0;
  Count input_bytes = 0;
  Count output_bytes = 0;
  Count count = 1;
};

HostCall call_of(const Op& op, Count count) {
  const Work work = work_of(op, 0);
  Count weights = 0;
  for (const Task& task : op.tasks) {
    const TaskTraits traits = task.shape.traits(op.precision);
    // A lone gather reads a table; one among other tasks reads their activations.
    weights += traits.is_gather && op.tasks.size() == 1 ? work.read_bytes : traits.persistent_bytes;
  }
  return {weights, work.read_bytes - weights, work.write_bytes, count};
}

std::vector<HostCall> calls_of(const Workload& workload) {
  constexpr Count token_bytes = 4;
  if (const auto& llm = workload.llm)
    return {{workload.memory_bytes, token_bytes * llm->batch, token_bytes * llm->batch,
             llm->output_tokens}};
  std::vector<HostCall> calls;
  for (const Stage& stage : workload.phases.front().stages)
    calls.push_back(call_of(stage.ops.front(), stage.layers));
  return calls;
}

}  // namespace

const Schema<HostLink>& host_link_schema() {
  using L = HostLink;
  static const auto schema =
      Schema<L>()
          .optional("bandwidth", &L::bytes_per_second, accepts::bandwidth(1e8, 5e12), "26 GB/s",
                    "Of the payload, each way.")
          .optional("latency", &L::latency, accepts::delay(), "500 ns", "One way.")
          .optional("in_flight", &L::bytes_in_flight, accepts::bytes(request_bytes, 64 * MiB),
                    "128 KiB", "What the DMA engine may have on its way.")
          .optional("shares_memory", &L::shares_memory, accepts::flag(), "false",
                    "Both use the same memory, so nothing is copied.")
          .optional("copy_overhead", &L::copy_overhead, accepts::delay(), "0 ns",
                    "The driver's work to start a copy.")
          .optional("wait_overhead", &L::wait_overhead, accepts::delay(), "0 ns",
                    "From the end of the work until the host goes on.")
          .optional("allocation_overhead", &L::allocation_overhead, accepts::delay(), "0 ns",
                    "To allocate and free a buffer without a pool.")
          .optional("pool_overhead", &L::pool_overhead, accepts::delay(), "0 ns",
                    "To take one from a pool.")
          .optional("compile_overhead", &L::compile_overhead, accepts::delay(), "0 ns",
                    "Of an op's first call.");
  return schema;
}

HostLink load_host_link(const std::string& name) {
  Node document = read_yaml_file(find_file({"link", {"configs/links"}}, name, {}));
  document.expect_map("a link");
  take_format_version(document);
  if (document.children.empty())
    throw InputError(document.where, "a link needs a `bandwidth`, or `shares_memory: true`");
  return host_link_schema().parse(document, "");
}

OffloadTime offload_time(const Offload& offload, const Machine& host, const Workload& workload) {
  const HostLink& link = offload.link;
  const auto seconds_of = [&](const Delay& delay) {
    return host.clock.seconds(host.clock.cycles(delay));
  };
  const Machine engine = copy_engine(link, host);
  OffloadTime time;
  const auto use_buffer = [&](Count bytes, bool to_host, Count times) {
    if (bytes == 0) return;
    time.driver_s +=
        real(times) * seconds_of(offload.has_pool ? link.pool_overhead : link.allocation_overhead);
    if (link.shares_memory) return;
    time.driver_s += real(times) * seconds_of(link.copy_overhead);
    time.link_s += real(times) * copy_time(engine, bytes, to_host);
  };
  for (const HostCall& call : calls_of(workload)) {
    if (offload.copies_weights) use_buffer(call.weight_bytes, false, workload.llm ? 1 : call.count);
    use_buffer(call.input_bytes, false, call.count);
    use_buffer(call.output_bytes, true, call.count);
    time.driver_s += real(call.count) * seconds_of(link.wait_overhead) +
                     share(seconds_of(link.compile_overhead), real(offload.calls));
  }
  return time;
}

}  // namespace xsim
