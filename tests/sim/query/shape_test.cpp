#include <gmock/gmock.h>

#include <map>
#include <set>

#include "host/model/vectors.h"
#include "tests/sim/query/random_queries.h"
#include "tests/sim/query/true_pieces.h"

namespace scree::test {
namespace {

constexpr double kTouch = 3e-5;  // m, in scenes of about 10 m

void expect_on_both_surfaces(const Hit& hit, const TruePath& path, const TruePiece& piece) {
  const reference::Proximity truth = path.gap(piece, hit.distance);
  EXPECT_NEAR(truth.distance, 0, kTouch);
  EXPECT_NEAR(piece.distance_to(model::to_glm(hit.point)), 0, 10 * kTouch);
  EXPECT_NEAR(path.after(hit.distance).distance_to(model::to_glm(hit.point)), 0, 10 * kTouch);
  // Where they touch, the true normal is itself blurred; but it alone leads straight away from the piece.
  TruePiece drawn_back = piece;
  drawn_back.centre -= 0.1 * model::to_glm(hit.normal);
  EXPECT_NEAR(path.gap(drawn_back, hit.distance).distance, 0.1, kTouch);
}

void expect_clear_path(const TruePath& path, double gone, const std::vector<TruePiece>& pieces,
                       const QueryFilter& filter) {
  for (const TruePiece& piece : pieces) {
    if (!piece.passes(filter)) continue;
    EXPECT_GT(path.least_gap(piece, gone), -kTouch - 1e-6 * gone) << piece.body;
  }
}

const TruePiece& piece_of(const Hit& hit, const std::vector<TruePiece>& pieces) {
  const auto named = [&](const TruePiece& piece) { return piece.body == hit.body && piece.part == hit.part; };
  return pieces.at(static_cast<std::size_t>(std::ranges::find_if(pieces, named) - pieces.begin()));
}

// A hit is right if its piece is touched there and no piece is entered sooner.
TEST(Sweeps, AgreeWithBruteForceOnRandomScenes) {
  std::map<std::pair<ShapeType, ShapeType>, int> pairs_met;
  int from_overlap = 0;
  int misses = 0;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const int bodies = static_cast<int>(seed * 8);
    const double half = 4 + 0.5 * static_cast<double>(seed);
    const Scene scene = scene_of_every_shape(seed, bodies, half);
    const std::vector<TruePiece> pieces = true_pieces(scene);
    const std::vector<Sweep> sweeps = random_sweeps(seed, 500, bodies, half);
    const Queries::Hits hits = world_on_one_thread(scene).queries().sweep(sweeps);
    for (std::size_t i = 0; i < sweeps.size() && !HasFailure(); ++i) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", sweep " << i);
      const TruePath path(sweeps[i]);
      const std::optional<Hit>& hit = hits[i];
      const double gone = hit ? hit->distance : std::min(sweeps[i].max_distance, 1e4);
      EXPECT_LE(gone, sweeps[i].max_distance);
      if (!hit || gone > 0) expect_clear_path(path, gone, pieces, sweeps[i].filter);
      if (!hit) {
        ++misses;
        continue;
      }
      const TruePiece& piece = piece_of(*hit, pieces);
      EXPECT_TRUE(piece.passes(sweeps[i].filter));
      if (gone == 0) {
        EXPECT_LT(path.gap(piece, 0).distance, kTouch);
        ++from_overlap;
      } else if (gone < 4 * half) {
        expect_on_both_surfaces(*hit, path, piece);
        ++pairs_met[{sweeps[i].shape.type, scene.shapes[scene.bodies[piece.body].shape].type}];
      }
    }
  }
  EXPECT_EQ(pairs_met.size(), 5 * 9);
  EXPECT_GT(from_overlap, 100);
  EXPECT_GT(misses, 100);
}

TEST(Overlaps, AgreeWithBruteForceOnRandomScenes) {
  std::size_t found = 0;
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const Scene scene = scene_of_every_shape(seed, 80, 4);
    const std::vector<TruePiece> pieces = true_pieces(scene);
    const std::vector<Sweep> sweeps = random_sweeps(seed, 400, 80, 4);
    const std::vector<Queries::Ids> lists = world_on_one_thread(scene).queries().overlap(at_their_starts(sweeps));
    for (std::size_t i = 0; i < sweeps.size(); ++i) {
      const TruePath path(sweeps[i]);
      std::set<std::uint32_t> surely;
      std::set<std::uint32_t> perhaps;
      for (const TruePiece& piece : pieces) {
        const double gap = piece.passes(sweeps[i].filter) ? path.least_gap(piece, 0) : 1;
        if (gap <= 0) surely.insert(piece.body);
        if (gap <= kTouch) perhaps.insert(piece.body);
      }
      ASSERT_THAT(lists[i], testing::AnyOf(testing::ElementsAreArray(surely), testing::ElementsAreArray(perhaps)))
          << "seed " << seed << ", overlap " << i;
      found += lists[i].size();
    }
  }
  EXPECT_GT(found, 1000);
}

// Each reaches 0.5 m from its origin along z.
std::vector<Shape> standing_shapes() {
  return {Shape::sphere(0.5), Shape::capsule(0.25, 0.25), Shape::box({0.5, 0.5, 0.5}), Shape::cylinder(0.5, 0.5),
          box_hull({0.5, 0.5, 0.5})};
}

// Each has its top at z = 0.
std::vector<Scene> floors() {
  return {alone(Shape::plane({0, 0, 1})), alone(Shape::box({50, 50, 1}), {.position = {0, 0, -1}}),
          alone(box_hull({50, 50, 1}, {0, 0, -1})), alone(Shape::cylinder(50, 1), {.position = {0, 0, -1}}),
          alone(Shape::heightfield(std::vector(21, std::vector(21, 0.0)), {0.7, 0.7}))};
}

