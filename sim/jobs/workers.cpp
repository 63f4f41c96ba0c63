#include "sim/jobs/workers.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <list>
#include <optional>
#include <system_error>
#include <utility>

#include "sim/jobs/sockets.hpp"

namespace xsim {
namespace {

using Job = std::function<std::string(std::size_t)>;
using Answer = JobAnswer;
using Outcome = JobAnswer::Outcome;

std::size_t processes_for(Count asked) {
  if (asked > 0) return asked;
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Answer attempt(const Job& job, std::size_t index) {
  try {
    return {Outcome::done, job(index)};
  } catch (const InputError& error) {
    return {Outcome::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {Outcome::out_of_memory, ""};
  } catch (const std::exception& error) {
    return {Outcome::failed, error.what()};
  }
}

[[noreturn]] void serve(int socket, const Job& job) noexcept {
  std::size_t index = 0;
  while (receive_all(socket, &index, sizeof index)) {
    const auto [outcome, text, signal] = attempt(job, index);
    const std::size_t size = text.size();
    if (!send_all(socket, &outcome, sizeof outcome) || !send_all(socket, &size, sizeof size) ||
        !send_all(socket, text.data(), size))
      break;
  }
  // _exit, not exit: the buffers and half-written files belong to the parent.
  _exit(0);
}

/// A process that runs one job at a time, and ends with this object.
class Worker {
 public:
  explicit Worker(const Job& job) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) fail();
    process_ = fork();
    if (process_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      // Do not inherit the parent's handlers for these signals.
      for (const int signal : {SIGINT, SIGTERM}) {
        if (std::signal(signal, SIG_DFL) == SIG_IGN) std::signal(signal, SIG_IGN);
      }
      close(ends[0]);
      serve(ends[1], job);
    }
    close(ends[1]);
    socket_ = ends[0];
    if (process_ < 0) {
      close(socket_);
      fail();
    }
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    close(socket_);
    if (process_ > 0) end();
  }

  /// If the process has died, `finish` says so.
  void start(std::size_t index) {
    index_ = index;
    send_all(socket_, &index, sizeof index);
  }

  [[nodiscard]] Answer finish() {
    Answer answer;
    std::size_t size = 0;
    if (receive_all(socket_, &answer.outcome, sizeof answer.outcome) &&
        receive_all(socket_, &size, sizeof size)) {
      answer.text.resize(size);
      if (receive_all(socket_, answer.text.data(), size)) return answer;
    }
    return {Outcome::died, "a worker process ended before its job did", end()};
  }

  [[nodiscard]] int socket() const { return socket_; }
  [[nodiscard]] std::size_t index() const { return index_; }

 private:
  /// Returns the signal that killed the process, or 0.
  int end() {
    int status = 0;
    kill(process_, SIGKILL);
    waitpid(std::exchange(process_, 0), &status, 0);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  }

  [[noreturn]] static void fail() {
    throw InputError({"--jobs"}, "cannot start another process: " +
                                     std::generic_category().message(errno) + "; ask for fewer");
  }

  pid_t process_ = 0;
  int socket_ = -1;
  std::size_t index_ = 0;
};

/// Returns a worker that has an answer, or `workers.end()` after a short timeout.
std::list<Worker>::iterator wait_for_one(std::list<Worker>& workers) {
  std::vector<pollfd> sockets;
  sockets.reserve(workers.size());
  for (const Worker& worker : workers) sockets.push_back({worker.socket(), POLLIN, 0});
  constexpr int patience_ms = 200;
  if (poll(sockets.data(), sockets.size(), patience_ms) < 0 && errno != EINTR)
    throw std::system_error(errno, std::generic_category(), "poll");
  const auto ready = std::ranges::find_if(sockets, [](pollfd each) { return each.revents != 0; });
  return std::next(workers.begin(), ready - sockets.begin());
}

}  // namespace

std::string text_of(JobAnswer answer) {
  if (answer.outcome == Outcome::bad_input) throw InputError({}, answer.text);
  if (answer.outcome == Outcome::out_of_memory) throw std::bad_alloc();
  if (answer.outcome != Outcome::done) throw std::runtime_error(answer.text);
  return std::move(answer.text);
}

std::vector<std::string> Workers::run(std::size_t jobs, const Job& job) const {
  const std::size_t wanted = std::min(jobs, processes_for(processes));
  std::vector<Answer> answers(jobs);
  std::size_t started = 0;
  std::size_t done = 0;
  const auto take = [&](std::size_t index, Answer answer) {
    // Jobs start in order, so all before a failed one have started, and the first failure is seen.
    if (answer.outcome != Outcome::done) started = jobs;
    answers[index] = std::move(answer);
    if (on_progress) on_progress(++done, jobs);
  };
  std::list<Worker> workers;
  while (wanted > 1 && started < wanted) workers.emplace_back(job).start(started++);
  while (!workers.empty()) {
    const auto worker = wait_for_one(workers);
    if (worker == workers.end()) continue;
    take(worker->index(), worker->finish());
    if (started < jobs) {
      worker->start(started++);
    } else {
      workers.erase(worker);
    }
  }
  while (started < jobs) {
    const std::size_t index = started++;
    take(index, attempt(job, index));
  }
  std::vector<std::string> texts;
  texts.reserve(jobs);
  for (Answer& answer : answers) texts.push_back(text_of(std::move(answer)));
  return texts;
}

void Workers::stream(std::size_t jobs, const Job& job,
                     const std::function<void(std::size_t, JobAnswer)>& take) const {
  const std::size_t wanted = processes_for(processes);
  std::list<Worker> workers;
  for (std::size_t started = 0, done = 0; done < jobs;) {
    while (started < jobs && workers.size() < wanted) workers.emplace_back(job).start(started++);
    if (const auto worker = wait_for_one(workers); worker != workers.end()) {
      const std::size_t index = worker->index();
      Answer answer = worker->finish();
      if (started < jobs && answer.outcome != Outcome::died) {
        worker->start(started++);
      } else {
        workers.erase(worker);
      }
      take(index, std::move(answer));
      ++done;
    }
    if (on_progress) on_progress(done, jobs);
  }
}

}  // namespace xsim
