#include "host/reference/joints.h"

#include <algorithm>
#include <cmath>

#include "host/model/vectors.h"
#include "host/reference/solver.h"

namespace scree::reference {
namespace {

constexpr double kJointRecovery = 0.1;  // the share of an error that is taken out in a substep
constexpr int kMostJointSweeps = 200;
constexpr double kSettledSpeed = 1e-7;

JointGeometry geometry_of(const LiveJoint& joint, const std::vector<RigidBody>& bodies) {
  const Joint& given = joint.model.given;
  const double near = given.type == JointType::kHinge ? joint.state.position : 0;
  return measure_joint(joint.model, bodies[given.a], given.b ? bodies[*given.b] : RigidBody{}, near);
}

void subtract(Measure& from, double share, const Measure& other) {
  from.of_a += -share * other.of_a;
  from.of_b += -share * other.of_b;
}

Vec3 moved_by(const Vec3& vector, const dvec3& change) {
  return {vector.x + change.x, vector.y + change.y, vector.z + change.z};
}

double closing_speed(double room, double h) { return room > 0 ? room / h : std::max(kJointRecovery * room / h, -3.0); }

}  // namespace

void LiveJoint::measure(const std::vector<RigidBody>& bodies) {
  const Measure coordinate = geometry_of(*this, bodies).coordinate;
  state.position = coordinate.value;
  state.velocity =
      coordinate.rate(bodies[model.given.a].velocity, model.given.b ? bodies[*model.given.b].velocity : Twist{});
}

JointSubstep::JointSubstep(Step& step) : step_(&step) {
  for (LiveJoint& joint : step.joints) {
    if (joint.state.status != JointStatus::kHolding) continue;
    const JointGeometry geometry = geometry_of(joint, step.bodies);
    joint.state.position = geometry.coordinate.value;
    blocks_.push_back({&joint, joint.model.given.a, joint.model.given.b.value_or(step.bodies.size()), geometry.arm});
    add_rows(blocks_.back(), geometry);
  }
}

void JointSubstep::add_drive(Block& block, const Measure& coordinate, const Motor& drive) const {
  const double h = step_->substep();
  const std::optional<JointLimits>& limits = block.joint->model.given.settings.limits;
  const double most = drive.max_effort.value_or(1e300 / h) * h;
  double speed = drive.velocity;
  // A motor of unlimited effort would push through its own stop.
  if (drive.mode == MotorMode::kVelocity && !drive.max_effort && limits) {
    speed = std::min(std::max(speed, -closing_speed(coordinate.value - limits->lower, h)),
                     closing_speed(limits->upper - coordinate.value, h));
  }
  add_row(block, {coordinate, {}, speed, 0, -most, most, true});
  if (drive.mode == MotorMode::kVelocity) return;
  Row& added = block.rows.back();
  const bool servo = drive.mode == MotorMode::kServo;
  const double stiffness = servo ? drive.stiffness : 0;
  const double mobility = coupling(block, added, added);
  // The spring is explicit while that is stable, and a damper too weak to matter stands in for none.
  const double damping = (servo ? drive.damping : 0) + (stiffness * h * h * mobility > 0.25 ? stiffness * h : 1e-30);
  const double pull = servo ? stiffness * (drive.position - coordinate.value) + drive.damping * drive.velocity : 0;
  added.target += (drive.effort + pull) / damping - drive.velocity;
  added.give = 1 / (damping * h);
}

void JointSubstep::add_rows(Block& block, const JointGeometry& geometry) const {
  const double h = step_->substep();
  const Measure& coordinate = geometry.coordinate;
  const JointSettings& settings = block.joint->model.given.settings;
  for (const Measure& held : geometry.held) {
    add_row(block, {held, {}, -kJointRecovery * held.value / h});
    block.held = block.rows.size();
  }
  if (const std::optional<Motor> drive = drive_of(block.joint->model)) add_drive(block, coordinate, *drive);
  const auto add_stop = [&](const Measure& measure, double way, double stop) {
    const double closing = closing_speed(way * (stop - measure.value), h);
    add_row(block, {measure, {}, way * closing, 0, way > 0 ? -1e300 : 0, way > 0 ? 0 : 1e300});
  };
  if (settings.swing) add_stop(geometry.swing, 1, *settings.swing);
  if (!settings.limits) return;
  add_stop(coordinate, -1, settings.limits->lower);
  add_stop(coordinate, 1, settings.limits->upper);
}

// Each row is made orthogonal to the held ones before it, in the metric of the masses, so one sweep solves a joint.
void JointSubstep::add_row(Block& block, Row row) const {
  const auto in_solver = [&](std::size_t body, const Twist& weights) {
    if (body == step_->bodies.size() || !step_->start[body].dynamic()) return weights;
    return Twist{weights.linear,
                 inertia_power(step_->start[body], 0.5) * inertia_power(step_->bodies[body], -0.5) * weights.angular};
  };
  row.in_solver = {0, in_solver(block.a, row.measure.of_a), in_solver(block.b, row.measure.of_b)};
  for (std::size_t i = 0; i < block.held; ++i) {
    const Row& held = block.rows[i];
    const double share = coupling(block, row, held) / coupling(block, held, held);
    subtract(row.measure, share, held.measure);
    subtract(row.in_solver, share, held.in_solver);
    row.target -= share * held.target;
  }
  block.rows.push_back(row);
}

Twist JointSubstep::response(std::size_t body, const Twist& impulse) const {
  if (body == step_->bodies.size()) return {};
  const Mobility& mobility = step_->mobilities[body];
  return {mobility.inverse_mass * impulse.linear, mobility.inverse_inertia * impulse.angular};
}

double JointSubstep::coupling(const Block& block, const Row& row, const Row& other) const {
  return row.in_solver.rate(response(block.a, other.in_solver.of_a), response(block.b, other.in_solver.of_b));
}

void JointSubstep::solve(std::vector<Twist>& velocities, std::vector<Twist>& free) {
  const auto push = [&](std::size_t body, const Twist& impulse) {
    if (body == velocities.size()) return;
    velocities[body] += response(body, impulse);
    free[body] += response(body, impulse);
  };
  double largest = 1;
  for (int sweep = 0; sweep < kMostJointSweeps && largest > kSettledSpeed; ++sweep) {
    largest = 0;
    for (Block& block : blocks_) {
      for (Row& row : block.rows) {
        const double mobility = coupling(block, row, row);
        const double rate =
            row.in_solver.rate(velocities[block.a], block.b == velocities.size() ? Twist{} : velocities[block.b]);
        const double wanted = (row.target - rate + mobility * row.impulse) / (mobility + row.give);
        const double change = std::clamp(wanted, row.least, row.most) - row.impulse;
        row.impulse += change;
        push(block.a, change * row.in_solver.of_a);
        push(block.b, change * row.in_solver.of_b);
        largest = std::max(largest, std::abs(change) * mobility);
      }
    }
  }
}

void JointSubstep::finish() {
  const double h = step_->substep();
  const double dt = step_->settings.dt;
  for (const Block& block : blocks_) {
    JointState& state = block.joint->state;
    Twist on_a;
    for (const Row& row : block.rows) {
      on_a += row.impulse * row.measure.of_a;
      if (row.drives) state.effort += row.impulse / dt;
    }
    const dvec3 moment = on_a.angular - cross(block.arm, on_a.linear);
    const JointSettings& settings = block.joint->model.given.settings;
    const bool breaks = length(on_a.linear) / h > settings.break_force.value_or(1e300) ||
                        length(moment) / h > settings.break_torque.value_or(1e300);
    state.force = moved_by(breaks ? Vec3{} : state.force, on_a.linear / (breaks ? h : dt));
    state.torque = moved_by(breaks ? Vec3{} : state.torque, moment / (breaks ? h : dt));
    if (breaks) state.status = JointStatus::kBroken;
  }
}

}  // namespace scree::reference