template <class Check>
void on_each_floor(Check check) {
  for (const Scene& floor : floors()) {
    const World world = world_on_one_thread(floor);
    for (const Shape& shape : standing_shapes()) {
      SCOPED_TRACE(testing::Message() << type_name(shape.type) << " on " << static_cast<int>(floor.shapes[0].type));
      check(world.queries(), shape);
    }
  }
}

TEST(Sweeps, LandFlatOnAnyFloorFromNearAndFar) {
  on_each_floor([](Queries queries, const Shape& shape) {
    for (const double height : {0.501, 3.0, 1000.0}) {
      const Hit hit = queries.sweep({shape, {0.3, 0.1, height}, {}, {0, 0, -2}}).value();
      EXPECT_NEAR(hit.distance, height - 0.5, 1e-5 + 2e-7 * height);
      EXPECT_NEAR(hit.normal.z, 1, 1e-5);
      EXPECT_NEAR(hit.point.z, 0, 1e-5 + 4e-7 * height);
    }
    EXPECT_FALSE(queries.sweep({shape, {0.3, 0.1, 3}, {}, {0, 0, -1}, 2.499}));
  });
}

TEST(Sweeps, FromATouchHitOnlyIfTheyMoveInto) {
  on_each_floor([](Queries queries, const Shape& shape) {
    const auto towards = [&](Vec3 direction) { return queries.sweep({shape, {0.3, 0.1, 0.5}, {}, direction, 3}); };
    EXPECT_FALSE(towards({0, 0, 1}));
    EXPECT_FALSE(towards({1, 0.3, 0.01}));
    const Hit hit = towards({1, 0, -1}).value();
    EXPECT_NEAR(hit.distance, 0, 1e-5);
    EXPECT_NEAR(hit.normal.z, 1, 1e-5);
    EXPECT_THAT(queries.overlap({shape, {0.3, 0.1, 0.5}}), testing::ElementsAre(0));
    EXPECT_THAT(queries.overlap({shape, {0.3, 0.1, 0.501}}), testing::IsEmpty());
  });
}

TEST(Sweeps, SlideAlongAFaceThatTheyTouch) {
  on_each_floor([](Queries queries, const Shape& shape) {
    EXPECT_FALSE(queries.sweep({shape, {0.3, 0.1, 0.5}, {}, {1, 0.3, 0}, 3}));
  });
}

TEST(Sweeps, LandOnTiltedGroundOfAnySize) {
  Random random(9);
  for (const double size : {0.05, 1.0, 1e3}) {
    for (const Shape& ground :
         {Shape::box({size, size, size}), box_hull({size, size, size}), Shape::cylinder(2 * size, size),
          Shape::heightfield({{size, size}, {size, size}}, {2 * size, 2 * size})}) {
      const glm::dquat turn = random.rotation();
      const glm::dvec3 up = turn * glm::dvec3(0, 0, 1);
      const Scene scene = alone(ground, {.orientation = as_scene(turn)});
      const World world = world_on_one_thread(scene);
      for (std::size_t i = 0; i < 400; ++i) {
        const double own = size * (i % 2 == 0 ? 0.05 : 1e-4);
        const glm::dvec3 target = turn * (glm::dvec3(random.uniform(-0.5, 0.5), random.uniform(-0.5, 0.5), 1) * size);
        const glm::dvec3 back = normalize(up + 0.9 * random.direction());
        const Sweep sweep{random.shape(kConvexTypes.at(i % 5), 0.3 * own, own), as_scene(target + back * size),
                          as_scene(random.rotation()), as_scene(-back)};
        const Hit hit = world.queries().sweep(sweep).value();
        const TruePiece landed = TruePath(sweep).after(hit.distance);
        const glm::dvec3 lowest = reference::support({&landed.shape, landed.centre, landed.orientation}, -up);
        ASSERT_NEAR(dot(lowest, up), size, 2e-6 * size)
            << size << ", ground " << static_cast<int>(ground.type) << ", " << i;
        ASSERT_LT(distance(model::to_glm(hit.normal), up), 1e-3)
            << size << ", ground " << static_cast<int>(ground.type) << ", " << i;
      }
    }
  }
}

TEST(Sweeps, PassAMillimetreAboveAnyFloor) {
  on_each_floor([](Queries queries, const Shape& shape) {
    EXPECT_FALSE(queries.sweep({shape, {-60, -18, 0.501}, {}, {1, 0.3, 0}}));
  });
}

TEST(Sweeps, FromAnOverlapHitAtOnceWhicheverWayTheyGo) {
  on_each_floor([](Queries queries, const Shape& shape) {
    for (const double height : {0.499, 0.0}) {
      EXPECT_EQ(queries.sweep({shape, {0.25, 0.5, height}, {}, {0, 0, 1}}),
                (Hit{.part = queries.sweep({shape, {0.25, 0.5, height}, {}, {1, 0, 0}}).value().part,
                     .point = {0.25, 0.5, static_cast<float>(height)},
                     .normal = {0, 0, -1}}));
    }
  });
}

TEST(Overlaps, FindAShapeAtItsOwnPlaceAndAGrainInABoulder) {
  for (const Shape& body : standing_shapes()) {
    const World world = world_on_one_thread(alone(body));
    for (const Shape& shape : {body, Shape::sphere(1e-4), Shape::box({1e3, 1e3, 1e3})}) {
      EXPECT_THAT(world.queries().overlap({shape}), testing::ElementsAre(0)) << type_name(body.type);
      EXPECT_EQ(world.queries().sweep({.shape = shape, .direction = {1, 0, 0}}).value().distance, 0);
    }
  }
}

}  // namespace
}  // namespace scree::test
