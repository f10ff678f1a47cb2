#include "host/scene/robot/assembly.h"

#include <fmt/format.h>

#include "host/base/field_error.h"
#include "host/scene/robot/joint_inertia.h"
#include "host/scene/robot/link_bodies.h"
#include "host/scene/validation/validate_joints.h"

namespace scree::robot {

namespace {

// The joints, actuators and tables of a robot whose bodies are in the scene.
class Assembly {
 public:
  Assembly(const Description& robot, const RobotFile& options, Scene& scene, scene_file::SceneFiles& files)
      : robot_(robot),
        options_(options),
        scene_(scene),
        made_{.name = options.name,
              .first_body = static_cast<std::uint32_t>(scene.bodies.size()),
              .first_joint = static_cast<std::uint32_t>(scene.joints.size())},
        base_{model::to_glm(options.position), model::unit(options.orientation)},
        states_(robot, base_),
        start_(states_.start(options)),
        posture_(posture_of(robot, base_, start_)),
        at_reference_(posture_of(robot, base_, states_.reference())),
        bodies_(robot, options, posture_, scene, files) {}

  Robot finish() && {
    bodies_.add_contact_rules();
    for (std::size_t link = 1; link < robot_.links.size(); ++link) add_link(link);
    for (const Sum& gear : robot_.gears) add_sum(gear, {.rest_position = gear.holds});
    for (const Sum& tendon : robot_.tendons) {
      const JointSettings& own = tendon.settings;
      if (own.limits || own.stiffness + own.damping + own.armature + own.friction > 0)
        tendons_[tendon.name] = add_sum(tendon, own);
    }
    for (const Drive& drive : robot_.drives) add_drive(drive);
    for (const Loop& loop : robot_.loops) add_loop(loop);
    made_.bodies = static_cast<std::uint32_t>(scene_.bodies.size()) - made_.first_body;
    made_.joints = static_cast<std::uint32_t>(scene_.joints.size()) - made_.first_joint;
    made_.passive_loads = bodies_.passive_loads(made_.first_body);
    made_.start = start_;
    for (std::size_t key = 0; key < robot_.keyframes.size(); ++key) made_.keyframes.push_back(states_.keyframe(key));
    for (const auto& [topic, note] : robot_.notes) made_.notes.push_back(note);
    return std::move(made_);
  }

 private:
  // Contacts are left to the exclusions. A name that MJCF lets two kinds of things share stays with the first.
  std::uint32_t add_joint(const Where& where, Joint joint) {
    joint.name = joint_names_.insert(joint.name).second ? name_in_scene(options_, joint.name) : "";
    joint.settings.collide = true;
    check(where, joint);
    return scene_.add(std::move(joint));
  }

  void check(const Where& where, const Joint& joint) const {
    try {
      model::check_joint({scene_, {model::Part::kJoint}}, joint);
    } catch (const model::FieldError& error) {
      where.fail(error.message_at("joint"));
    }
  }

  void add_link(std::size_t link) {
    const Link& given = robot_.links[link];
    const RobotLink& frame = made_.links.emplace_back(bodies_.frame(link));
    std::optional<std::uint32_t> parent = bodies_.carrier(given.parent);
    for (std::size_t k = 0; k < given.freedoms.size(); ++k)
      add_freedom(link, k, std::exchange(parent, bodies_.after(link, k)));
    if (!frame.body || scene_.bodies[*frame.body].type != BodyType::kDynamic) return;
    for (std::uint32_t body = *frame.body + (given.freedoms.empty() ? 0 : 1); body < *frame.body + frame.bodies; ++body)
      made_.tree.push_back(
          {.body = body, .joint = add_joint(given.where, {.type = JointType::kFixed, .a = body, .b = parent})});
  }

