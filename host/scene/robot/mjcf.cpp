#include "host/scene/robot/mjcf.h"

#include <fmt/format.h>
#include <numbers>

#include "host/base/field_error.h"

namespace scree::robot {

namespace {

constexpr std::string_view kOrientations = "quat axisangle xyaxes zaxis euler";
constexpr std::string_view kSoftness =
    "solref solimp solreflimit solimplimit solreffriction solimpfriction solmix margin gap";

// The attributes that each tag may have. Those that change the physics are read or refused where it is used.
std::string attributes_of(std::string_view tag) {
  std::string words = fmt::format("name class user group rgba material {} ", kSoftness);
  if (tag == "geom") {
    return words + fmt::format(
                       "type contype conaffinity condim priority size friction mass density shellinertia fromto pos "
                       "hfield mesh fitscale fluidshape fluidcoef {}",
                       kOrientations);
  }
  if (tag == "joint") {
    return words +
           "type pos axis springdamper limited actuatorfrclimited stiffness range actuatorfrcrange actuatorgravcomp "
           "ref "
           "springref armature damping frictionloss";
  }
  if (is_among(tag, "tendon fixed"))
    return words + "limited range frictionloss springlength stiffness damping armature width";
  if (tag == "mesh")
    return words +
           "file content_type scale inertia smoothnormal maxhullvert vertex normal texcoord face refpos refquat";
  if (is_among(tag, "equality connect weld"))
    return words + "active body1 body2 site1 site2 anchor relpose torquescale";
  if (!is_among(tag, "general motor position velocity")) return {};
  return words +
         "ctrllimited forcelimited actlimited ctrlrange forcerange actrange lengthrange gear cranklength joint "
         "jointinparent "
         "tendon site refsite body cranksite slidersite actdim dyntype gaintype biastype dynprm gainprm biasprm "
         "actearly kp kv "
         "dampratio timeconst inheritrange";
}

std::vector<const Element*> sections_of(const Element& root, std::string_view tag, const Element* first = nullptr) {
  std::vector<const Element*> found;
  if (first != nullptr) found.push_back(first);
  for (const Element& child : root.children) {
    if (child.tag == tag) found.push_back(&child);
  }
  return found;
}

void read_flags(const Element& flags, Description& result) {
  for (const auto& [name, value] : flags.attributes) {
    const bool is_on = Attributes(flags).choice(name, "enable disable") == "enable";
    if (name == "contact") result.has_contacts = is_on;
    if (name == "filterparent") result.filters_parents = is_on;
    if (name == "gravity" && !is_on) result.gravity = glm::dvec3(0);
    const bool is_physics =
        is_among(name, "constraint equality frictionloss limit passive spring damper actuation clampctrl");
    if (is_on ? name == "override" : is_physics) flags.refuse(fmt::format("{}={}", name, model::in_quotes(value)));
  }
}

void read_options(const Element& root, Description& result) {
  for (const Element* option : sections_of(root, "option")) {
    const Attributes given(*option);
    result.fluid_density = given.not_negative("density", result.fluid_density);
    result.fluid_viscosity = given.not_negative("viscosity", result.fluid_viscosity);
    if (given.has("actuatorgroupdisable")) option->refuse("actuatorgroupdisable");
    if (given.has("gravity")) result.gravity = given.vector("gravity");
    if (given.has("timestep"))
      result.note(option->where, "timestep", "is MuJoCo's own; the scene's dt and substeps take its place");
  }
  for (const Element* option : sections_of(root, "option")) {
    if (result.fluid_density + result.fluid_viscosity > 0) Attributes(*option).require_zero("wind");
    for (const Element& flags : option->children) read_flags(flags, result);
  }
}

}  // namespace

glm::dquat turn_z_to(const glm::dvec3& direction) {
  const glm::dvec3 z = model::unit(direction);
  const double across = z.x * z.x + z.y * z.y;
  if (across < 1e-20) return z.z > 0 ? glm::dquat(1, 0, 0, 0) : glm::dquat(0, 1, 0, 0);
  return glm::normalize(glm::dquat(z.z < 0 ? across / (1 - z.z) : 1 + z.z, -z.y, z.x, 0));
}

Mjcf::Mjcf(const Element& root)
    : result{.links = {{root.where, "world"}}, .is_mjcf = true},
      root_(root),
      no_compiler_{"compiler", root.where, {}, {}},
      compiler_(sections_of(root, "compiler", &no_compiler_)),
      radians_(compiler_.choice("angle", "degree radian") == "degree" ? std::numbers::pi / 180 : 1) {
  for (const Element* layer : compiler_.layers()) {
    layer->allow(
        "autolimits boundmass boundinertia settotalmass balanceinertia strippath coordinate angle fitaabb eulerseq "
        "meshdir "
        "texturedir assetdir discardvisual usethread fusestatic inertiafromgeom alignfree inertiagrouprange "
        "saveinertial");
  }
  static_cast<void>(compiler_.choice("coordinate", "local"));
  static_cast<void>(compiler_.choice("alignfree", "false"));
  for (const Element* element : sections_of(root, "default")) add_class(*element, "");
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by kMaxXmlDepth
void Mjcf::add_class(const Element& element, const std::string& parent) {
  const std::string name = parent.empty() ? "main" : element.required("class");
  if (parent.empty() && Attributes(element).text("class", name) != name)
    element.fail(R"(the outermost class must be "main")");
  if (!classes_.try_emplace(name, Class{parent}).second && !parent.empty())
    element.fail("an earlier class has this name");
  for (const Element& child : element.children)
    child.tag == "default" ? add_class(child, name) : classes_[name].elements.push_back(&child);
}

std::vector<const Element*> Mjcf::within(std::string_view section) const {
  std::vector<const Element*> found;
  for (const Element* element : sections_of(root_, section)) {
    for (const Element& child : element->children) found.push_back(&child);
  }
  return found;
}

Attributes Mjcf::with_defaults(const Element& element, std::string_view tags, const std::string& inherited) {
  std::vector<const Element*> layers{&element};
  for (std::string name = Attributes(element).text("class", inherited); !name.empty(); name = classes_[name].parent) {
    if (!classes_.contains(name)) element.fail(fmt::format("there is no class {}", model::in_quotes(name)));
    const std::vector<const Element*>& own = classes_[name].elements;
    std::copy_if(own.rbegin(), own.rend(), std::back_inserter(layers),
                 [&](const Element* layer) { return is_among(layer->tag, tags); });
  }
  std::ranges::reverse(layers);
  for (const Element* layer : layers) {
    const std::string words = attributes_of(layer->tag);
    if (!words.empty() && !(layer == &element && tags == "equality")) layer->allow(words);
    for (const auto& [name, value] : layer->attributes) {
      if (is_among(name, kSoftness))
        result.note(layer->where, "solref, solimp, margin and gap", "tune soft contacts and limits; scree's are hard");
    }
  }
  return Attributes(std::move(layers));
}

glm::dquat Mjcf::orientation_of(const Element& element) const {
  const Attributes given(element);
  std::array<double, 6> v{};
  const auto read = [&](std::string_view name, std::size_t count) {
    given.read(name, std::span(v).first(count), count);
    if (given.has(name) && name != "euler" && v[0] == 0 && v[1] == 0 && v[2] == 0 && (name != "quat" || v[3] == 0))
      element.fail(fmt::format("{}: it must not be zero", name));
    return given.has(name);
  };
  if (read("axisangle", 4)) return model::turn_about(model::unit(glm::dvec3(v[0], v[1], v[2])), v[3] * radians_);
  if (read("zaxis", 3)) return turn_z_to({v[0], v[1], v[2]});
  if (read("xyaxes", 6)) {
    const glm::dvec3 x = model::unit(glm::dvec3(v[0], v[1], v[2]));
    const glm::dvec3 z = glm::cross(x, glm::dvec3(v[3], v[4], v[5]));
    if (z == glm::dvec3(0)) element.fail("xyaxes: the two must not be parallel");
    return glm::normalize(glm::quat_cast(glm::dmat3(x, glm::cross(model::unit(z), x), model::unit(z))));
  }
  if (read("quat", 4)) return model::unit(Quat{v[1], v[2], v[3], v[0]});
  read("euler", 3);
  const std::string sequence = compiler_.text("eulerseq", "xyz");
  if (sequence.size() != 3 || sequence.find_first_not_of("xyzXYZ") != std::string::npos)
    compiler_.giver("eulerseq")->fail("eulerseq: expected three of the letters xyzXYZ");
  glm::dquat whole(1, 0, 0, 0);
  for (std::size_t i = 0; i < 3; ++i) {
    const bool is_fixed = sequence[i] < 'a';
    const glm::dquat turn = model::turn_about(glm::dmat3(1)[sequence[i] - (is_fixed ? 'X' : 'x')], v.at(i) * radians_);
    whole = is_fixed ? turn * whole : whole * turn;
  }
  return whole;
}

// As in MuJoCo, any other form overrides a quaternion, whichever of the two is the default.
Transform Mjcf::pose_of(const Attributes& given) const {
  const Element* chosen = given.giver("quat");
  for (const Element* layer : given.layers()) {
    const auto is_other = [](const auto& attribute) {
      return attribute.first != "quat" && is_among(attribute.first, kOrientations);
    };
    if (std::ranges::any_of(layer->attributes, is_other)) chosen = layer;
  }
  return {given.vector("pos"), chosen != nullptr ? orientation_of(*chosen) : glm::dquat(1, 0, 0, 0)};
}

std::optional<JointLimits> Mjcf::limits_of(const Attributes& given, std::string_view range, std::string_view flag,
                                           double unit) const {
  std::array<double, 2> ends{};
  given.read(range, ends, 2);
  const std::string limited = given.choice(flag, "auto true false");
  if (limited == "false" || (limited == "auto" && ends == std::array{0.0, 0.0})) return std::nullopt;
  if (ends[0] >= ends[1])
    given.own().fail(fmt::format("{}: it is limited, so the first number must be below the second", range));
  if (limited == "auto" && !compiler_.flag("autolimits", true))
    given.own().fail(fmt::format("it has a {} and no {}, and autolimits is off", range, flag));
  return JointLimits{ends[0] * unit, ends[1] * unit};
}

Description read_mjcf(const Element& root, scene_file::SceneFiles& files) {
  Mjcf file(root);
  for (const Element& section : root.children) {
    if (section.tag == "sensor") {
      file.result.note(section.where, "<sensor>", "is not read; see the fields of a robot");
    } else if (!is_among(section.tag,
                         "compiler option size visual statistic default custom asset worldbody contact equality tendon "
                         "actuator keyframe")) {
      section.refuse();
    }
  }
  read_options(root, file.result);
  read_bodies(file, root, files);
  read_couplings(file);
  return std::move(file.result);
}

}  // namespace scree::robot
