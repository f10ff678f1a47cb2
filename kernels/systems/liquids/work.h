#pragma once

#include "kernels/core/math/doubles.h"
#include "kernels/solve/coupling/exchange.h"
#include "kernels/systems/liquids/smoothing.h"

// The liquid system's arrays, as kernels see them.
namespace scree::kernels::liquid {

inline constexpr Index kMostNeighbours = 128;  // only a liquid that is crushed has more, and those are left out
inline constexpr Index kMostWalls = 4;
inline constexpr float kAdhesionRange = 3;
// In place of an excess. A wall has moved the particle, and whatever that compresses around it becomes excess.
inline constexpr float kPutThere = 2 * kHuge;
inline constexpr Index kResidualStripes = 16;
inline constexpr Index kStripe = 16;  // sums, so that each has a line of the cache

// Positions in the liquid's own counts. One that a launch covers is 0 unless that launch is due.
enum LiquidCount : Index {
  kUnsorted,  // the particles as the last substep left them
  kLoadedParticles,
  kKicked,
  kTakenBodies,
  kHandedBodies,
  kWantedParticles,
  kSubstepIsDue,
  // The rest are zeroed as a substep begins.
  kSurveyed,
  kCells,
  kSorted,
  kPadded,
  kProxies,
  kRuns,
  kLinks,
  kTouches,
  kTouchChunks,
  kDynamicChunks,
  kPoured,
  kGoneParticles,
  kAnyDynamicTouch,
  kLongestList,
  // The bits of positive floats.
  kFastest,
  kFastestPair,
  kStiffest,
  kMostPressed,  // its pressure over its density
  kLowCell,      // the complements of three, then three as they are
  kHighCell = kLowCell + 3,
  kLiquidCounts = kHighCell + 3,
};

// Only kernels of one thread write it.
struct LiquidPlan {
  // In steps from the start of this one.
  double time;
  double next_time;
  double end_time;  // of the exchange
  double age;       // of the world
  // In the bodies' substeps.
  Index first;  // of the exchange
  Index end;
  float interval;  // s, of the exchange
  float last_interval;
  float let_out;        // the share of its compression that this substep takes from a particle
  float span;           // s; the pressure solver takes this times the effort of iterations
  Index substeps_left;  // at most
  float longest;        // s, that this substep may be
  float h;              // s
  Index stages;         // of diffusion
  float effort;
  Index iterations;  // these two are in this step
  Index substeps;
  Index gone;    // particles, in the last substep
  Index low[3];  // of the grid
  Index extent[3];
  Index sides[3];
};

// A body as the liquid sees it. See proxies.h.
struct alignas(32) Proxy {
  enum Role : Index { kAbsent, kPlane, kWall, kGrain };

  SpatialMobility mobility;  // it is known for a dynamic body
  Vec3 centre;
  Index role;
  Float4 orientation;
  float radius;
  float volume;
  float inset;  // by which its surface is taken to lie further in
  float unit;   // of its sums, for an impulse of 1
  float arm;    // of its sums, for a moment
  float mass;
  Vec3 normal;  // these two are of a plane
  Index is_still;
  Index is_round;  // it has no flat side
  Spatial<float> velocity;
  Spatial<float> first_velocity;  // in this exchange
  Spatial<float> held;            // its outer product is taken off the mobility
  float give;                     // the share of its mobility that is left
  float doubt;                    // from 0 to 1, that what bore its last load would bear another
  Spatial<float> support;         // in the last exchange
  Spatial<float> acceleration;
  Spatial<float> steering;         // a velocity that only moves it
  Spatial<float> impulse;          // from the liquid, in this exchange
  Spatial<float> earlier_impulse;  // in this step
  Index spare[3];

  [[nodiscard]] SCREE_INLINE bool is_dynamic() const { return mobility.is_known != 0; }
  [[nodiscard]] SCREE_INLINE Spatial<float> answer(const Spatial<float>& push) const {
    return (mobility * push - held * dot(held, push)) * give;
  }
};

// A body's sums over its touches, as whole numbers, so that their order does not count.
enum ProxySum : Index {
  kImpulseSum = 0,
  kMomentSum = 3,
  kSlopeSum = 6,
  kDragSum,
  kCoverSum,
  kForceSum,
  kProxySums = kForceSum + 3
};

// A body near a particle.
struct alignas(16) Touch {
  enum Flag : Index {
    kOfWall = 1,
    kOfDynamic = 2,
    kOfFilm = 4,  // it acts on the body alone
    kOfGrain = 8,
  };

