#include "sim/studies/sweep/slurm_executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <span>
#include <utility>

#include "sim/base/text.hpp"
#include "sim/jobs/slurm_client.hpp"

namespace xsim {
namespace {

namespace fs = std::filesystem;

constexpr Count usual_batch_size = 20;
constexpr int max_losses = 3;
/// Beyond the failover itself, for the backup controller to load its state.
constexpr double stall_margin_s = 180;
constexpr std::string_view batch_file_heading = "xsim-batches 1";

/// The same text for every sweep: the folder, the file of batches and the command are arguments.
constexpr std::string_view job_script = R"(#!/bin/sh
export XSIM_SWEEP_BATCHES="$2"
log="$2.${SLURM_ARRAY_TASK_ID:-0}.log"
folder=$1
shift 2
{ cd "$folder" && "$@"; } 2>"$log"
status=$?
cat "$log" >&2
exit "$status"
)";

std::vector<std::string> task_command(std::vector<std::string> words) {
  if (words.empty()) {
    std::ifstream file("/proc/self/cmdline");
    for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
    words.erase(words.begin());
  }
  words.insert(words.begin(), fs::read_symlink("/proc/self/exe"));
  return words;
}

void check_option(const std::string& option) {
  const Location where{"--sbatch " + printable(option)};
  const std::string name = option.substr(0, option.find('='));
  if (!name.starts_with("--") || name.size() == 2 || name.find(' ') != std::string::npos)
    throw InputError(where, "give one long option for each flag: --sbatch=--partition=NAME");
  for (const char* own : {"--array", "--wrap", "--wait", "--test-only", "--quiet"}) {
    if (name == own) throw InputError(where, "xsim submits and follows the array itself");
  }
}

Count count_in_environment(const char* name, Count otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? located({name}, "", [&] { return parse_count(text); }) : otherwise;
}

std::string described(const SlurmJobState& state) {
  using enum SlurmJobState::Kind;
  if (state.kind == running) return "running";
  if (state.kind == unknown) return "out of reach: " + state.reason;
  return (state.kind == held ? "held: " : "pending: ") + state.reason;
}

class SlurmExecutor {
 public:
  SlurmExecutor(const SweepContext& context, SlurmOptions options, SlurmHost& host)
      : context_(context), options_(std::move(options)), host_(&host) {
    std::ranges::for_each(options_.sbatch, check_option);
    const SlurmSettings settings = slurm_settings(host);
    has_arrays_ = settings.max_array_tasks > 0;
    portion_ = max_portion_ = std::max<std::size_t>(settings.max_array_tasks, 1);
    max_stall_s_ = settings.failover_s + stall_margin_s;
    context.store.write(in_run("job.sh"), [](std::ostream& out) { out << job_script; });
  }

  /// Lost points are resubmitted, finally one per task, so that a point which crashes its task
  /// fails no other.
  void operator()(std::vector<PointTask> tasks) {
    for (int losses = 0, round = 0; losses < max_losses; ++round) {
      const std::size_t size = losses > 1                ? 1
                               : options_.batch_size > 0 ? options_.batch_size
                                                         : usual_batch_size;
      std::vector<PointTask> lost = run_round(tasks, size);
      if (lost.empty()) return;
      // A retry that made progress is not counted, so that batches longer than Slurm's time limit
      // still finish.
      if (round == 0 || lost.size() == tasks.size()) ++losses;
      tasks = std::move(lost);
      context_.watch.warn(fmt::format("Slurm lost {} points{}", tasks.size(), last_complaint_));
    }
    if (!has_any_result_) give_up("no task gave a result" + last_complaint_);
    for (const PointTask& task : tasks)
      context_.store.put_failure(task.key, "its Slurm task kept ending without a result");
    context_.watch.advance(tasks.size());
  }

 private:
  [[noreturn]] static void give_up(const std::string& cause) {
    throw InputError({"--executor slurm"}, cause);
  }

  [[nodiscard]] fs::path in_run(const std::string& name) const {
    return fs::absolute(context_.store.run_folder() / name);
  }

