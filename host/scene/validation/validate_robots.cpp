#include "host/scene/validation/validate_joints.h"

namespace scree::model {

namespace {

void require_within(const Checker& at, std::string_view field, std::uint64_t first, std::uint64_t count,
                    std::uint64_t low, std::uint64_t size) {
  if (first < low || first + count > low + size) at.fail(field, "it names a body or a joint that is not the robot's");
}

void check_tree(const Checker& at, const Robot& robot) {
  constexpr std::array kTypes{JointType::kBall, JointType::kBall, JointType::kHinge, JointType::kSlider,
                              JointType::kFixed};
  std::size_t positions = 0;
  std::size_t velocities = 0;
  for (const RobotJoint& node : robot.tree) {
    require_within(at, "tree", node.body, 1, robot.first_body, robot.bodies);
    positions += position_count(node.type);
    velocities += velocity_count(node.type);
    if (node.type == RobotJointType::kFree) continue;
    require_within(at, "tree", node.joint, 1, robot.first_joint, robot.joints);
    const Joint& joint = at.scene.joints[node.joint];
    if (joint.a != node.body || joint.type != kTypes.at(static_cast<std::size_t>(node.type)))
      at.fail("tree", fmt::format("joint {} is of another type, or its `a` is another body", node.joint));
  }
  const auto fits = [&](const RobotKeyframe& key) {
    return key.positions.size() == positions && key.velocities.size() == velocities &&
           key.controls.size() == robot.actuators.size();
  };
  if (!fits(robot.start) || !std::ranges::all_of(robot.keyframes, fits))
    at.fail("keyframes", "one has too many or too few numbers");
}

}  // namespace

void check_robots(const Scene& scene) {
  for (std::size_t i = 0; i < scene.robots.size(); ++i) {
    const Checker at{scene, {Part::kRobot, i}};
    const Robot& robot = scene.robots[i];
    check_fields(at, robot);
    require_within(at, "bodies", robot.first_body, robot.bodies, 0, scene.bodies.size());
    require_within(at, "joints", robot.first_joint, robot.joints, 0, scene.joints.size());
    if (robot.passive_loads.size() > robot.bodies) at.fail("passive_loads", "there are more than it has bodies");
    check_tree(at, robot);
    for (const RobotLink& link : robot.links) {
      if (link.body) require_within(at, "links", *link.body, std::max(link.bodies, 1U), robot.first_body, robot.bodies);
    }
    for (const Actuator& actuator : robot.actuators)
      require_within(at, "actuators", actuator.joint, 1, robot.first_joint, robot.joints);
  }
}

}  // namespace scree::model
