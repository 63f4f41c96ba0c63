#include "sim/jobs/slurm_client.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <regex>
#include <sstream>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace xsim {
namespace {

std::string on_one_line(const std::string& text) {
  std::string message;
  for (const std::string& line : split(text, "\n"))
    message += (message.empty() ? "" : "; ") + printable(line);
  return message;
}

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return text.find(phrase) != std::string::npos; });
}

std::optional<std::size_t> setting_in(const std::string& config, const std::string& name) {
  std::smatch found;
  if (!std::regex_search(config, found, std::regex(name + R"( *= *(\d{1,10}))")))
    return std::nullopt;
  return std::stoul(found[1]);
}

/// Slurm holds a task whose launch or environment failed, with a reason such as "user env retrieval
/// failed requeued held". SE, RD and RH are holds after a special exit, a deleted reservation and
/// too many requeues.
bool is_stuck(const std::string& state, const std::string& reason) {
  return state == "SE" || state == "RD" || state == "RH" ||
         (state == "PD" && mentions_any(reason, {"held", "JobHoldMaxRequeue", "BadConstraints",
                                                 "DependencyNeverSatisfied"}));
}

/// Classifies a task that is not stuck.
SlurmJobState::Kind kind_of_task(const std::string& state, const std::string& reason) {
  using enum SlurmJobState::Kind;
  if (state != "PD") return running;
  if (reason.starts_with("JobHeld")) return held;
  return mentions_any(reason, {"PartitionTimeLimit", "PartitionNodeLimit", "PartitionConfig",
                               "InvalidAccount", "InvalidQOS", "NotAllowed", "PerJob"})
             ? barred
             : pending;
}

}  // namespace

SlurmSettings slurm_settings(SlurmHost& host) {
  const SlurmHost::Reply reply = host.run({"scontrol", "show", "config"});
  const std::optional<std::size_t> array_size = setting_in(reply.text, "MaxArraySize");
  if (!reply.is_ok || !array_size) throw InputError({"--executor slurm"}, on_one_line(reply.text));
  return {std::min(*array_size, setting_in(reply.text, "max_array_tasks").value_or(*array_size)),
          real(setting_in(reply.text, "SlurmctldTimeout").value_or(120))};
}

bool has_slurm_jobs(SlurmHost& host) {
  const SlurmHost::Reply reply =
      host.run({"squeue", "--noheader", "--all", "--me", "--format=job %i"});
  return reply.is_ok && mentions_any(reply.text, {"job "});
}

std::optional<std::vector<std::string>> slurm_jobs_of(SlurmHost& host, const std::string& script) {
  const SlurmHost::Reply reply =
      host.run({"squeue", "--noheader", "--all", "--me", "--format=job %F %o"});
  if (!reply.is_ok) return std::nullopt;
  std::vector<std::string> ids;
  for (const std::string& line : split(reply.text, "\n")) {
    if (line.starts_with("job ") && mentions_any(line, {script}))
      ids.push_back(split(line, " ").at(1));
  }
  return ids;
}

SlurmSubmission submit_slurm_job(SlurmHost& host, const std::vector<std::string>& words) {
  std::vector<std::string> command{"sbatch", "--parsable"};
  command.insert(command.end(), words.begin(), words.end());
  const SlurmHost::Reply reply = host.run(std::move(command));
  SlurmSubmission submission;
  std::smatch found;
  if (reply.is_ok &&
      std::regex_search(reply.text, found, std::regex(R"((?:^|\n)(\d+)(?:;(.+))?\n)"))) {
    submission.id = found[1];
    submission.cluster = found[2];
    return submission;
  }
  submission.refusal = on_one_line(reply.text);
  // A limit such as QOSMaxSubmitJobPerUserLimit, or else the cluster's MaxJobCount.
  const bool is_full =
      mentions_any(reply.text, {"SubmitJob", "temporarily unable to accept job", "job queue full"});
  // Limits on a job's size or time give this message too, and retrying never helps with those.
  submission.may_pass_smaller = is_full || mentions_any(reply.text, {"job submit limit"});
  submission.may_have_passed =
      mentions_any(reply.text, {"Socket timed out", "Zero Bytes were transmitted"});
  submission.may_pass_later =
      is_full || submission.may_have_passed ||
      mentions_any(reply.text, {"Unable to contact slurm controller", "standby mode"});
  return submission;
}

SlurmJob::~SlurmJob() {
  if (!has_ended_) run_on_its_cluster({"scancel", id_});
}

SlurmHost::Reply SlurmJob::run_on_its_cluster(std::vector<std::string> words) {
  if (!cluster_.empty()) words.push_back("--clusters=" + cluster_);
  return host_->run(std::move(words));
}

SlurmJobState SlurmJob::state() {
  using enum SlurmJobState::Kind;
  const SlurmHost::Reply reply = run_on_its_cluster(
      {"squeue", "--noheader", "--all", "--array", "--jobs=" + id_, "--format=task %K %t %r"});
  const bool is_forgotten = mentions_any(reply.text, {"Invalid job id"});
  if (!reply.is_ok && !is_forgotten) return {unknown, on_one_line(reply.text), {}};
  SlurmJobState job;
  for (const std::string& line : split(reply.text, "\n")) {
    std::istringstream fields(line);
    std::string mark;
    std::string index;
    std::string state;
    std::string reason;
    if (!(fields >> mark >> index >> state) || mark != "task") continue;
    std::getline(fields >> std::ws, reason);
    if (is_stuck(state, reason)) {
      // A job that is no array has the index N/A, and is task 0.
      job.stuck[std::strtoll(index.c_str(), nullptr, 10)] = printable(reason);
      continue;
    }
    const auto kind = kind_of_task(state, reason);
    if (kind <= job.kind) continue;
    job.kind = kind;
    job.reason = printable(reason);
  }
  has_ended_ = job.kind == ended && job.stuck.empty();
  return job;
}

}  // namespace xsim