  /// Submits each task once, an array at a time, and returns those that left no record.
  std::vector<PointTask> run_round(std::span<const PointTask> tasks, std::size_t size) {
    std::set<std::size_t> unstarted;
    std::vector<std::string> logs;
    while (!tasks.empty()) {
      const fs::path list =
          write_batches(tasks.first(std::min(tasks.size(), portion_ * size)), size);
      std::size_t batches = std::min<std::size_t>(portion_, ceil_div(tasks.size(), size));
      SlurmJob job(*host_, submit(list, batches));
      const auto taken = tasks.first(std::min(tasks.size(), batches * size));
      tasks = tasks.subspan(taken.size());
      awaited_.insert(awaited_.end(), taken.begin(), taken.end());
      const SlurmJobState end = follow(job);
      if (!end.stuck.empty())
        last_complaint_ = "; it would not start a task: " + end.stuck.begin()->second;
      for (std::size_t i = 0; i < taken.size(); ++i) {
        if (end.stuck.contains(static_cast<Count>(i / size))) unstarted.insert(taken[i].point);
      }
      for (std::size_t batch = 0; batch < batches; ++batch)
        logs.push_back(fmt::format("{}.{}.log", list.string(), batch));
    }
    await_files(unstarted);
    if (!awaited_.empty()) note_complaints(logs);
    return std::exchange(awaited_, {});
  }

  fs::path write_batches(std::span<const PointTask> tasks, std::size_t size) {
    fs::path list = in_run(fmt::format("batches-{}", arrays_++));
    context_.store.write(list, [&](std::ostream& out) {
      out << batch_file_heading << '\n';
      for (std::size_t i = 0; i < tasks.size(); ++i)
        out << i / size << ' ' << tasks[i].point << ' ' << tasks[i].key << '\n';
    });
    return list;
  }

  [[nodiscard]] std::vector<std::string> sbatch_words(const fs::path& list,
                                                      std::size_t batches) const {
    std::vector<std::string> words{"--job-name=xsim-sweep", "--output=/dev/null", "--no-requeue"};
    std::ranges::copy(options_.sbatch, std::back_inserter(words));
    if (has_arrays_) {
      words.push_back(fmt::format("--array=0-{}", batches - 1));
      if (context_.jobs > 0) words.back() += fmt::format("%{}", context_.jobs);
    }
    words.insert(words.end(), {in_run("job.sh"), fs::current_path(), list});
    std::ranges::copy(task_command(options_.arguments), std::back_inserter(words));
    return words;
  }

  /// Submits the first `batches` of `list`, reducing the count until Slurm accepts it. The room
  /// under a submit limit depends on the user's and the account's other jobs, so it is found by
  /// trial.
  SlurmSubmission submit(const fs::path& list, std::size_t& batches) {
    double since = host_->now_s();
    SlurmSubmission answer;
    for (int waits = 0;;) {
      if (answer.may_have_passed) look_for(answer);
      if (answer.id.empty() && !answer.may_have_passed)
        answer = submit_slurm_job(*host_, sbatch_words(list, batches));
      if (!answer.id.empty()) {
        job_ids_.insert(answer.id);
        portion_ = std::min(max_portion_, std::max(portion_, 2 * batches));
        return answer;
      }
      context_.watch.update();
      if (answer.may_pass_smaller && batches > 1) {
        portion_ = batches = (batches + 1) / 2;
        continue;
      }
      if (!answer.may_pass_later) give_up(answer.refusal);
      // The user's other jobs will make room when they end.
      if (answer.may_pass_smaller && has_slurm_jobs(*host_)) since = host_->now_s();
      if (host_->now_s() - since > max_stall_s_) give_up(answer.refusal);
      if (waits == 0) context_.watch.warn("waiting until Slurm takes a job; " + answer.refusal);
      pause(waits++, "Slurm takes no job now");
    }
  }

  /// Checks whether a job whose sbatch reply was lost is in the queue, to avoid submitting it
  /// twice.
  void look_for(SlurmSubmission& lost) {
    const auto queued = slurm_jobs_of(*host_, in_run("job.sh"));
    if (!queued) return;
    lost.may_have_passed = false;
    for (const std::string& id : *queued) {
      if (!job_ids_.contains(id)) lost.id = id;
    }
  }

