#include "sim/studies/kernels/suite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "sim/base/text.hpp"
#include "sim/native/host.hpp"
#include "sim/native/peaks.hpp"
#include "sim/ops/matmul/matmul.hpp"
#include "sim/studies/run/budget.hpp"

namespace xsim::kernels {
namespace {

constexpr Count oracle_macs = 30'000'000;
constexpr int timing_tries = 3;

/// A thread must get several times the work that waking it costs.
Count threads_that_pay(const Work& work, const InstructionSet& isa) {
  constexpr Count min_cycles = 10'000;
  const Count cycles =
      std::max(work.macs / (2 * isa.lanes) + work.vector_flops / isa.lanes, work.bytes() / 32);
  return std::clamp<Count>(cycles / min_cycles, 1, host().cores);
}

class Suite {
 public:
  Suite(const Workload& workload, const SuiteOptions& options)
      : workload_(workload), options_(options), result_{host().model, options.isa->name} {}

  SuiteResult run() {
    const Budget whole(workload_);
    whole.check_measurable();
    for (const Phase& phase : workload_.phases) {
      for (const Stage& stage : phase.stages) {
        for (const Op& op : stage.ops) plan(op, product(phase.steps, stage.layers), whole);
      }
    }
    if (result_.kernels.empty()) throw InputError(first_refusal_.first, first_refusal_.second);
    for (const auto& [name, reason] : result_.skipped)
      options_.warn(fmt::format("skipped {}: {}", printable(name), reason));

    const std::size_t count = result_.kernels.size();
    const std::size_t all = count * static_cast<std::size_t>(options_.passes);
    for (std::size_t done = 0; done < all; ++done) {
      KernelResult& kernel = result_.kernels[done % count];
      if (options_.on_progress) options_.on_progress(done, all, *kernel.op);
      located(kernel.op->where, printable(kernel.op->name), [&] { measure(kernel); });
      if (kernel.timing && done + count >= all)
        kernel.budget = check(budgets_[done % count], {&kernel, 1}, false);
    }
    if (std::ranges::all_of(result_.kernels,
                            [](const auto& one) { return one.timing.has_value(); }))
      result_.budget = check(whole, result_.kernels, true);
    return std::move(result_);
  }

 private:
  void plan(const Op& op, Count count, const Budget& whole) {
    const Budget budget(op);
    budget.check_measurable();
    try {
      result_.kernels.push_back({&op, describe(op), work_of(op, 0), count});
    } catch (const ValueError& refusal) {
      const std::string cause = printable(op.name) + ": " + refusal.what();
      if (!budget.empty() || !whole.empty())
        throw InputError(op.where, cause + "; so `expect` cannot be checked");
      if (result_.skipped.empty()) first_refusal_ = {op.where, cause};
      result_.skipped.emplace_back(op.name, refusal.what());
      return;
    }
    budgets_.push_back(budget);
    KernelResult& kernel = result_.kernels.back();
    const Count asked = op.threads > 0 ? op.threads : options_.threads;
    kernel.threads =
        asked > 0 ? std::min(asked, host().cores) : threads_that_pay(kernel.work, *options_.isa);
    if (asked > host().cores) {
      options_.warn(fmt::format("{} runs on {} threads, not {}: there are no more cores",
                                printable(op.name), kernel.threads, asked));
    }
    if (std::ranges::any_of(op.tasks, [](const Task& task) { return !task.pins.keys.empty(); }))
      options_.warn(printable(op.name) + ": a native kernel chooses its own tiling");
  }

  void measure(KernelResult& kernel) const {
    const Problem problem(*kernel.op);
    const auto run = [&] { problem.run(*options_.isa, kernel.threads); };
    run();
    if (!kernel.timing) kernel.agreement = problem.check(oracle_macs);
    if (!kernel.agreement.holds()) return;
    const Timing timing =
        time_runs(run, kernel.threads, options_.seconds, options_.passes > 1 ? 1 : timing_tries);
    if (!kernel.timing || timing.median_s < kernel.timing->median_s) kernel.timing = timing;
  }

  /// The peaks are those of the threads that each kernel had.
  std::vector<BudgetCheck> check(const Budget& budget, std::span<const KernelResult> kernels,
                                 bool counts_repeats) {
    double time_s = 0;
    double flops = 0;
    double bytes = 0;
    double max_flops = 0;
    double max_bytes = 0;
    double roofline_time_s = 0;
    for (const KernelResult& kernel : kernels) {
      const double runs = counts_repeats ? real(kernel.count) : 1;
      const double spent = runs * kernel.timing->median_s;
      time_s += spent;
      flops += runs * real(kernel.work.flops());
      bytes += runs * real(kernel.work.bytes());
      if (!budget.needs_peaks()) continue;
      const double flops_per_s = real(kernel.threads) * peak_flops(*kernel.op);
      const double bytes_per_s = peak_bandwidth(kernel.threads);
      max_flops += spent * flops_per_s;
      max_bytes += spent * bytes_per_s;
      roofline_time_s += runs * std::max(real(kernel.work.flops()) / flops_per_s,
                                         real(kernel.work.bytes()) / bytes_per_s);
    }
    Observed run = Observed::native(time_s, flops, bytes, max_flops / time_s, max_bytes / time_s);
    run.roofline_time_s = roofline_time_s;
    return budget.check(run);
  }

  double peak_flops(const Op& op) {
    const bool multiplies = op.tasks.front().shape.as<MatmulTask>() != nullptr;
    const auto dtypes = multiplies ? std::pair(op.precision.activations, op.precision.weights)
                                   : std::pair(Dtype::fp32, Dtype::fp32);
    double& peak = flops_[dtypes];
    if (peak == 0) peak = core_flops(instruction_sets().front(), dtypes.first, dtypes.second).best;
    return peak;
  }

  double peak_bandwidth(Count threads) {
    double& peak = bandwidths_[threads];
    if (peak == 0) peak = read_bandwidth(instruction_sets().front(), beyond_the_caches(), threads);
    return peak;
  }

  const Workload& workload_;
  const SuiteOptions& options_;
  SuiteResult result_;
  std::vector<Budget> budgets_;
  std::pair<Location, std::string> first_refusal_;
  std::map<std::pair<Dtype, Dtype>, double> flops_;
  std::map<Count, double> bandwidths_;
};

}  // namespace

NamedBudgets SuiteResult::budgets() const {
  NamedBudgets all;
  for (const KernelResult& kernel : kernels) all.emplace_back(kernel.op->name, kernel.budget);
  all.emplace_back("total", budget);
  return all;
}

Count SuiteResult::noisy() const {
  return std::ranges::count_if(
      kernels, [](const KernelResult& one) { return one.timing && one.timing->is_noisy(); });
}

std::string SuiteResult::failure() const {
  for (const KernelResult& kernel : kernels) {
    const Agreement& agreement = kernel.agreement;
    if (!agreement.is_finite) return printable(kernel.op->name) + " gives NaN or Inf";
    if (!agreement.holds()) {
      return fmt::format("{} is {:.1e} from its reference, and may be {:.1e}",
                         printable(kernel.op->name), agreement.error, agreement.tolerance);
    }
  }
  return describe_misses(budgets());
}

SuiteResult run_suite(const Workload& workload, const SuiteOptions& options) {
  return Suite(workload, options).run();
}

}  // namespace xsim::kernels
