#pragma once

#include "host/scene/robot/description.h"

namespace scree::robot {

// What the parts of an MJCF file have in common: the compiler's settings and the classes of defaults.
class Mjcf {
 public:
  explicit Mjcf(const Element& root);

  Description result;

  // The children of all its sections with this tag.
  [[nodiscard]] std::vector<const Element*> within(std::string_view section) const;
  [[nodiscard]] const Attributes& compiler() const { return compiler_; }
  // With the defaults of its class, or else of `inherited`, that have one of these tags.
  Attributes with_defaults(const Element& element, std::string_view tags, const std::string& inherited = "main");

  [[nodiscard]] double radians() const { return radians_; }
  [[nodiscard]] Transform pose_of(const Attributes& given) const;
  // From attributes such as "range" and "limited".
  [[nodiscard]] std::optional<JointLimits> limits_of(const Attributes& given, std::string_view range,
                                                     std::string_view flag, double unit = 1) const;

 private:
  struct Class {
    std::string parent;
    std::vector<const Element*> elements{};
  };

  void add_class(const Element& element, const std::string& parent);
  [[nodiscard]] glm::dquat orientation_of(const Element& element) const;

  const Element& root_;
  Element no_compiler_;
  Attributes compiler_;
  double radians_;  // in one of its units
  std::map<std::string, Class> classes_{{"main", {}}};
};

void read_bodies(Mjcf& file, const Element& root, scene_file::SceneFiles& files);
// Tendons, equalities, contact filters, actuators and keyframes, once the bodies have been read.
void read_couplings(Mjcf& file);

// The short way.
glm::dquat turn_z_to(const glm::dvec3& direction);

}  // namespace scree::robot
