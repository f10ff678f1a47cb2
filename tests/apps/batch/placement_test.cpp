#include "host/apps/batch/placement.h"

#include <gmock/gmock.h>

namespace scree::batch {
namespace {

using testing::ElementsAre;

std::vector<std::string> cards_of_four_ranks(const std::optional<std::string>& given, std::size_t cards) {
  return {card_for(0, given, cards), card_for(1, given, cards), card_for(2, given, cards), card_for(3, given, cards)};
}

std::vector<std::uint32_t> threads_of_ranks(const std::vector<CoreMask>& masks, std::uint32_t usable = 100) {
  std::vector<std::uint32_t> threads(masks.size());
  for (std::size_t rank = 0; rank < masks.size(); ++rank) threads[rank] = threads_for(rank, masks, usable);
  return threads;
}

TEST(Placement, RanksTakeTheNodesCardsInTurn) {
  EXPECT_THAT(cards_of_four_ranks({}, 4), ElementsAre("0", "1", "2", "3"));
  EXPECT_THAT(cards_of_four_ranks({}, 2), ElementsAre("0", "1", "0", "1"));
  EXPECT_THAT(cards_of_four_ranks({}, 0), ElementsAre("0", "1", "2", "3"));
}

TEST(Placement, RanksStayWithinTheCardsThatTheyWereGiven) {
  EXPECT_THAT(cards_of_four_ranks("6,GPU-1f,2", 8), ElementsAre("6", "GPU-1f", "2", "6"));
  EXPECT_THAT(cards_of_four_ranks("5", 8), testing::Each("5"));
  EXPECT_THAT(cards_of_four_ranks("5,-1,2", 8), testing::Each("5"));
  EXPECT_THAT(cards_of_four_ranks("", 8), testing::Each(""));
  EXPECT_THAT(cards_of_four_ranks("-1", 8), testing::Each("-1"));
}

TEST(Placement, RanksShareTheCoresThatTheyAreBoundTo) {
  EXPECT_THAT(threads_of_ranks({"11111111", "11111111", "11111111"}), ElementsAre(3, 3, 2));
  EXPECT_THAT(threads_of_ranks({"11110000", "00001111", "11110000"}), ElementsAre(2, 4, 2));
  EXPECT_THAT(threads_of_ranks({"10000000", "01000000"}), ElementsAre(1, 1));
  EXPECT_THAT(threads_of_ranks({"11", "11", "11"}), ElementsAre(1, 1, 1));
  EXPECT_THAT(threads_of_ranks({"11111111", "11111111"}, 4), ElementsAre(2, 2));
  EXPECT_EQ(cores_in_any({"11000000", "01100000"}), 3);
}

}  // namespace
}  // namespace scree::batch
