#pragma once

#include <array>
#include <vector>

#include "host/reference/contact.h"

// Mass splitting (Tonge et al. 2012). Each contact is solved alone against its share of its two bodies, and the
// impulses of all contacts are then summed on the whole bodies.
namespace scree::reference {

struct PairTwist {
  Twist a;
  Twist b;

  PairTwist() = default;
  PairTwist(const std::vector<Twist>& all, Pair pair) : a(all[pair.a]), b(all[pair.b]) {}

  // Of b relative to a.
  [[nodiscard]] dvec3 at(const Contact::Point& point) const { return b.at(point.arm_b) - a.at(point.arm_a); }
};

// Over the points of one contact, in the stages that run once a step.
inline constexpr int kLocalSweeps = 8;

using PerPoint = std::array<double, 4>;

// A contact with its shares of two bodies.
class Constraint {
 public:
  Constraint(Contact& contact, const Mobility& share_of_a, const Mobility& share_of_b);

  [[nodiscard]] Contact& contact() const { return *contact_; }

  // Both change the points' impulses, and apply the changes to private copies of the two velocities.
  // Friction opposes sliding, within its cone.
  void solve_friction(std::vector<Impulse>& impulses, PairTwist& copies) const;
  // Normal impulses, which never pull, bring the normal speeds up to their targets. All the points move at once, so
  // that none is favoured and a body that lands flat stays flat.
  // A point falls short of its target by `softness` times the speed that its own impulse makes.
  void solve_normals(const PerPoint& targets, double softness, std::vector<Impulse>& impulses, PairTwist& copies) const;

 private:
  // The change of speed that a unit of impulse makes at a point.
  struct Response {
    double normal = 0;
    double tangent = 0;
  };

  void apply(const Contact::Point& point, const dvec3& impulse, PairTwist& copies) const;

  Contact* contact_;
  Mobility a_;
  Mobility b_;
  std::vector<Response> responses_;
};

// Shares out each body among its contacts: by count, and for the part `by_load` by their normal impulses.
std::vector<Constraint> split_masses(const std::vector<Contact*>& contacts, const std::vector<Mobility>& mobilities,
                                     double by_load);

// Impulses by constraint, then by point.
using Impulses = std::vector<std::vector<Impulse>>;

Impulses zero_impulses(const std::vector<Constraint>& constraints);

// What the impulses make of the whole bodies' twists.
std::vector<Twist> after_impulses(std::vector<Twist> twists, const std::vector<Constraint>& constraints,
                                  const Impulses& impulses, const std::vector<Mobility>& mobilities);

// Adds impulses that the bodies were given to their points' totals.
void count_as_delivered(const std::vector<Constraint>& constraints, const Impulses& impulses);

dvec3 clamp_length(const dvec3& vector, double limit);

}  // namespace scree::reference
