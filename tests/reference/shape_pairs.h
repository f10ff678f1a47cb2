#pragma once

#include <gtest/gtest.h>

#include <numbers>
#include <string>
#include <tuple>

#include "host/reference/distance.h"
#include "tests/support/random_shapes.h"
#include "tests/support/separating_axes.h"

namespace scree::reference {

inline dquat quarter_turn(const dvec3& axis) { return angleAxis(std::numbers::pi / 2, axis); }

// Runs a test for each convex type against each.
class EachPair : public testing::TestWithParam<std::tuple<ShapeType, ShapeType>> {
 public:
  static auto all() {
    return testing::Combine(testing::ValuesIn(test::kConvexTypes), testing::ValuesIn(test::kConvexTypes));
  }

  static std::string name(const testing::TestParamInfo<ParamType>& info) {
    return std::string(test::type_name(std::get<0>(info.param))) + "_" + test::type_name(std::get<1>(info.param));
  }

 protected:
  // Calls `check` on seeded shapes in random poses, from deep overlap to well apart, until one fails.
  template <class Check>
  static void for_random_poses(int count, Check check) {
    for (int seed = 0; seed < count && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      test::Random random(static_cast<std::uint64_t>(seed));
      const ModelShape first = cook_shape(random.shape(std::get<0>(GetParam())));
      const ModelShape second = cook_shape(random.shape(std::get<1>(GetParam())));
      const PosedShape a{&first, random.in_cube(-5, 5), random.rotation()};
      check(a, PosedShape{&second, a.centre + random.in_cube(-1.2, 1.2), random.rotation()});
    }
  }

  // As for_random_poses, with equal sizes, parallel or square axes, and centres on a lattice: all ties and edge cases.
  template <class Check>
  static void for_aligned_poses(Check check) {
    const ModelShape first = cook_shape(unit_shape(std::get<0>(GetParam())));
    const ModelShape second = cook_shape(unit_shape(std::get<1>(GetParam())));
    test::Random random(1);
    for (const dquat& frame : {dquat(1, 0, 0, 0), random.rotation()}) {
      for (const dquat& turn : {dquat(1, 0, 0, 0), quarter_turn({1, 0, 0})}) {
        for (int i = 0; i < 48 && !HasFailure(); ++i) {
          SCOPED_TRACE(i);
          const glm::ivec3 cell(i % 4, i / 4 % 3, i / 12);
          check(PosedShape{&first, {}, frame}, PosedShape{&second, frame * (0.5 * dvec3(cell)), frame * turn});
        }
      }
    }
  }

 private:
  static Shape unit_shape(ShapeType type) {
    if (type == ShapeType::kHull) return test::box_hull({0.5, 0.5, 0.5});
    return {.type = type, .radius = 0.5, .half_height = 0.5, .half_extents = {0.5, 0.5, 0.5}};
  }
};

}  // namespace scree::reference
