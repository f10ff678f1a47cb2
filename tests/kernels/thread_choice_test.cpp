#include "kernels/core/device/cpu/thread_choice.h"

#include <gtest/gtest.h>

#include <random>

namespace scree::kernels {
namespace {

// What 4,000 steps take, over what they would if every choice were right. A tenth of them have impacts.
double regret(ThreadChoice& choice, double shared, double alone) {
  std::seed_seq seed{23};
  std::mt19937 random(seed);
  double taken = 0;
  double least = 0;
  for (int step = 0; step < 4000; ++step) {
    const double work = random() % 10 == 0 ? 3 : 1;
    const double seconds = work * (choice.shares() ? shared : alone);
    choice.note(seconds);
    taken += seconds;
    least += work * std::min(shared, alone);
  }
  return taken / least;
}

TEST(ThreadChoice, LosesLittleWhicheverWayIsQuicker) {
  for (const double alone : {0.2e-3, 0.7e-3, 1e-3, 1.5e-3, 16e-3}) {
    ThreadChoice choice;
    EXPECT_LT(regret(choice, 1e-3, alone), 1.03) << alone;
  }
}

TEST(ThreadChoice, FollowsAChangeOfCores) {
  ThreadChoice choice;
  for (const double shared : {1.4e-3, 0.7e-3, 1.4e-3}) EXPECT_LT(regret(choice, shared, 1e-3), 1.04) << shared;
}

TEST(ThreadChoice, SharesEveryLongStep) {
  ThreadChoice choice;
  EXPECT_EQ(regret(choice, 0.1, 0.2), 1);
}

TEST(ThreadChoice, GoesBackToSharingWhenTheWorldHasGrown) {
  ThreadChoice choice;
  regret(choice, 1.4e-3, 1e-3);
  EXPECT_LT(regret(choice, 0.1, 0.2), 1.04);
}

}  // namespace
}  // namespace scree::kernels