  /// Returns the job's last state.
  SlurmJobState follow(SlurmJob& job) {
    using enum SlurmJobState::Kind;
    const bool asked_for_hold = std::ranges::count(options_.sbatch, "--hold") > 0;
    SlurmJobState::Kind last = pending;
    double since = 0;
    for (int waits = 0;; ++waits) {
      SlurmJobState state = job.state();
      collect();
      if (state.kind == ended) return state;
      const std::string remark = fmt::format("job {} is {}", job.id(), described(state));
      if (std::exchange(last, state.kind) != state.kind) {
        since = host_->now_s();
        if (state.kind == held)
          context_.watch.warn(fmt::format("{}; `scontrol release {}` starts it", remark, job.id()));
        if (state.kind == barred)
          context_.watch.warn(remark + "; it cannot start unless it or that limit is changed");
      }
      const bool is_stalled =
          state.kind == unknown || state.kind == barred || (state.kind == held && !asked_for_hold);
      if (is_stalled && host_->now_s() - since > max_stall_s_) {
        give_up(fmt::format("after {}, {}; the same command goes on from the stored points",
                            format_seconds(max_stall_s_), remark));
      }
      pause(waits, remark);
    }
  }

  /// An NFS client remembers that a file was missing, so a record may show long after its task. No
  /// record is expected for the points that are `unstarted`.
  void await_files(const std::set<std::size_t>& unstarted) {
    const auto may_show = [&](const PointTask& task) { return !unstarted.contains(task.point); };
    const double until = host_->now_s() + options_.file_wait_s;
    for (int waits = 0; std::ranges::any_of(awaited_, may_show) && host_->now_s() < until;
         ++waits) {
      pause(std::min(waits, 8), "waiting for the files of tasks that have ended");
      collect();
    }
  }

  void collect() {
    const std::size_t found = std::erase_if(
        awaited_, [&](const PointTask& task) { return context_.store.find(task.key); });
    context_.watch.advance(found);
    has_any_result_ |= found > 0;
  }

  void note_complaints(const std::vector<std::string>& logs) {
    for (const std::string& path : logs) {
      std::ifstream log(path);
      for (std::string line; std::getline(log, line);) {
        if (!line.starts_with("xsim: simulated"))
          last_complaint_ = "; a task said: " + printable(line);
      }
    }
  }

  /// Backs off further with each wait, up to 10 s, since a controller serves many users.
  void pause(int waits, const std::string& remark) {
    for (int nap = 0; nap < std::min(100, waits + 2); ++nap) {
      context_.watch.update(remark);
      host_->sleep(0.1);
    }
  }

  SweepContext context_;
  SlurmOptions options_;
  SlurmHost* host_;
  bool has_arrays_ = false;
  /// The number of tasks in the next job array.
  std::size_t portion_ = 0;
  std::size_t max_portion_ = 0;
  /// How long Slurm may be silent or full, or a job be held, before the sweep stops.
  double max_stall_s_ = 0;
  /// Submitted, and without a record so far.
  std::vector<PointTask> awaited_;
  std::set<std::string> job_ids_;
  int arrays_ = 0;
  bool has_any_result_ = false;
  std::string last_complaint_;
};

}  // namespace

Executor slurm_executor(const SweepContext& context, const SlurmOptions& options, SlurmHost& host) {
  return SlurmExecutor(context, options, host);
}

std::optional<fs::path> slurm_batch_file() {
  const char* path = std::getenv("XSIM_SWEEP_BATCHES");
  return path != nullptr ? std::optional<fs::path>(path) : std::nullopt;
}

void run_slurm_batch(SweepContext context, const fs::path& batch_file) {
  std::ifstream file(batch_file);
  if (std::string heading; !std::getline(file, heading) || heading != batch_file_heading)
    throw InputError({batch_file}, "cannot read the batches; is the folder shared by all nodes?");
  const Count own = count_in_environment("SLURM_ARRAY_TASK_ID", 0);
  std::vector<PointTask> tasks;
  PointTask task{};
  for (Count batch = 0; file >> batch >> task.point >> task.key;) {
    if (batch == own) tasks.push_back(task);
  }
  context.jobs = count_in_environment("SLURM_CPUS_PER_TASK", 1);
  context.watch.begin("simulated", tasks.size());
  run_on_workers(context, tasks);
}

}  // namespace xsim
