#include <gtest/gtest.h>

#include <limits>

#include "kernels/core/device/cpu/simd_512.h"
#include "kernels/core/math/free_rotation.h"
#include "tests/support/random_shapes.h"

namespace scree::kernels {
namespace {

Index bits(float value) { return bit_cast<Index>(value); }

TEST(Scalar, MinAndMaxGiveTheSecondOfTwoZeros) {
  EXPECT_EQ(bits(min(-0.0F, 0.0F)), bits(0.0F));
  EXPECT_EQ(bits(min(0.0F, -0.0F)), bits(-0.0F));
  EXPECT_EQ(bits(max(-0.0F, 0.0F)), bits(0.0F));
  EXPECT_EQ(bits(max(0.0F, -0.0F)), bits(-0.0F));
  EXPECT_EQ(bits(abs(-0.0F)), bits(0.0F));
  EXPECT_EQ(sign(-0.0F), 1);
}

TEST(Scalar, ClampTurnsANanIntoItsLowerBound) { EXPECT_EQ(clamp(std::numeric_limits<float>::quiet_NaN(), -2, 3), -2); }

template <class T>
void expect_lanes_like_floats() {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const float values[] = {0.0F,   -0.0F,     1.0F,       -3.5F,
                          1e-42F, kInfinity, -kInfinity, std::numeric_limits<float>::quiet_NaN()};
  for (const float a : values) {
    EXPECT_EQ(bits(T(a).v[1]), bits(a));
    EXPECT_EQ(sign(T(a)).v[2], sign(a));
    for (const float b : values) {
      EXPECT_EQ(bits(min(T(a), T(b)).v[3]), bits(min(a, b))) << a << " " << b;
      EXPECT_EQ(bits(max(T(a), T(b)).v[0]), bits(max(a, b))) << a << " " << b;
    }
  }
}

TEST(Simd, LanesTreatZerosDenormalsAndNansAsFloatsDo) {
  expect_lanes_like_floats<Simd<4>>();
  expect_lanes_like_floats<Simd<kWidestSimd>>();
#ifdef __AVX2__
  if (__builtin_cpu_supports("avx512vl")) expect_lanes_like_floats<Simd<16>>();
#endif
}

TEST(Vector, DirectionsSurviveLengthsWhoseSquaresDoNot) {
  for (const float scale : {1e-28F, 1e30F}) {
    EXPECT_NEAR(length(direction_or(Vec3(3, 0, -4) * scale, Vec3(0)) - Vec3(0.6F, 0, -0.8F)), 0, 1e-6);
  }
  EXPECT_EQ(direction_or(Vec3(0), Vec3(0, 1, 0)), Vec3(0, 1, 0));
}

TEST(Basis, IsOrthonormalAndRightHanded) {
  test::Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const Vec3 normal = i < 2 ? Vec3(0, 0, 2 * i - 1) : Vec3(random.direction());
    const Basis<float> basis = basis_about(widen(normal));
    EXPECT_NEAR(dot(basis.first, basis.first), 1, 1e-6);
    EXPECT_NEAR(dot(basis.first, basis.second), 0, 1e-6);
    EXPECT_NEAR(length(narrow(cross(basis.first, basis.second)) - normal), 0, 1e-6);
  }
}

TEST(FreeRotation, KeepsTheEnergyOfANeedleAtAnySpeed) {
  const Wide3<float> roots{32, 31, 1};
  const WideQuat<float> upright{{0, 0, 0}, 1};
  for (const float speed : {1.0F, 100.0F, 1e4F}) {
    Rotor<float> rotor{upright, roots, upright};
    Wide3<float> spin = Wide3<float>{0.3F, 0.2F, 1} * speed;
    const float before = dot(spin * roots, spin * roots);
    for (int i = 0; i < 1000; ++i) spin = rotor.advance(spin, 0.002F);
    const Wide3<float> after = rotor.turn.inverse().rotate(rotor.true_spin(spin)) * roots;
    EXPECT_NEAR(dot(after, after) / before, 1, 1e-3) << speed;
  }
}

}  // namespace
}  // namespace scree::kernels
