#include "host/scene/robot/posture.h"

#include <fmt/format.h>

#include "host/base/field_error.h"
#include "host/base/suggest.h"

namespace scree::robot {

namespace {

glm::dvec3 vector_at(const double* numbers) { return {numbers[0], numbers[1], numbers[2]}; }
glm::dquat turn_at(const double* numbers) { return model::unit(Quat{numbers[0], numbers[1], numbers[2], numbers[3]}); }

void put(const glm::dvec3& v, double* numbers) { std::ranges::copy(std::array{v.x, v.y, v.z}, numbers); }
void put(const glm::dquat& q, double* numbers) { std::ranges::copy(std::array{q.x, q.y, q.z, q.w}, numbers); }

Stage moved(const Stage& before, const Freedom& freedom, const double* position, const double* velocity) {
  if (freedom.type == RobotJointType::kFree) {
    const Transform pose{vector_at(position), turn_at(position + 3)};
    return {pose, vector_at(velocity), pose.orientation * vector_at(velocity + 3)};
  }
  const double travel = *position - freedom.reference;
  if (freedom.type == RobotJointType::kSlider) {
    const Transform pose = before.pose * Transform{freedom.axis * travel};
    return {pose, before.velocity_at(pose.position) + pose.orientation * freedom.axis * *velocity, before.spin};
  }
  const bool is_ball = freedom.type == RobotJointType::kBall;
  const glm::dquat turn = is_ball ? turn_at(position) : model::turn_about(freedom.axis, travel);
  const Transform pose = before.pose * Transform{freedom.anchor - turn * freedom.anchor, turn};
  const glm::dvec3 spin = pose.orientation * (is_ball ? vector_at(velocity) : freedom.axis * *velocity);
  return {pose, before.velocity_at(pose.position) + glm::cross(spin, pose.position - pose * freedom.anchor),
          before.spin + spin};
}

}  // namespace

Posture posture_of(const Description& robot, const Transform& base, const RobotKeyframe& state) {
  Posture posture{{{base}}};
  const double* position = state.positions.data();
  const double* velocity = state.velocities.data();
  for (const Link& link : std::span(robot.links).subspan(1)) {
    const Stage parent = posture[link.parent].back();
    const Transform pose = parent.pose * link.pose;
    std::vector<Stage>& stages = posture.emplace_back(1, Stage{pose, parent.velocity_at(pose.position), parent.spin});
    for (const Freedom& freedom : link.freedoms) {
      stages.push_back(moved(stages.back(), freedom, position, velocity));
      position += position_count(freedom.type);
      velocity += velocity_count(freedom.type);
    }
  }
  return posture;
}

std::vector<Mass> borne_masses(const Description& robot, const Posture& posture) {
  std::vector<Mass> borne(robot.links.size());
  for (std::size_t i = borne.size(); i-- > 1;) {
    borne[i] = borne[i] + robot.links[i].mass.moved(posture[i].back().pose);
    borne[robot.links[i].parent] = borne[robot.links[i].parent] + borne[i];
  }
  return borne;
}

States::States(const Description& robot, const Transform& base) : robot_(robot), base_(base) {
  std::vector<Transform> poses{base};
  std::set<std::string> names;
  std::vector<double>& positions = reference_.positions;
  for (std::size_t index = 1; index < robot.links.size(); ++index) {
    const Link& link = robot.links[index];
    poses.push_back(poses[link.parent] * link.pose);
    for (std::size_t k = 0; k < link.freedoms.size(); ++k) {
      const Freedom& freedom = link.freedoms[k];
      if (!freedom.name.empty() && !names.insert(freedom.name).second)
        freedom.where.fail("an earlier joint has this name");
      const std::size_t first = positions.size();
      positions.resize(first + position_count(freedom.type), freedom.reference);
      reference_.velocities.resize(reference_.velocities.size() + velocity_count(freedom.type));
      if (freedom.type == RobotJointType::kFree) put(poses.back().position, &positions[first]);
      if (freedom.type <= RobotJointType::kBall) {
        put(freedom.type == RobotJointType::kFree ? poses.back().orientation : glm::dquat(1, 0, 0, 0),
            &positions[positions.size() - 4]);
      } else if (!freedom.name.empty()) {
        coordinates_.emplace(freedom.name, Coordinate{index, k, first});
      }
    }
  }
  reference_.controls.resize(robot.drives.size());
}

RobotKeyframe States::keyframe(std::size_t index) const {
  const auto& [where, given] = robot_.keyframes[index];
  RobotKeyframe key = reference_;
  key.name = given.name;
  for (const auto& [list, name] :
       {std::pair(&RobotKeyframe::positions, "qpos"), std::pair(&RobotKeyframe::velocities, "qvel"),
        std::pair(&RobotKeyframe::controls, "ctrl")}) {
    if ((given.*list).size() > (key.*list).size())
      where.fail(fmt::format("<key>: {} has {} numbers, and the model has {}", name, (given.*list).size(),
                             (key.*list).size()));
    std::ranges::copy(given.*list, (key.*list).begin());
  }
  std::size_t end = 0;
  std::size_t velocity = 0;
  for (const Link& link : robot_.links) {
    for (const Freedom& freedom : link.freedoms) {
      end += position_count(freedom.type);
      if (freedom.type == RobotJointType::kFree)
        put(base_.orientation * vector_at(&key.velocities[velocity]), &key.velocities[velocity]);
      velocity += velocity_count(freedom.type);
      if (freedom.type > RobotJointType::kBall || end - position_count(freedom.type) >= given.positions.size())
        continue;
      if (end > given.positions.size()) where.fail("<key>: qpos ends within a joint");
      double* turn = &key.positions[end - 4];
      std::rotate(turn, turn + 1, turn + 4);
      if (std::all_of(turn, turn + 4, [](double part) { return part == 0; })) turn[3] = 1;  // as MuJoCo takes it
      if (freedom.type == RobotJointType::kBall) continue;
      put(base_.orientation * turn_at(turn), turn);
      put(base_ * vector_at(turn - 3), turn - 3);
    }
  }
  return key;
}

RobotKeyframe States::start(const RobotFile& options) const {
  const Where file{robot_.links.front().where.file};
  RobotKeyframe start = reference_;
  if (!options.keyframe.empty()) {
    std::vector<std::string_view> names;
    names.reserve(robot_.keyframes.size());
    for (const auto& [where, key] : robot_.keyframes) names.emplace_back(key.name);
    const auto found = std::ranges::find(names, options.keyframe);
    if (found == names.end()) file.fail(scene_file::unknown_word("keyframe", options.keyframe, names));
    start = keyframe(static_cast<std::size_t>(found - names.begin()));
  }
  for (const auto& [name, position] : options.joint_positions) {
    if (!(std::abs(position) <= 1e6))
      file.fail(fmt::format("joint_positions: that of {} is not within ±1e6", model::in_quotes(name)));
    start.positions[coordinate(file, name).position] = position;
  }
  // A joint that follows another starts in step with it, and so does one that leads a joint that was given.
  for (const Sum& gear : robot_.gears) {
    const auto is_given = [&](const auto& term) { return options.joint_positions.contains(term.first); };
    if (!options.keyframe.empty() && std::ranges::none_of(gear.terms, is_given)) continue;
    const auto free = std::ranges::find_if_not(gear.terms, is_given);
    if (free == gear.terms.end() || free->second == 0) continue;
    double lack = gear.holds.value_or(0);
    for (const auto& [name, ratio] : gear.terms) lack -= ratio * start.positions[coordinate(gear.where, name).position];
    start.positions[coordinate(gear.where, free->first).position] += lack / free->second;
  }
  return start;
}

const Coordinate& States::coordinate(const Where& user, const std::string& name) const {
  if (const auto found = coordinates_.find(name); found != coordinates_.end()) return found->second;
  std::vector<std::string_view> names;
  names.reserve(coordinates_.size());
  for (const auto& entry : coordinates_) names.emplace_back(entry.first);
  user.fail(scene_file::unknown_word("hinge or slider", name, names));
}

}  // namespace scree::robot
