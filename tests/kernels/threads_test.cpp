#include "kernels/core/device/cpu/threads.h"

#include <gmock/gmock.h>
#include <pthread.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace scree::kernels {
namespace {

using testing::Each;

TEST(Threads, EveryShareAndTaskRunsOnceWhateverTheTeamsSize) {
  for (int round = 0; round < 300; ++round) {
    const std::uint32_t threads = 1 + round % 7;
    std::vector<int> shares(threads);
    on_threads(threads, [&](std::uint32_t share) { ++shares[share]; });
    ASSERT_THAT(shares, Each(1));
    std::vector<int> tasks(round);
    share_tasks(threads, round, [&](std::uint32_t /*share*/, std::uint32_t task) { ++tasks[task]; });
    ASSERT_THAT(tasks, Each(1));
  }
}

TEST(Threads, AJobMayStartAnotherAndAnExceptionComesToTheCaller) {
  std::atomic<int> inner = 0;
  on_threads(3, [&](std::uint32_t /*share*/) { on_threads(2, [&](std::uint32_t /*share*/) { ++inner; }); });
  EXPECT_EQ(inner, 6);
  const auto fail = [](std::uint32_t share) {
    if (share > 0) throw std::runtime_error("no");
  };
  EXPECT_THROW(on_threads(3, fail), std::runtime_error);
  EXPECT_NO_THROW(on_threads(3, [](std::uint32_t /*share*/) {}));
}

std::atomic<bool> worker_is_held = false;

// A signal's handler holds the worker, as the system does when it gives the core to another program.
TEST(Threads, AJobDoesNotWaitForAWorkerThatIsNotRunning) {
  std::thread([] {  // with a team of its own
    const pthread_t caller = pthread_self();
    std::atomic<pthread_t> worker = caller;
    on_threads(2, [&](std::uint32_t share) {
      if (share == 1) worker = pthread_self();
      while (worker == caller) std::this_thread::yield();
    });
    const auto usual = std::signal(SIGUSR1, [](int /*signal*/) {
      for (worker_is_held = true; worker_is_held;) sched_yield();
    });
    pthread_kill(worker, SIGUSR1);
    while (!worker_is_held) std::this_thread::yield();
    std::vector<pthread_t> runners(2);
    on_threads(2, [&](std::uint32_t share) { runners[share] = pthread_self(); });
    EXPECT_THAT(runners, Each(caller));
    worker_is_held = false;
    std::signal(SIGUSR1, usual);
  })
      .join();
}

}  // namespace
}  // namespace scree::kernels
