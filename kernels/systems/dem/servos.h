#pragma once

#include "kernels/systems/dem/grains.h"

// Walls that hold a force, and a periodic cell that holds a stress. Each moves at the speed that would take out a share
// of the error in one beat if the grains stood still, so neither has a gain to tune.
namespace scree::kernels {

inline constexpr float kServoShare = 0.5F;
// Of the last beat's speed. Without it, a wall that has to keep moving would fall short by what its dashpots resist.
inline constexpr float kServoMemory = 0.9F;

template <Index kTile>
struct DriveServos {
  WorldView world;
  Grains<kTile> grains;
  Span<const ServoSpec> servos;

  SCREE_HD void operator()(Index i) const {
    const ServoSpec servo = servos[i];
    const Index body = world.find_body(servo.id);
    if (body == kNoIndex || !world.bodies.traits[body].has(kServoBody)) return;
    const Vec3 velocity = world.bodies.velocity[body].linear.xyz();
    const float last = dot(velocity, servo.direction);
    float speed = servo.later_speed;
    if (world.age_of(world.world_of(body)) < servo.steps) {
      const Float4 load = grains.slots.template peek<float>(body).linear;
      const float wanted = servo.force + (servo.stress > 0 ? servo.stress * area_of(body, servo.direction) : 0.0F);
      const float lacking = kServoShare * (wanted + dot(load.xyz(), servo.direction));
      const float change =
          abs(lacking) < 2 * servo.most_speed * load.w ? lacking / load.w : 2 * sign(lacking) * servo.most_speed;
      speed = clamp(kServoMemory * last + change, -servo.most_speed, servo.most_speed);
    }
    world.bodies.velocity.writable(body, 1)->linear =
        pack((velocity - servo.direction * last) + servo.direction * speed);
  }

 private:
  [[nodiscard]] SCREE_INLINE float area_of(Index body, Vec3 direction) const {
    const Basis<float> basis = basis_about(widen(direction));
    return room_along(body, narrow(basis.first)) * room_along(body, narrow(basis.second));
  }

  // The period along an axis, or the distance between the planes that face each other along it; else 0.
  [[nodiscard]] SCREE_INLINE float room_along(Index body, Vec3 axis) const {
    constexpr float kAligned = 0.999F;
    if (world.is_periodic() && largest(abs(axis)) > kAligned) {
      const float period = dot(narrow(rounded(world.periodic().now.size)), abs(axis));
      if (period > 0) return period;
    }
    float low = -kHuge;
    float high = kHuge;
    const Places planes = world.params_of(world.world_of(body)).planes;
    for (Index i = planes.first; i < planes.end_within(world.planes.size()); ++i) {
      const Index plane = world.planes[i];
      if (!world.bodies.traits[plane].exists()) continue;
      const float facing = dot(world.bodies.orientation[plane].quat() * world.shape_of(plane).size, axis);
      const float at = dot(offset_between(world.bodies, body, plane), axis);
      if (facing > kAligned) low = max(at, low);
      if (facing < -kAligned) high = min(at, high);
    }
    return high - low < 0.5F * kHuge ? max(high - low, 0.0F) : 0.0F;
  }
};

// The virial along each axis and then the resistance, in whole units, so that the order of adding does not matter.
// Groups of rows add to several copies of them, so that few wait for each other.
struct VirialSums {
  using Whole = unsigned long long;  // NOLINT(google-runtime-int): the type of CUDA's atomics
  static constexpr Index kCopies = 16;
  static constexpr Index kWords = 4 * kCopies;
  static constexpr double kUnits = 1U << 30U;  // in what is wanted

  static SCREE_INLINE double per_joule(const PeriodicCell& cell) {
    return kUnits / (largest(cell.drive.stress) * (cell.now.size.x * cell.now.size.y * cell.now.size.z));
  }
};

template <Index kTile>
struct SumVirials {
  static constexpr Index kGroup = kSavesBytes<kTile> ? 16 : 512;

  WorldView world;
  Grains<kTile> grains;
  Span<VirialSums::Whole> sums;

  SCREE_HD void operator()(Index group) const {
    constexpr double kRounder = 6755399441055744;
    constexpr double kMost = 0x1p53;  // that is exact
    const double scale = VirialSums::per_joule(world.periodic());
    const double scales[4] = {scale, scale, scale, scale * world.periodic().drive.most_rate};
    double own[4] = {};
    const auto add = [&](Index first, Index end) {
      for (Index i = max(first, group * kGroup); i < min(end, (group + 1) * kGroup); ++i) {
        const TiledRow<float, kTile> fields{grains.virials.pool, 0, Virials<kTile>::kFields, i};
        SCREE_UNROLL
        for (Index k = 0; k < 4; ++k) own[k] += (fields.get(k) * scales[k] + kRounder) - kRounder;
      }
    };
    add(0, grains.joints);
    add(grains.first_virial, grains.first_virial + world.counters[kRows]);
    SCREE_UNROLL
    for (Index k = 0; k < 4; ++k) {
      sums.atomic_add(4 * (group % VirialSums::kCopies) + k,
                      static_cast<std::int64_t>(min(max(own[k], -kMost), kMost)));
    }
  }
};

struct ClearVirialSums {
  Span<VirialSums::Whole> sums;

  SCREE_HD void operator()() const {
    for (Index i = 0; i < VirialSums::kWords; ++i) sums.set(i, 0);
  }
};

// A world whose cell deforms has a pack of its own.
struct DeformCell {
  WorldView world;
  Span<VirialSums::Whole> sums;
  Beats beats;

  SCREE_HD void operator()() const {
    PeriodicCell& cell = *world.cell.writable(0, 1);
    const CellDrive& drive = cell.drive;
    const Wide3<double> virial{total(0), total(1), total(2)};
    const double resistance = total(3);
    ClearVirialSums{sums}();
    const bool has_begun = world.age_of(0) >= drive.first_step;
    const auto rate_along = [&](int axis) {
      float rate = has_begun ? drive.strain_rate[axis] : 0.0F;
      if (rate == 0 && drive.stress[axis] > 0) {
        const double excess = virial[axis] - VirialSums::kUnits * (drive.stress[axis] / largest(drive.stress));
        const float change = drive.most_rate * rounded(kServoShare * excess / max(resistance, 1.0));
        rate = clamp(kServoMemory * cell.now.strain_rate[axis] + change, -drive.most_rate, drive.most_rate);
      }
      return rate < 0 && cell.now.size[axis] < drive.least_size ? 0.0F : rate;
    };
    const double h = beats.now(world.counters).drift * world.params.readable(0, 1)->substep;
    CellState& now = cell.now;
    now.strain_rate = {rate_along(0), rate_along(1), rate_along(2)};
    now.shear_rate = has_begun ? drive.shear_rate : 0.0F;
    now.shift += h * (now.strain_rate.x * now.shift + now.shear_rate * now.size.z);
    now.size = now.size + now.size * widen<double>(now.strain_rate) * h;
    if (abs(now.shift) > 0.5 * now.size.x) now.shift -= sign(now.shift) * now.size.x;
    cell.update();
  }

 private:
  [[nodiscard]] SCREE_INLINE double total(Index k) const {
    VirialSums::Whole sum = 0;
    for (Index i = k; i < VirialSums::kWords; i += 4) sum += sums[i];
    return static_cast<double>(static_cast<std::int64_t>(sum));
  }
};

}  // namespace scree::kernels
