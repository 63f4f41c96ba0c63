#include "components/common/compute_unit.hpp"
#include "components/common/registry.hpp"

namespace xsim {
namespace {

constexpr Count lane_bytes = 4;

struct SimdConfig {
  Count width;
  Count alus;
  Delay special_interval;
  Delay latency;

  [[nodiscard]] VectorShape shape(const Clock& clock) const {
    return {width / lane_bytes, alus, clock.cycles(special_interval), clock.cycles(latency)};
  }
};

class VectorUnit final : public ComputeUnit {
 public:
  enum Counter { elements = first_own_counter, flops };

  VectorUnit(sc_core::sc_module_name name, const Placement& placement, const SimdConfig& config)
      : ComputeUnit(name, placement, 2), shape_(config.shape(placement.clock)) {}

 private:
  Use take(const Command& command, Count index, Count pieces,
           std::span<Count> counters) const override {
    const auto [rows, cols] = shape_.piece(command.rows, command.cols, index, pieces);
    const Count values = rows * cols;
    if (values == 0) return {};
    counters[elements] += values;
    counters[flops] += values * info(command.function).flops_per_element;
    Count bytes = 0;
    for (const TileUse& tile : command.tiles())
      bytes += tile.bytes * (tile.reads && tile.writes ? 2 : 1);
    return {shape_.occupancy(command.function, rows, cols),
            scaled(bytes, values, command.rows * command.cols)};
  }

  VectorShape shape_;
};

ComponentType simd_type() {
  using C = SimdConfig;
  const auto schema =
      Schema<C>()
          .optional("width", &C::width, accepts::bytes(lane_bytes, 1 * MiB), "4096 bit",
                    "Of a vector. Each lane computes in 32 bits.")
          .optional("alus", &C::alus, accepts::count(1, 64), "2",
                    "Vector instructions that issue in one cycle.")
          .optional("special_interval", &C::special_interval, accepts::delay(), "1 cycle",
                    "Between two vectors in the unit for exp and reciprocal.")
          .optional("latency", &C::latency, accepts::delay(), "4 cycles",
                    "Of one instruction, paid along the last vector's chain of them.");
  return {.name = "simd",
          .role = Role::vector_unit,
          .summary = "A vector unit for softmax, norms, activations and conversions.",
          .parameters = schema.parameters(),
          .counters = ComputeUnit::counters_with(
              {{"elements", Growth::work, "Values processed."},
               {"flops", Growth::work, "Floating-point operations on them."}}),
          .configure =
              configure_with(schema, [](const C& config, const Node& keys, Configured& result) {
                if (config.width % lane_bytes != 0)
                  reject(keys, "width", "must be a multiple of 32 bit");
                result.can.vector = config.shape(result.clock);
              })};
}

const Registered<VectorUnit, SimdConfig> registered(simd_type());

}  // namespace
}  // namespace xsim
