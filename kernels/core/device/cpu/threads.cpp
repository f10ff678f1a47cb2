#include "kernels/core/device/cpu/threads.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace scree::kernels {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr milliseconds kLongestSpin{1};
constexpr milliseconds kTrial{10};  // over which a thread judges whether it has a core to itself
constexpr milliseconds kLongestRest{1280};
constexpr milliseconds kNap{2};
constexpr auto kNoJob = [](std::uint32_t /*share*/) {};

// A word that one thread waits on: by spinning at first, since the next launch is microseconds away.
class Signal {
 public:
  std::atomic<std::uint32_t> word{0};

  // Returns the time for which it slept.
  template <class IsReady>
  Clock::duration wait(Clock::duration spin, IsReady is_ready) {
    const Clock::time_point start = Clock::now();
    for (std::uint32_t spins = 1; !is_ready(word.load()); ++spins) {
      if (spins % 64 == 0 && Clock::now() - start > spin) return sleep(is_ready);
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
    return {};
  }

  // After a change of the word.
  void wake() {
    if (asleep_) syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
  }

 private:
  // Not std::atomic::wait, which can miss a wake in libstdc++ 12.
  template <class IsReady>
  Clock::duration sleep(IsReady is_ready) {
    const Clock::time_point start = Clock::now();
    asleep_ = true;
    for (std::uint32_t seen = word; !is_ready(seen); seen = word)
      syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, seen, nullptr);
    asleep_ = false;
    return Clock::now() - start;
  }

  std::atomic<bool> asleep_{false};
};

// Tells whether the thread that made it has a core to itself, or takes turns on one.
class Trial {
 public:
  void leave_out(Clock::duration sleep) { start_ += sleep; }
  [[nodiscard]] bool is_over() const { return Clock::now() - start_ >= kTrial; }
  // A thread that waits for a file is off its core too, but is not put off it.
  [[nodiscard]] bool kept_its_core() const {
    return 4 * (time_on_a_core() - ran_) > 3 * (Clock::now() - start_) || preemptions() == preemptions_;
  }

 private:
  static Clock::duration time_on_a_core() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }
  static long preemptions() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
  }

  Clock::time_point start_ = Clock::now();
  Clock::duration ran_ = time_on_a_core();
  long preemptions_ = preemptions();
};

// The shares of one caller's jobs. A share belongs to the first thread that claims it, so the caller waits only for
// work that has begun.
class Team {
 public:
  explicit Team(std::uint32_t size)
      : shares_(size), spin_(size <= std::thread::hardware_concurrency() ? kLongestSpin : milliseconds(0)) {}

  [[nodiscard]] std::size_t size() const { return shares_.size(); }

