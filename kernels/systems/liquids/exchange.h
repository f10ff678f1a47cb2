#pragma once

#include "kernels/core/shapes/bounds.h"
#include "kernels/systems/liquids/proxies.h"

// The liquid's side of an exchange with the bodies.
namespace scree::kernels::liquid {

// In the liquid's units.
struct BodyStance {
  Vec3 centre;
  Quat orientation;
  Spatial<float> velocity;
};

template <Index kTile>
struct Exchange {
  WorldView world;
  LiquidWork<kTile> work;

  [[nodiscard]] SCREE_INLINE BodyStance stance_of(Index body, const BodyInStep& now) const {
    const LiquidParams& setup = work.setup();
    const Wide3<double> centre = exact_centre(world.bodies, body) + widen<double>(now.shift) - setup.origin;
    return {narrow(rounded(centre * (1 / setup.spacing))),
            now.orientation,
            {widen(now.velocity.linear.xyz() * setup.per_spacing), widen(now.velocity.angular.xyz())}};
  }

  [[nodiscard]] SCREE_INLINE Spatial<float> weight_of(const Proxy& proxy) const {
    return {widen(work.setup().gravity * proxy.mass), widen(Vec3(0))};
  }

  // The lag, the support and the load of an exchange that lasted so long, now that the body has caught up.
  [[nodiscard]] SCREE_INLINE Coupling compare(Index body, const BodyStance& now, float interval) const {
    const Proxy& proxy = *work.proxies.readable(body, 1);
    if (!proxy.is_dynamic()) return {};
    const Spatial<float> load = proxy.impulse * (1 / interval);
    const Spatial<float> unheld = proxy.mobility * (weight_of(proxy) + load);
    const Spatial<float> support = (now.velocity - proxy.first_velocity) * (1 / interval) - unheld;
    // A floor answers a change of load at once, and a spring does not.
    const float excess = dot(load, unheld + proxy.support);
    const bool is_telling = abs(excess) > 0.02F * dot(load, unheld) + kTiny;
    const float answered = is_telling ? dot(load, proxy.support - support) / excess : 0;
    const float doubt = is_telling ? (answered > 0.5F ? proxy.doubt - 0.1F : 1) : proxy.doubt;
    Coupling own{{pack(work.nearest(proxy.centre - now.centre)),
                  pack(rotation_between(now.orientation, proxy.orientation.quat()))},
                 packed(support),
                 packed(load),
                 {},
                 {}};
    own.support.linear.w = max(doubt, 0.0F);
    return own;
  }

  [[nodiscard]] SCREE_INLINE Twist in_newtons(const Spatial<float>& impulse, float time) const {
    const double spacing = work.setup().spacing;
    const double force = spacing * spacing * spacing * spacing / time;
    return twist_of({doubled(impulse.linear) * force, doubled(impulse.angular) * (force * spacing)});
  }
};

// Over bodies, as an exchange begins.
template <Index kTile>
struct TakeBodies : Exchange<kTile> {
  using Exchange<kTile>::world;
  using Exchange<kTile>::work;

  SolverView<kTile> solver;
  Span<const float> volumes;  // by shape
  bool follows_solver;        // else the state is up to date
  bool integrates_particles;
  bool any_joints;

  SCREE_HD void operator()(Index body) const {
    const LiquidPlan& plan = work.plan();
    Proxy& proxy = *work.proxies.writable(body, 1);
    const BodyTraits traits = world.bodies.traits[body];
    const Surface& surface = world.surface_of(body);
    if (!traits.exists() || surface.group == 0 || (surface.mask & 1U) == 0) {
      proxy = {};
      return;
    }
    const bool is_first = plan.last_interval == 0;
    const BodyStance now =
        this->stance_of(body, is_first || !follows_solver ? as_stored(world, body)
                                                          : in_solver(world, solver, body, integrates_particles));
    const Coupling last = is_first ? world.bodies.immersion[body] : this->compare(body, now, plan.last_interval);
    const Spatial<float> earlier = is_first ? Spatial<float>::zero() : proxy.earlier_impulse + proxy.impulse;
    describe(body, now, proxy);
    proxy.earlier_impulse = earlier;
    if (!traits.has(kDynamicBody)) return;
    give_mass(body, proxy);
    proxy.support = spatial(last.support);
    const bool is_jointed = follows_solver ? (world.notes[body] & kJointed) != 0 : any_joints;
    proxy.doubt = is_jointed ? last.support.linear.w : 0;
    foresee(spatial(last.load), is_jointed, proxy);
    steer(spatial(last.lag), proxy);
  }

 private:
  SCREE_INLINE void describe(Index body, const BodyStance& now, Proxy& proxy) const {
    const LiquidParams& setup = work.setup();
    const Shape shape = world.shape_of(body).scaled(setup.per_spacing);
    const float scale = world.bodies.position[body].w * setup.per_spacing;
    proxy = {};
    proxy.centre = now.centre;
    proxy.orientation = pack(now.orientation);
    proxy.velocity = proxy.first_velocity = now.velocity;
    proxy.radius = shape.bounding_radius;
    proxy.volume = volumes[world.bodies.traits[body].shape] * scale * scale * scale;
    const bool is_small = !is_ground(shape.kind) && is_grain(proxy.volume, proxy.radius);
    proxy.role = shape.kind == ShapeKind::kPlane ? Proxy::kPlane : (is_small ? Proxy::kGrain : Proxy::kWall);
    proxy.arm = shape.kind == ShapeKind::kPlane ? 1024 : max(proxy.radius, 1.0F);
    proxy.unit = kImpulseUnit / setup.most_density;
    proxy.is_round = shape.kind == ShapeKind::kSphere || shape.kind == ShapeKind::kCapsule ? 1 : 0;
    proxy.is_still = most_speed(now.velocity, 1) == 0 ? 1 : 0;
    if (proxy.role == Proxy::kPlane) proxy.normal = now.orientation * shape.size;
    if (proxy.role != Proxy::kWall) return;
    // A wall's share of the density suits a flat one. A curved one would displace too much, by its mean curvature.
    const Aabb box = own_bounds(world.shapes, shape);
    const Vec3 size = box.high - box.low;
    proxy.inset = min(0.06F * (size.x + size.y + size.z) / max(dot(size, Vec3(size.y, size.z, size.x)), kTiny), 0.25F);
  }

