#include "host/sim/staging/staged_robot.h"

#include "host/model/vectors.h"
#include "host/sim/staging/staged_bodies.h"
#include "scree/robots.h"

namespace scree {

static_assert(static_cast<int>(kernels::NodeKind::kFixed) == static_cast<int>(RobotJointType::kFixed));
static_assert(static_cast<int>(kernels::RobotPart::kContactForces) == static_cast<int>(RobotField::kContactForces));

StagedRobots stage_robot(const Robot& robot, const Model& model) {
  const auto centre_of = [&](std::uint32_t body) {
    return model.shapes[model.bodies[body].shape].centre * model.bodies[body].scale;
  };
  StagedRobots staged;
  staged.instances = {
      {0, robot.first_body, robot.bodies, robot.first_joint, robot.joints, 0, size_of(robot.tree), 0, 0, 0}};
  for (const RobotJoint& node : robot.tree) {
    staged.nodes.push_back(
        {node.type == RobotJointType::kFree ? to_float4(centre_of(node.body)) : to_float4(model::unit(node.rest)),
         static_cast<kernels::NodeKind>(node.type), node.body - robot.first_body, node.joint - robot.first_joint});
  }
  for (const RobotLink& link : robot.links) {
    staged.frames.push_back({to_float4(model::unit(link.orientation)),
                             model::to_glm(link.position) - (link.body ? centre_of(*link.body) : glm::dvec3(0)),
                             link.body ? *link.body - robot.first_body : kernels::kNoIndex,
                             link.body ? link.bodies : 0});
  }
  for (const Actuator& actuator : robot.actuators) {
    const JointLimits range = actuator.range.value_or(JointLimits{-kernels::kHuge, kernels::kHuge});
    staged.actuators.push_back({actuator.joint - robot.first_joint, static_cast<float>(actuator.gain),
                                static_cast<float>(range.lower), static_cast<float>(range.upper),
                                static_cast<float>(actuator.start)});
  }
  for (const ModelBody& body : std::span(model.bodies).subspan(robot.first_body, robot.bodies))
    staged.inverse_masses.push_back(inverse_mass_of(body));
  return staged;
}

kernels::RobotInstance append_robot(const StagedRobots& one, StagedRobots& all) {
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
    return size_of(to) - size_of(from);
  };
  kernels::RobotInstance instance = one.instances.front();
  instance.first_node = append(all.nodes, one.nodes);
  instance.first_frame = append(all.frames, one.frames);
  instance.first_actuator = append(all.actuators, one.actuators);
  instance.first_mass = append(all.inverse_masses, one.inverse_masses);
  return instance;
}

}  // namespace scree