  void run(std::uint32_t shares, JobRef<std::uint32_t> job) {
    jobs_.store(jobs_ + 1, std::memory_order_relaxed);
    unfinished_.word = shares;
    for (std::uint32_t share = 1; share < shares; ++share) {
      shares_[share].job = job;
      shares_[share].word = kOpen;
      shares_[share].wake();
    }
    carry_out(job, 0);
    take_open_shares();
    callers_trial_.leave_out(unfinished_.wait(spin_, [](std::uint32_t left) { return left == 0; }));
    if (callers_trial_.is_over()) caller_is_crowded_ = !std::exchange(callers_trial_, {}).kept_its_core();
    if (failed_ && failed_.exchange(false)) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void dismiss() {
    for (Share& share : shares_) {
      share.word = kDismissed;
      share.wake();
    }
  }

  // A worker that loses its core in mid-share holds up the caller for a whole time slice. So one that finds itself
  // taking turns on a core rests, four times as long each time. If the caller does, the last worker leaves it a core.
  void serve(std::uint32_t own) {
    for (milliseconds pause = kTrial; shares_[own].word != kDismissed;) {
      if (keeps_its_core(own) && !(own + resting_ + 1 >= size() && caller_is_crowded_.exchange(false))) {
        pause = std::max(pause * 7 / 8, kTrial);
      } else {
        rest(pause);
        pause = std::min(pause * 4, kLongestRest);
      }
    }
  }

 private:
  enum State : std::uint8_t { kTaken, kOpen, kDismissed };
  struct alignas(64) Share : Signal {
    JobRef<std::uint32_t> job = kNoJob;  // in the line that its worker spins on
  };

  bool keeps_its_core(std::uint32_t own) {
    Trial trial;
    while (!trial.is_over()) {
      trial.leave_out(shares_[own].wait(spin_, [](std::uint32_t state) { return state != kTaken; }));
      if (shares_[own].word == kDismissed) return true;
      take(own);
      if (resting_ > 0) take_open_shares();
    }
    return trial.kept_its_core();
  }

  // It still helps with a job that outlasts a nap, beside which a time slice matters less.
  void rest(milliseconds time) {
    ++resting_;
    for (const Clock::time_point end = Clock::now() + time; Clock::now() < end;) {
      const std::uint64_t job = jobs_;
      std::this_thread::sleep_for(kNap);
      if (jobs_ == job) take_open_shares();
    }
    --resting_;
  }

  void take_open_shares() {
    for (std::uint32_t share = 1; share < size(); ++share) take(share);
  }

  void take(std::uint32_t share) {
    std::uint32_t expected = kOpen;
    if (shares_[share].word == kOpen && shares_[share].word.compare_exchange_strong(expected, kTaken))
      carry_out(shares_[share].job, share);
  }

  void carry_out(JobRef<std::uint32_t> job, std::uint32_t share) {
    try {
      job(share);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    if (--unfinished_.word == 0) unfinished_.wake();
  }

  std::vector<Share> shares_;
  milliseconds spin_;  // none if the team would spin on its own members' cores
  std::atomic<std::uint32_t> resting_{0};
  std::atomic<bool> caller_is_crowded_{false};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
  // Apart from those, which workers read in every job.
  alignas(64) std::atomic<std::uint64_t> jobs_{0};
  Trial callers_trial_;
  alignas(64) Signal unfinished_;
};

// Each calling thread has its own workers, for as long as it lives.
struct Caller {
  std::shared_ptr<Team> team;
  bool is_in_a_job = false;

  Caller() = default;
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() {
    if (team) team->dismiss();
  }
};

thread_local Caller caller;

void hire(std::uint32_t threads) {
  // The child of a fork has none of its parent's workers.
  [[maybe_unused]] static const int on_fork = pthread_atfork(nullptr, nullptr, [] { caller.team = nullptr; });
  if (caller.team) caller.team->dismiss();
  caller.team = std::make_shared<Team>(threads);
  try {
    for (std::uint32_t share = 1; share < threads; ++share) {
      std::thread([team = caller.team, share] {
        caller.is_in_a_job = true;
        team->serve(share);
      }).detach();
    }
  } catch (const std::system_error&) {
    return;  // the caller takes the shares of the threads that the system refused
  }
}

}  // namespace

void on_threads(std::uint32_t threads, JobRef<std::uint32_t> job) {
  if (threads <= 1 || caller.is_in_a_job) {
    for (std::uint32_t share = 0; share < threads; ++share) job(share);
    return;
  }
  if (!caller.team || caller.team->size() < threads) hire(threads);
  struct InAJob {
    InAJob() { caller.is_in_a_job = true; }
    ~InAJob() { caller.is_in_a_job = false; }
  };
  const InAJob in_a_job;
  caller.team->run(threads, job);
}

void share_tasks(std::uint32_t threads, std::uint32_t tasks, JobRef<std::uint32_t, std::uint32_t> job) {
  std::atomic<std::uint32_t> next{0};
  on_threads(std::min(threads, tasks), [&](std::uint32_t share) {
    for (std::uint32_t task = next++; task < tasks; task = next++) job(share, task);
  });
}

}  // namespace scree::kernels