  Vec3 normal;     // towards the particle
  float slope;     // of the density that it adds; in a narrow gap it may be negative
  Vec3 arm;        // from the body's centre
  float drag;      // the force for a unit of speed
  Vec3 velocity;   // of the surface, less that of a dynamic body
  float distance;  // to a wall; of a grain, the particle's weight in buoyancy.h
  Vec3 impulse;    // on the body, in the last stage
  Index body;
  Vec3 force;  // on the particle, with that of its last pressure
  Index particle : 28;
  Index flags : 4;

  [[nodiscard]] SCREE_INLINE bool is(Index all) const { return (flags & all) == all; }
};

struct alignas(8) BodyLink {
  Index body;
  Index next;
};

struct alignas(8) TouchRange {
  Index first;
  Index count;  // the walls come first
};

// A particle's tiled record.
struct ParticleFields {
  static constexpr Index kPressure =
      0;  // before that, the unseen rate; then the share that the substep begins by adding
  static constexpr Index kExcess = 1;
  static constexpr Index kInverseMass = 2;
  static constexpr Index kSource = 3;  // the density from bodies; then the compression; then the rate that it asks for
  static constexpr Index kGain = 4;    // the change of pressure for a unit of that rate
  static constexpr Index kWallGradient = 5;
  static constexpr Index kCount = 8;
};

// The longest of a lane's worth of lists.
struct alignas(4) NeighbourCounts {
  std::uint16_t near;  // these come first
  std::uint16_t all;
};

template <Index kTile>
struct LiquidWork {
  Span<const LiquidParams> params;
  Span<const LiquidSource> sources;
  Span<Index> counts;
  Span<Whole> residuals;   // the first of each stripe
  Span<LiquidPlan> plans;  // one
  // These last through a step.
  Span<LiquidParticle> unsorted;  // while the particles are sorted, it is spare()
  Span<Index> unsorted_ids;
  Span<float> felt;     // the pressure that it reports
  Span<Proxy> proxies;  // by body
  // These last through a substep, and the first go by sorted particle.
  Span<Twist> motion;   // the position and the last pressure; the velocity and the inverse mass, then the viscosity
  Span<Float4> places;  // the known acceleration and the viscosity; then the position and the last change of pressure
  Span<Index> ids;
  Span<float> shear;  // the part of its stress that spare() has no room for
  Span<float> pool;
  Span<Index> neighbours;  // in tiles, `stride` for each. A lane's list is filled up with the particle itself.
  Span<NeighbourCounts> neighbour_counts;
  Span<TouchRange> touch_ranges;
  Span<Touch> touches;
  Span<Whole> sums;  // kProxySums for each body
  Index stride = 0;
  bool is_periodic = false;
  bool has_tension = false;

  [[nodiscard]] SCREE_INLINE const LiquidParams& setup() const { return *params.readable(0, 1); }
  [[nodiscard]] SCREE_INLINE const LiquidPlan& plan() const { return *plans.readable(0, 1); }
  [[nodiscard]] SCREE_INLINE LiquidPlan& change_plan() const { return *plans.writable(0, 1); }
  [[nodiscard]] SCREE_INLINE Count count(Index which, std::size_t most) const {
    return {counts.data() + which, static_cast<Index>(most)};
  }
  [[nodiscard]] SCREE_INLINE Count tiles() const { return count(kPadded, motion.size()); }
  [[nodiscard]] SCREE_INLINE Span<Twist> spare() const {
    return {reinterpret_cast<Twist*>(unsorted.data()), unsorted.size()};
  }
  [[nodiscard]] SCREE_INLINE const LiquidSource& source(Index id) const {
    return *sources.readable(source_of(sources, id), 1);
  }
  // Beside what a particle and a wall may travel in the substep.
  [[nodiscard]] SCREE_INLINE float wall_reach() const {
    return has_tension ? kAdhesionRange : WallShare::kRange + 0.05F;
  }
  SCREE_INLINE void note_most(Index which, float value) const { counts.atomic_max(which, bit_cast<Index>(value)); }
  [[nodiscard]] SCREE_INLINE float most(Index which) const { return bit_cast<float>(counts[which]); }

