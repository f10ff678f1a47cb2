#pragma once

#include "kernels/core/math/block.h"
#include "kernels/core/math/doubles.h"

// Impulses that have bounds. Each wants `rest` less its resistance times the change of its velocity. A round of the
// solver takes it as either getting that or staying at a bound, and then revises whichever was wrong.
namespace scree::kernels {

inline constexpr double kUnbounded = 1e200;
inline constexpr double kLeastSpeed = 1e-6;  // m/s or rad/s: a row that is off by less stays as it is

template <class D>
struct ClampedRow {
  D resistance;
  D rest;
  D least;
  D most;
  D bound;  // the one that it is at: -1 or 1, or else 0
  D impulse;
  D warm;  // the last substep's impulse

  // One that only pushes, if `side` is 1, or only pulls. Its velocity may change by `slack` against that.
  SCREE_INLINE void set_stop(double side, D own_resistance, D slack, D start) {
    resistance = own_resistance;
    rest = start - D(side) * resistance * slack;
    least = D(side > 0 ? 0 : -kUnbounded);
    most = D(side > 0 ? kUnbounded : 0);
    bound = select(D(side) * start > D(0.0), D(0.0), D(-side));
  }

  [[nodiscard]] SCREE_INLINE D live_resistance() const { return select(bound == D(0.0), resistance, D(0.0)); }
  [[nodiscard]] SCREE_INLINE D impulse_at(D change) const {
    return select(bound == D(0.0), rest - resistance * change, select(bound > D(0.0), most, least));
  }

  // Returns the lanes in which it has changed. From one bound to the other it goes by way of neither.
  SCREE_INLINE MaskOf<D> revise(D change) {
    const D zero(0.0);
    const D wanted = rest - resistance * change;
    const D margin = resistance * D(kLeastSpeed);
    const MaskOf<D> leaves =
        both(least<most, select(bound > zero, most - wanted, wanted - least)> min(margin, D(0.5) * (most - least)));
    const D next = select(bound == zero, select(wanted > most, D(1.0), select(wanted < least, D(-1.0), zero)),
                          select(leaves, zero, bound));
    const MaskOf<D> changed = abs(next - bound) > zero;
    bound = next;
    return changed;
  }
};

// Against sliding, rolling or spinning: an impulse within a subspace, whose size has a limit. The methods take the
// projection onto that subspace, and the resistance of one that sticks.
struct Friction {
  using Vector = Wide3<double>;
  using Matrix = Symmetric3<double>;

  Vector rest;
  Vector direction;  // of the impulse while it slips, else 0
  double limit;
  double share;  // of what it wants across `direction`, which it gets
  Vector impulse;
  Vector warm;
  // Friction that slips changes the load that limits it, and a leg's nearly undoes itself. The secant through the last
  // two rounds gives by how much: what the load allows falls by `feedback` for each unit that the limit rises.
  double feedback;
  double kept_feedback;  // of the last substep
  double last_limit;
  double last_most;

  // While it slips, the limit may trail its load by this share. The next substep makes up for it.
  static constexpr double kLag = 0.05;

  // `velocity` is that before the change.
  SCREE_INLINE void aim(const Matrix& span, double resistance, const Vector& velocity, const Vector& start,
                        double most) {
    rest = span * (start - velocity * resistance);
    feedback = kept_feedback;
    const double last = length_of(start);
    const bool slips = !(last < (1 - 1.2 * kLag) * most);
    limit = slips && last < 2 * most ? relaxed(last, most) : most;
    last_limit = -1;
    slips ? slip(rest) : stick();
  }

  SCREE_INLINE void keep() {
    warm = impulse;
    kept_feedback = feedback;
  }

  [[nodiscard]] SCREE_INLINE Matrix live_resistance(const Matrix& span, double resistance) const {
    return (span + outer(direction) * -1.0) * (share * resistance);
  }
  [[nodiscard]] SCREE_INLINE Vector impulse_at(const Matrix& span, double resistance, const Vector& change) const {
    const Vector wanted = rest - span * change * resistance;
    return direction * limit + (wanted - direction * dot(direction, wanted)) * share;
  }

  // Newton's method, but that it sticks before it turns back. `most` is what this round's load allows. Returns whether
  // it has changed.
  SCREE_INLINE bool revise(const Matrix& span, double resistance, const Vector& change, double most, double tolerance,
                           Index round) {
    constexpr double kTolerance = 0.01;
    // The two need not settle. With a fixed limit the problem is convex.
    constexpr Index kRoundsThatFollow = 6;
    // After these it is a drag that has the right size at this velocity, which converges slowly but surely.
    constexpr Index kNewtonRounds = 14;
    const bool slips = limit > 0 && most > 0 && dot(direction, direction) > 0;
    if (slips && last_limit >= 0 && abs(limit - last_limit) > kTolerance * limit)
      feedback = clamp((last_most - most) / (limit - last_limit), 0.0, 2.0);
    last_limit = slips ? limit : -1;
    last_most = most;
    if (slips) most = abs(most - limit) < kLag * most ? limit : relaxed(limit, most);
    if (round > kRoundsThatFollow) most = limit;
    if (share == 1 && dot(direction, direction) == 0) limit = most;  // which does not yet matter
    const Vector wanted = rest - span * change * resistance;
    const double size = length_of(wanted);
    const Vector right = size > most ? wanted * (most / size) : wanted;
    if (!(length_of(right - impulse) > kTolerance * most + tolerance)) return false;
    const bool turns_back = limit > 0 && dot(wanted, direction) < 0;
    limit = most;
    most > 0 && (size <= most || turns_back) ? stick() : slip(wanted);
    if (round > kNewtonRounds) direction = {};
    return true;
  }

 private:
  [[nodiscard]] SCREE_INLINE double relaxed(double from, double to) const {
    return from + (to - from) / (1 + feedback);
  }

  SCREE_INLINE void stick() {
    direction = {};
    share = 1;
  }

  SCREE_INLINE void slip(const Vector& wanted) {
    const double size = max(max(length_of(wanted), limit), double{kTiny});
    direction = wanted * (1 / size);
    share = limit / size;
  }
};

}  // namespace scree::kernels