  void add_freedom(std::size_t link, std::size_t k, std::optional<std::uint32_t> parent) {
    const Freedom& freedom = robot_.links[link].freedoms[k];
    const JointSettings& settings = freedom.settings;
    RobotJoint& node = made_.tree.emplace_back(RobotJoint{
        .name = freedom.name, .type = freedom.type, .body = bodies_.after(link, k), .limits = settings.limits});
    const double position = start_.positions[std::exchange(positions_, positions_ + position_count(freedom.type))];
    if (freedom.type == RobotJointType::kFree) {
      if (parent || robot_.links[link].freedoms.size() > 1)
        freedom.where.fail("a free joint must be its body's only one, on a child of the world");
      if (settings.stiffness + settings.damping + settings.armature + settings.friction > 0)
        freedom.where.fail(
            "stiffness, damping, armature and friction on a free joint are not supported; use <freejoint>, which takes "
            "no defaults");
      return;
    }
    const Transform& before = posture_[link][k].pose;
    const Transform& pose = posture_[link][k + 1].pose;
    Joint joint{freedom.name,
                JointType::kBall,
                node.body,
                parent,
                model::to_api(pose * freedom.anchor),
                {},
                model::to_api(pose.orientation * freedom.axis),
                settings};
    if (freedom.type == RobotJointType::kBall) {
      node.rest =
          model::to_api((parent ? conjugate(model::unit(scene_.bodies[*parent].orientation)) : glm::dquat(1, 0, 0, 0)) *
                        before.orientation);
      if (settings.stiffness > 0 && std::abs(dot(before.orientation, pose.orientation)) < 1 - 1e-12)
        freedom.where.fail("a ball joint with a stiffness must start with no turn");
    } else {
      joint.type = freedom.type == RobotJointType::kHinge ? JointType::kHinge : JointType::kSlider;
      joint.position = position;
      if (options_.joint_positions.contains(freedom.name) && settings.limits &&
          !(settings.limits->lower - 1e-3 <= position && position <= settings.limits->upper + 1e-3))
        freedom.where.fail(
            fmt::format("joint_positions: {} is outside this joint's limits of {:.4g} to {:.4g}; angles are in radians",
                        position, settings.limits->lower, settings.limits->upper));
      if (joint.type == JointType::kSlider)
        joint.anchor = model::to_api(pose * (posture_[link].back().pose.inverse() * bodies_.centre(link)));
    }
    joints_[{link, k}] = node.joint = add_joint(freedom.where, joint);
  }

  std::uint32_t add_sum(const Sum& sum, const JointSettings& settings) {
    Joint gear{.name = sum.name, .type = JointType::kGear, .settings = settings};
    for (const auto& [name, ratio] : sum.terms) {
      const Coordinate& term = states_.coordinate(sum.where, name);
      gear.terms.push_back({joints_.at({term.link, term.freedom}), ratio});
    }
    return add_joint(sum.where, gear);
  }

  // A coordinate has one motor, so each further actuator gets a gear of its own.
  std::uint32_t joint_for(const Drive& drive, const Sum& target, std::optional<JointLimits>& efforts) {
    std::optional<std::uint32_t> own;
    if (drive.is_on_tendon) {
      if (tendons_.contains(drive.target)) own = tendons_[drive.target];
    } else {
      const Coordinate& at = states_.coordinate(drive.where, drive.target);
      own = joints_.at({at.link, at.freedom});
      efforts = robot_.links[at.link].freedoms[at.freedom].efforts;
    }
    if (own && !scene_.joints[*own].settings.motor) return *own;
    if (efforts) drive.where.fail("a second actuator on a joint with an actuatorfrcrange is not supported");
    return add_sum(target, {});
  }

  void add_drive(const Drive& drive) {
    const auto tendon = std::ranges::find(robot_.tendons, drive.target, &Sum::name);
    if (drive.is_on_tendon && tendon == robot_.tendons.end())
      drive.where.fail(fmt::format("there is no tendon {}", model::in_quotes(drive.target)));
    const Sum target = drive.is_on_tendon ? *tendon : Sum{drive.where, drive.name, {{drive.target, 1}}};
    double length = 0;
    std::vector<std::pair<Coordinate, double>> terms;
    for (const auto& [name, ratio] : target.terms) {
      const Coordinate& at = states_.coordinate(target.where, name);
      length += drive.gear * ratio * start_.positions[at.position];
      terms.emplace_back(at, drive.gear * ratio);
    }
    if (drive.damping_ratio > 0 && !inertia_) inertia_.emplace(robot_, at_reference_);
    const double inertia = inertia_ ? inertia_->of(terms) : 0;
    double& control = start_.controls[made_.actuators.size()];
    if (drive.starts_in_place) control = length;
    const double held = drive.controls ? std::clamp(control, drive.controls->lower, drive.controls->upper) : control;
    const double squared = drive.gear * drive.gear;
    Motor motor{
        .mode = MotorMode::kServo,
        .effort = drive.gear * (drive.gain * held + drive.bias[0]),
        .stiffness = -drive.bias[1] * squared + 0.0,
        .damping = (2 * drive.damping_ratio * std::sqrt(std::abs(drive.gain) * inertia) - drive.bias[2]) * squared};
    std::optional<JointLimits> efforts;
    const std::uint32_t joint = joint_for(drive, target, efforts);
    if (drive.forces) {
      const auto [lower, upper] = std::minmax({drive.gear * drive.forces->lower, drive.gear * drive.forces->upper});
      efforts = efforts ? JointLimits{std::max(lower, efforts->lower), std::min(upper, efforts->upper)}
                        : JointLimits{lower, upper};
    }
    if (efforts) motor.max_effort = efforts->upper;
    if (efforts && efforts->lower != -efforts->upper) motor.min_effort = efforts->lower;
    scene_.joints[joint].settings.motor = motor;
    check(drive.where, scene_.joints[joint]);
    made_.actuators.push_back({drive.name, joint, drive.gear * drive.gain, drive.controls, held});
  }