  template <class T>
  [[nodiscard]] SCREE_INLINE TiledRow<T, kTile> fields(Index particle) const {
    return {pool, 0, ParticleFields::kCount, particle};
  }

  // Of the nearest images.
  template <class T>
  [[nodiscard]] SCREE_INLINE Wide3<T> nearest(const Wide3<T>& offset) const {
    if (!is_periodic) return offset;
    const Wide3<T> rounder = widen<T>(Vec3(12582912.0F));
    return offset - ((offset * widen<T>(setup().per_period) + rounder) - rounder) * widen<T>(setup().period);
  }
  [[nodiscard]] SCREE_INLINE Vec3 nearest(Vec3 offset) const { return narrow(nearest(widen(offset))); }

  [[nodiscard]] SCREE_INLINE std::size_t list_of(Index particle) const {
    return std::size_t{particle / kTile} * stride * kTile + particle % kTile;
  }

  // visit(the next neighbour of each of a lane's worth of particles)
  template <class T, class Visit>
  SCREE_INLINE void each_listed(Index first, Index count, Visit visit) const {
    const std::size_t list = list_of(first);
    // A CPU's own prefetcher loses its way between lists that it reads only in part.
    const Span<const float> ahead{reinterpret_cast<const float*>(neighbours.data()), neighbours.size()};
    for (Index k = 0; k < count; ++k) {
      Lanes<T>::prefetch(ahead, list + std::size_t{2 * stride + k} * kTile);
      visit(neighbours.readable(list + std::size_t{k} * kTile, Lanes<T>::kWidth));
    }
  }
  // FindNeighbours counts for at most eight lanes at once.
  template <class T>
  [[nodiscard]] SCREE_INLINE Index longest(Index first, std::uint16_t NeighbourCounts::*which) const {
    const Index count = neighbour_counts[first].*which;
    return Lanes<T>::kWidth > 8 ? max(count, Index{neighbour_counts[first + 8].*which}) : count;
  }
  template <class T, class Visit>
  SCREE_INLINE void each_neighbour(Index first, Visit visit) const {
    each_listed<T>(first, longest<T>(first, &NeighbourCounts::all), visit);
  }
  // It may also visit others.
  template <class T, class Visit>
  SCREE_INLINE void each_near(Index first, Visit visit) const {
    each_listed<T>(first, longest<T>(first, &NeighbourCounts::near), visit);
  }

  // of_particle(particle, its touches) for each of a lane's worth of particles, or 0 where it has none.
  template <class T, class OfParticle>
  [[nodiscard]] SCREE_INLINE auto over_touches(Index first, OfParticle of_particle) const {
    using Value = decltype(of_particle(first, TouchRange{}));
    Value values[Lanes<T>::kWidth];
    for (Index lane = 0; lane < Lanes<T>::kWidth; ++lane) {
      const TouchRange range = touch_ranges[first + lane];
      values[lane] = range.count > 0 ? of_particle(first + lane, range) : Value{};
    }
    if constexpr (sizeof(Value) == sizeof(Twist)) {
      return gather_part<T>(0, [&](Index lane) { return &values[lane]; });
    } else {
      return Lanes<T>::gather4([&](Index lane) { return &values[lane]; });
    }
  }
};

// Stage k, from 1, of the recurrence of Chebyshev's polynomials of the fourth kind, after Lottes (2022). With steps of
// the inverse of the largest eigenvalue, n stages damp every mode, and take the slow ones as far as gone(n) plain ones.
struct Chebyshev {
  float momentum;
  float step;

  SCREE_INLINE explicit Chebyshev(Index stage) {
    const auto k = static_cast<float>(stage);
    momentum = stage > 1 ? (2 * k - 3) / (2 * k + 1) : 0;
    step = (8 * k - 4) / (2 * k + 1);
  }
  static SCREE_INLINE float gone(Index stages) {
    return static_cast<float>(stages) * static_cast<float>(stages + 1) * (2.0F / 3);
  }
};

}  // namespace scree::kernels::liquid