  SCREE_INLINE void give_mass(Index body, Proxy& proxy) const {
    const SpatialMobility own =
        mobility_of(world, body, proxy.orientation.quat(), world.bodies.immersion.readable(body, 1)->held);
    const auto spacing = static_cast<float>(work.setup().spacing);
    const float volume = spacing * spacing * spacing;
    const auto mixed = [&](const Wide3<float>& part) { return part * volume * spacing; };
    proxy.mobility = {own.linear * volume,
                      own.angular * volume * (spacing * spacing),
                      mixed(own.by_x),
                      mixed(own.by_y),
                      mixed(own.by_z),
                      1,
                      0};
    proxy.give = 1;
    proxy.mass = 1 / (world.bodies.inverse_mass[body].w * volume);
    proxy.unit = max(kImpulseUnit / proxy.mass, proxy.unit);
  }

  // Its acceleration, and how far it gives way if it is pushed as it last was.
  SCREE_INLINE void foresee(const Spatial<float>& load, bool is_jointed, Proxy& proxy) const {
    const Spatial<float>& support = proxy.support;
    const Spatial<float> pushed = proxy.mobility * load;
    const Spatial<float> fall = proxy.mobility * this->weight_of(proxy);
    // A soft joint pulls on as it did, whatever the load. Taken for a stiff one, it would throw a light bucket about.
    if (proxy.doubt > 0.45F) {
      proxy.acceleration = fall + support;
      return;
    }
    const float work_done = dot(load, pushed);
    const float blocked = work_done > kTiny ? -dot(load, support) / work_done : 0;
    const float held = blocked > 0.5F ? min(blocked, 0.98F) : 0;
    // One that lies still is held every way.
    const float stir = most_speed(proxy.velocity, proxy.radius) / work.plan().interval;
    if (!is_jointed && held > 0.9F && proxy.role == Proxy::kWall && stir < 0.02F * most_speed(pushed, proxy.radius)) {
      proxy.give = 0.02F;
      proxy.acceleration = (fall + support) * proxy.give;
      return;
    }
    // Only what holds it against its loads is expected again, and not a blow.
    const float size = most_speed(support, proxy.radius);
    const float most = most_speed(fall + pushed, proxy.radius) + length_of(fall.linear);
    // A light body that is held would ring against the liquid's inertia, unless its proxy gives a little.
    const float liquid_mass = 3 * work.setup().most_density * proxy.radius * proxy.radius * proxy.radius;
    const float kept =
        work_done > 0 && proxy.role == Proxy::kWall ? min(0.5F + proxy.mass / (proxy.mass + liquid_mass), 1.0F) : 1;
    proxy.acceleration = fall + support * (size > most ? kept * most / size : kept);
    if (held == 0) return;
    proxy.held = pushed * sqrt(held / work_done);
    proxy.acceleration = proxy.acceleration - pushed * (held * dot(load, proxy.acceleration) / work_done);
  }

  SCREE_INLINE void steer(const Spatial<float>& lag, Proxy& proxy) const {
    constexpr float kJump = 0.1F;  // that no particle can be passed by
    const float apart = most_speed(lag, proxy.radius);
    if (apart <= kJump || proxy.role == Proxy::kGrain) return;
    const Spatial<float> left = lag * (1 - kJump / apart);
    proxy.centre += narrow(left.linear);
    proxy.orientation = pack(turned_by(narrow(left.angular), proxy.orientation.quat()));
    proxy.steering = left * (-1 / work.plan().interval);
  }
};

// Over bodies, once the liquid has come to the end of an exchange.
template <Index kTile>
struct HandLoads : Exchange<kTile> {
  SCREE_HD void operator()(Index body) const {
    const Proxy& proxy = *this->work.proxies.readable(body, 1);
    this->world.exchanges.writable(body, 1)->liquid_load =
        proxy.is_dynamic() ? this->in_newtons(proxy.impulse, this->work.plan().interval) : Twist{};
  }
};

// Over bodies, after they have been committed.
template <Index kTile>
struct CommitImmersion : Exchange<kTile> {
  SCREE_HD void operator()(Index body) const {
    const Proxy& proxy = *this->work.proxies.readable(body, 1);
    Coupling own = this->compare(body, this->stance_of(body, as_stored(this->world, body)), this->work.plan().interval);
    own.mean_load = this->in_newtons(proxy.earlier_impulse + proxy.impulse, this->world.params.readable(0, 1)->dt);
    if (this->world.links.has(body)) own.held = this->world.exchanges.readable(body, 1)->held;
    this->world.bodies.immersion.set(body, own);
  }
};

}  // namespace scree::kernels::liquid
