#include "host/scene/robot/joint_inertia.h"

namespace scree::robot {

void JointInertia::add(const glm::dvec3& spin, const glm::dvec3& velocity, std::size_t& last, const Mass& borne,
                       double armature) {
  constexpr double kLeast = 1e-12;  // for what has no mass
  Axis& own = axes_.emplace_back(Axis{spin, velocity, last});
  last = axes_.size() - 1;
  const auto at_centre = [&](const Axis& axis) { return axis.velocity + glm::cross(axis.spin, borne.centre); };
  for (std::size_t i = last; i > 0; i = axes_[i].parent)
    own.row.push_back(glm::dot(axes_[i].spin, borne.inertia * spin) +
                      borne.mass * glm::dot(at_centre(axes_[i]), at_centre(own)));
  own.row[0] += armature + kLeast;
}

JointInertia::JointInertia(const Description& robot, const Posture& posture) {
  const std::vector<Mass> borne = borne_masses(robot, posture);
  std::vector<std::size_t> last(robot.links.size());
  for (std::size_t link = 1; link < last.size(); ++link) {
    last[link] = last[robot.links[link].parent];
    for (std::size_t k = 0; const Freedom& freedom : robot.links[link].freedoms) {
      const Transform& pose = posture[link][k + 1].pose;
      for (std::size_t i = 0; i < velocity_count(freedom.type); ++i) {
        const glm::dvec3 axis =
            pose.orientation *
            (freedom.type <= RobotJointType::kBall ? glm::dmat3(1)[static_cast<int>(i % 3)] : freedom.axis);
        const bool slides = freedom.type == RobotJointType::kSlider || i >= 3;
        add(slides ? glm::dvec3(0) : axis, slides ? axis : glm::cross(pose * freedom.anchor, axis), last[link],
            borne[link], freedom.settings.armature);
      }
      last_axes_[{link, k++}] = last[link];
    }
  }
  for (std::size_t k = axes_.size(); k-- > 1;) {
    std::vector<double>& row = axes_[k].row;
    for (std::size_t up = 1, i = axes_[k].parent; i > 0; ++up, i = axes_[i].parent) {
      const double share = row[up] / row[0];
      for (std::size_t j = up; j < row.size(); ++j) axes_[i].row[j - up] -= share * row[j];
      row[up] = share;
    }
  }
}

double JointInertia::of(const std::vector<std::pair<Coordinate, double>>& terms) const {
  std::vector<double> efforts(axes_.size());
  for (const auto& [at, ratio] : terms) efforts[last_axes_.at({at.link, at.freedom})] += ratio;
  double mobility = 0;
  for (std::size_t k = axes_.size(); k-- > 1;) {
    mobility += efforts[k] * efforts[k] / axes_[k].row[0];
    for (std::size_t up = 1, i = axes_[k].parent; i > 0 && efforts[k] != 0; ++up, i = axes_[i].parent)
      efforts[i] -= axes_[k].row[up] * efforts[k];
  }
  return mobility > 0 ? 1 / mobility : 0;
}

}  // namespace scree::robot
