#include <fmt/format.h>

#include "host/base/field_error.h"
#include "host/scene/robot/mjcf.h"

namespace scree::robot {

namespace {

constexpr std::string_view kActuators = "general motor position velocity";

std::size_t link_named(const Mjcf& file, const Element& element, std::string_view attribute) {
  const std::vector<Link>& links = file.result.links;
  const bool is_site = attribute.starts_with("site");
  const std::string& name = element.required(attribute);
  const auto found =
      std::ranges::find_if(links, [&](const Link& link) { return link.name == name && link.is_site == is_site; });
  if (found == links.end())
    element.fail(fmt::format("there is no {} {}", is_site ? "site" : "body", model::in_quotes(name)));
  return static_cast<std::size_t>(found - links.begin());
}

const Freedom& joint_named(const Mjcf& file, const Element& element, const std::string& name) {
  for (const Link& link : file.result.links) {
    const auto found = std::ranges::find(link.freedoms, name, &Freedom::name);
    if (found != link.freedoms.end()) return *found;
  }
  element.fail(fmt::format("there is no joint {}", model::in_quotes(name)));
}

void read_tendon(Mjcf& file, const Element& element) {
  if (element.tag != "fixed") element.refuse();
  const Attributes given = file.with_defaults(element, "tendon");
  Sum tendon{element.where, given.text("name")};
  double relaxed = 0;
  for (const Element& term : element.children) {
    static_cast<void>(term.required("coef"));
    const auto& [name, ratio] = tendon.terms.emplace_back(term.required("joint"), Attributes(term).number("coef"));
    relaxed += ratio * joint_named(file, term, name).settings.rest_position.value_or(0);
  }
  const std::vector<double> lengths = given.list("springlength");
  if (!lengths.empty() && lengths.front() != lengths.back()) element.refuse("a springlength with a dead band");
  tendon.settings = {.limits = file.limits_of(given, "range", "limited"),
                     .stiffness = given.not_negative("stiffness"),
                     .damping = given.not_negative("damping"),
                     .rest_position = lengths.empty() || lengths.front() == -1 ? relaxed : lengths.front(),
                     .armature = given.not_negative("armature"),
                     .friction = given.not_negative("frictionloss")};
  file.result.tendons.push_back(std::move(tendon));
}

void read_gear(Mjcf& file, const Attributes& given) {
  const Element& element = given.own();
  std::array polynomial{0.0, 1.0, 0.0, 0.0, 0.0};
  given.read("polycoef", polynomial, 1);
  if (polynomial[2] != 0 || polynomial[3] != 0 || polynomial[4] != 0) element.refuse("a polycoef that is not linear");
  Sum gear{element.where, given.text("name"), {{element.required("joint1"), 1}}};
  if (given.has("joint2")) gear.terms.emplace_back(given.text("joint2"), -polynomial[1]);
  double holds = polynomial[0];
  for (const auto& [name, ratio] : gear.terms) holds += ratio * joint_named(file, element, name).reference;
  gear.holds = holds;
  file.result.gears.push_back(std::move(gear));
}

void read_equality(Mjcf& file, const Element& element) {
  if (!is_among(element.tag, "joint connect weld")) element.refuse();
  element.allow(
      "name class active solref solimp joint1 joint2 polycoef body1 body2 site1 site2 anchor relpose torquescale");
  const Attributes given = file.with_defaults(element, "equality");
  if (!given.flag("active", true))
    return file.result.note(element.where, "an equality", "that is not active is left out");
  if (element.tag == "joint") return read_gear(file, given);
  Loop loop{element.where, given.text("name")};
  if (given.has("site1")) {
    if (element.tag == "weld") element.refuse("a weld between sites");
    loop = {loop.where,    loop.name,    link_named(file, element, "site1"), link_named(file, element, "site2"),
            glm::dvec3(0), glm::dvec3(0)};
  } else {
    given.require_zero("relpose");
    if (given.number("torquescale", 1) == 0) element.refuse("a torquescale of 0");
    loop.a = link_named(file, element, "body1");
    loop.b = given.has("body2") ? link_named(file, element, "body2") : 0;
    if (element.tag == "connect") loop.anchor = given.vector("anchor");
  }
  file.result.loops.push_back(loop);
}

// Each of the short forms sets some of what <general> has.
struct General {
  std::array<double, 10> gain{1};
  std::array<double, 10> bias{};
  bool has_bias = false;
  double inherits = 0;
  const Element* delayed = nullptr;  // what gave it a state of its own

