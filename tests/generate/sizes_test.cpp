#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "host/base/portable_math.h"
#include "host/model/model.h"

namespace scree::test {
namespace {

constexpr std::uint32_t kDraws = 40000;
constexpr double kFourSigma = 0.01;  // of a share of that many

std::vector<ModelBody> draw(const Sizes& sizes, const std::vector<double>& weights = {}) {
  const Fill fill{.shapes = {0, 1, 2}, .count = {kDraws, 1, 1}, .weights = weights, .sizes = sizes};
  return build_model({.shapes = std::vector(3, Shape::sphere(1)), .fills = {fill}}).bodies;
}

double share_below(const std::vector<ModelBody>& bodies, double scale) {
  return static_cast<double>(std::ranges::count_if(bodies, [&](const ModelBody& b) { return b.scale < scale; })) /
         kDraws;
}

TEST(Sizes, PortableFunctionsAgreeWithTheLibrary) {
  for (int i = -400; i <= 400; ++i) {
    const double x = i * 0.1;
    EXPECT_NEAR(model::portable_exp(x) / std::exp(x), 1, 1e-14);
    EXPECT_NEAR(model::portable_log(std::exp(x)), x, 2e-14);
  }
}

TEST(Sizes, UniformAndTable) {
  EXPECT_NEAR(share_below(draw({.law = SizeLaw::kUniform, .min = 1, .max = 5}), 2), 0.25, kFourSigma);
  const auto bodies = draw({.law = SizeLaw::kTable, .scales = {1, 2, 3}, .weights = {0, 3, 1}});
  EXPECT_EQ(share_below(bodies, 2), 0);
  EXPECT_NEAR(share_below(bodies, 3), 0.75, kFourSigma);
}

TEST(Sizes, LogNormalIsTruncatedAndNotClamped) {
  const auto bodies = draw({.law = SizeLaw::kLogNormal, .min = 1.5, .max = 5, .median = 2, .sigma = 0.5});
  const auto law = [](double scale) { return std::erf(std::log(scale / 2) / (0.5 * std::sqrt(2))); };
  for (const double scale : {1.5, 1.6, 2.0, 3.0, 4.9, 5.0}) {
    EXPECT_NEAR(share_below(bodies, scale), (law(scale) - law(1.5)) / (law(5) - law(1.5)), kFourSigma);
  }
}

TEST(Sizes, WeightsPickShapes) {
  const auto bodies = draw({}, {1, 4, 0});
  EXPECT_NEAR(static_cast<double>(std::ranges::count(bodies, 0, &ModelBody::shape)) / kDraws, 0.2, kFourSigma);
  EXPECT_EQ(std::ranges::count(bodies, 2, &ModelBody::shape), 0);
}

}  // namespace
}  // namespace scree::test
