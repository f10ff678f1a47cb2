#include "host/apps/common/text.h"

#include <gtest/gtest.h>

#include "host/base/quoting.h"

namespace scree::cli {
namespace {

TEST(Text, CountsHaveSeparatorsAndPlurals) {
  EXPECT_EQ(count_text(999), "999");
  EXPECT_EQ(count_text(100'000'005), "100,000,005");
  EXPECT_EQ(count_text(1, "body", "bodies"), "1 body");
  EXPECT_EQ(count_text(0, "body", "bodies"), "0 bodies");
}

TEST(Text, FiguresRoundIntoTheNextUnit) {
  EXPECT_EQ(bytes_text(999), "999 B");
  EXPECT_EQ(bytes_text(999'900), "1 MB");
  EXPECT_EQ(bytes_text(2.345e15), "2345 TB");
  EXPECT_EQ(length_text(0.00123), "1.23 mm");
  EXPECT_EQ(duration_text(1.0 / 60), "16.7 ms");
  EXPECT_EQ(duration_text(59.99), "1 min 00 s");
  EXPECT_EQ(duration_text(7199), "2 h 00 min");
}

TEST(Text, ANameStaysText) { EXPECT_EQ(quoted_text("é \"a\"\\\n\x1b[2J"), R"("é \"a\"\\\u000a\u001b[2J")"); }

}  // namespace
}  // namespace scree::cli