  void add_loop(Loop loop) {
    const auto is_dynamic = [&](std::size_t link) { return !robot_.links[bodies_.head(link)].freedoms.empty(); };
    if (bodies_.head(loop.a) == bodies_.head(loop.b) || !(is_dynamic(loop.a) || is_dynamic(loop.b))) return;
    const Transform from_b = at_reference_[loop.b].back().pose.inverse() * at_reference_[loop.a].back().pose;
    const Transform on_a = posture_[loop.a].back().pose * Transform{loop.anchor.value_or(glm::dvec3(0))};
    const Transform on_b =
        posture_[loop.b].back().pose *
        (loop.anchor_b ? Transform{*loop.anchor_b} : from_b * Transform{loop.anchor.value_or(glm::dvec3(0))});
    if (!loop.anchor && (glm::distance(on_a.position, on_b.position) > 1e-4 ||
                         std::abs(dot(on_a.orientation, on_b.orientation)) < 1 - 1e-8))
      loop.where.fail("the robot starts with this weld open; start it in a pose that closes it");
    const bool swaps = !is_dynamic(loop.a);
    Joint joint{loop.name, loop.anchor ? JointType::kBall : JointType::kFixed,
                bodies_.carrier(swaps ? loop.b : loop.a).value_or(0), bodies_.carrier(swaps ? loop.a : loop.b),
                model::to_api((swaps ? on_b : on_a).position)};
    if (loop.anchor) joint.anchor_b = model::to_api((swaps ? on_a : on_b).position);
    add_joint(loop.where, joint);
  }

  const Description& robot_;
  const RobotFile& options_;
  Scene& scene_;
  Robot made_;
  Transform base_;
  States states_;
  RobotKeyframe start_;
  Posture posture_;
  Posture at_reference_;
  LinkBodies bodies_;
  std::optional<JointInertia> inertia_;
  std::size_t positions_ = 0;                                            // of the freedoms so far
  std::map<std::pair<std::size_t, std::size_t>, std::uint32_t> joints_;  // by link and freedom
  std::map<std::string, std::uint32_t> tendons_;
  std::set<std::string> joint_names_;
};

}  // namespace

std::optional<Vec3> append_robot(Scene& scene, const RobotFile& options, const std::filesystem::path& folder,
                                 scene_file::SceneFiles& files) {
  model::check_argument(
      scene, [] { return "robot"; },
      [&](const model::Checker& at) {
        model::check_fields(at, options);
        if (options.material) at.check_index("material", *options.material, scene.materials.size(), "materials");
        if (options.file.empty() || options.file.find('\0') != std::string::npos)
          at.fail("file", "expected the path of a file");
      });
  const Element root = read_xml(folder / options.file, files);
  if (root.tag != "robot" && root.tag != "mujoco")
    root.fail("expected the <robot> of a URDF file, or the <mujoco> of an MJCF file");
  if (root.tag == "mujoco" && (options.floating || options.servo))
    Where{root.where.file}.fail(
        R"("floating" and "servo" are for URDF; an MJCF file has its own joints and actuators)");
  const Description robot = root.tag == "robot" ? read_urdf(root, options, folder) : read_mjcf(root, files);
  scene.robots.push_back(Assembly(robot, options, scene, files).finish());
  return robot.gravity ? std::optional(model::to_api(*robot.gravity)) : std::nullopt;
}

void move_robots_joints(Scene& scene, std::uint32_t by) {
  for (Robot& robot : scene.robots) {
    robot.first_joint += by;
    for (RobotJoint& node : robot.tree) node.joint += node.type == RobotJointType::kFree ? 0 : by;
    for (Actuator& actuator : robot.actuators) actuator.joint += by;
    for (Joint& joint : std::span(scene.joints).subspan(robot.first_joint, robot.joints)) {
      for (GearTerm& term : joint.terms) term.joint += by;
    }
  }
}

}  // namespace scree::robot