  void take(const Element& layer) {
    const Attributes given(layer);
    if (layer.tag == "general") {
      static_cast<void>(given.choice("gaintype", "fixed"));
      if (given.has("dyntype")) delayed = given.text("dyntype") != "none" ? &layer : nullptr;
      if (given.has("biastype")) has_bias = given.choice("biastype", "none affine") == "affine";
      given.read("gainprm", gain, 1);
      return given.read("biasprm", bias, 1);
    }
    has_bias = layer.tag != "motor";
    if (layer.tag != "position" || given.has("timeconst")) delayed = given.number("timeconst") > 0 ? &layer : nullptr;
    gain[0] = has_bias ? given.not_negative(layer.tag == "position" ? "kp" : "kv", std::abs(gain[0])) : 1;
    if (layer.tag == "velocity") bias = {0, 0, -gain[0]};
    if (layer.tag != "position") return;
    bias[1] = -gain[0];
    if (given.has("kv")) bias[2] = -given.not_negative("kv");
    if (given.has("dampratio")) bias[2] = given.not_negative("dampratio");
    inherits = given.not_negative("inheritrange", inherits);
  }
};

std::optional<JointLimits> inherited_range(const Mjcf& file, const Element& element, const Drive& drive, double share) {
  const auto tendon = std::ranges::find(file.result.tendons, drive.target, &Sum::name);
  const bool is_tendon = drive.is_on_tendon && tendon != file.result.tendons.end();
  const std::optional<JointLimits> range =
      (is_tendon ? tendon->settings : joint_named(file, element, drive.target).settings).limits;
  if (!range) element.fail("inheritrange: what it drives has no range");
  const double half = share * (range->upper - range->lower) / 2;
  return JointLimits{(range->lower + range->upper) / 2 - half, (range->lower + range->upper) / 2 + half};
}

void read_actuator(Mjcf& file, const Element& element) {
  if (!is_among(element.tag, kActuators)) element.refuse();
  const Attributes given = file.with_defaults(element, kActuators);
  for (const char* target : {"site", "body", "cranksite"}) {
    if (given.has(target)) element.refuse(fmt::format("an actuator on a {}", target));
  }
  General general;
  for (const Element* layer : given.layers()) general.take(*layer);
  if (general.delayed != nullptr) general.delayed->refuse("an actuator with a dyntype or a timeconst");
  std::array gear{1.0, 0.0, 0.0, 0.0, 0.0, 0.0};
  given.read("gear", gear, 1);
  Drive drive{element.where,
              given.text("name"),
              given.text("tendon", given.text("jointinparent", given.text("joint"))),
              given.has("tendon"),
              gear[0],
              general.gain[0]};
  if (general.has_bias) std::copy_n(general.bias.begin(), 3, drive.bias.begin());
  if (drive.bias[2] > 0 && drive.gain == -drive.bias[1]) drive.damping_ratio = std::exchange(drive.bias[2], 0);
  if (drive.bias[1] > 0 || drive.bias[2] > 0) element.refuse("a biasprm that pushes away");
  drive.controls = general.inherits > 0 ? inherited_range(file, element, drive, general.inherits)
                                        : file.limits_of(given, "ctrlrange", "ctrllimited");
  drive.forces = file.limits_of(given, "forcerange", "forcelimited");
  file.result.drives.push_back(std::move(drive));
}

}  // namespace

void read_couplings(Mjcf& file) {
  for (const Element* element : file.within("tendon")) read_tendon(file, *element);
  for (const Element* element : file.within("equality")) read_equality(file, *element);
  for (const Element* element : file.within("actuator")) read_actuator(file, *element);
  for (const Element* element : file.within("contact")) {
    if (element->tag != "exclude") element->refuse();
    file.result.exclusions.insert(
        std::minmax({link_named(file, *element, "body1"), link_named(file, *element, "body2")}));
  }
  for (const Element* element : file.within("keyframe")) {
    const Attributes given(*element);
    if (given.has("mpos") || given.has("mquat"))
      file.result.note(element->where, "mpos and mquat", "of a keyframe are not read");
    file.result.keyframes.push_back(
        {element->where, {given.text("name"), given.list("qpos"), given.list("qvel"), given.list("ctrl")}});
  }
}

}  // namespace scree::robot
