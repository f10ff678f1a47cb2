#include "host/sim/joints/gang_schedule.h"

#include <map>
#include <set>

#include "host/sim/joints/mechanism_plan.h"
#include "kernels/systems/joints/mechanisms/linkage.h"

namespace scree {
namespace {

// What like mechanisms have in common. Their members are numbered as their joints come to them, the links first.
struct Topology {
  kernels::Index links = 0;
  std::vector<std::array<kernels::Index, 2>> ends;
  std::vector<kernels::JointKind> kinds;
  std::vector<std::vector<kernels::Index>> terms;  // of each gear
  bool is_elaborate = false;

  auto operator<=>(const Topology&) const = default;
};

struct Specimen {
  MechanismJoints joints;
  std::vector<kernels::Index> members;
};

// `numbers` is by member, and is kNoIndex before and after.
Topology topology_of(Specimen& specimen, const std::vector<bool>& is_moved, const ElaborateJoints& elaborate,
                     const kernels::JointArrays<HostArray>& arrays, std::vector<kernels::Index>& numbers) {
  Topology topology;
  for (const bool links : {true, false}) {
    topology.links = size_of(specimen.members);
    for (const kernels::Index joint : specimen.joints) {
      for (const kernels::Index member : {arrays.ends[joint].member_a, arrays.ends[joint].member_b}) {
        if (is_moved[member] != links || numbers[member] != kernels::kNoIndex) continue;
        numbers[member] = size_of(specimen.members);
        specimen.members.push_back(member);
      }
    }
  }
  for (const kernels::Index joint : specimen.joints) {
    topology.ends.push_back({numbers[arrays.ends[joint].member_a], numbers[arrays.ends[joint].member_b]});
    topology.kinds.push_back(arrays.specs[joint].kind);
    topology.is_elaborate = topology.is_elaborate || elaborate.contains(joint);
    if (!kernels::is_gear(arrays.specs[joint].kind)) continue;
    const MechanismJoints others = specimen.joints.first(topology.ends.size() - 1 - topology.terms.size());
    std::vector<kernels::Index>& terms = topology.terms.emplace_back();
    for (const kernels::Index term : elaborate.at(joint))
      terms.push_back(static_cast<kernels::Index>(std::ranges::lower_bound(others, term) - others.begin()));
  }
  for (const kernels::Index member : specimen.members) numbers[member] = kernels::kNoIndex;
  return topology;
}

// The pairs of members that have a block of the matrix.
std::vector<std::array<kernels::Index, 2>> couplings_of(const Topology& topology) {
  std::vector<std::array<kernels::Index, 2>> pairs = topology.ends;
  for (const std::vector<kernels::Index>& terms : topology.terms) {
    std::set<kernels::Index> members;
    for (const kernels::Index joint : terms) members.insert(topology.ends[joint].begin(), topology.ends[joint].end());
    for (auto a = members.begin(); a != members.end(); ++a) {
      for (auto b = std::next(a); b != members.end(); ++b) pairs.push_back({*a, *b});
    }
  }
  return pairs;
}

// Sweeps let joints stretch, so much is spent to do without them. Less is on glue, as a cluster is rigid too.
std::size_t affordable_products(const Topology& topology, JointPolicy policy) {
  if (topology.is_elaborate) return SIZE_MAX;
  const std::size_t joints = topology.ends.size();
  const auto glued = static_cast<std::size_t>(std::ranges::count(topology.kinds, kernels::JointKind::kFixed));
  const std::size_t always = std::max<std::size_t>(glued == joints ? 4000 : 150'000, 4 * joints);
  if (2 * glued > joints || policy.approximate_nets) return always;
  return std::max(std::min<std::size_t>(500 * joints, 20'000'000), always);
}

void add_plan(const Topology& topology, kernels::Index members, const Elimination& elimination,
              kernels::JointArrays<HostArray>& arrays) {
  const auto joints = std::span(topology.ends).first(topology.ends.size() - topology.terms.size());
  const bool is_fixed =
      std::ranges::any_of(joints, [&](auto ends) { return std::max(ends[0], ends[1]) >= topology.links; });
  kernels::MechanismPlan plan = add_elimination(elimination, arrays);
  plan.members = members;
  plan.joints = size_of(topology.ends);
  plan.first_joint = size_of(arrays.plan_joints);
  plan.gears = size_of(topology.terms);
  plan.has_loops = joints.size() + (is_fixed ? 0 : 1) > topology.links ? 1 : 0;
  arrays.plans.push_back(plan);
  const auto place_of = [&](kernels::Index i) { return i < plan.links ? elimination.place_of_link[i] : i; };
  for (const auto& [a, b] : topology.ends) {
    const bool joins_links = a < plan.links && b < plan.links;
    arrays.plan_joints.push_back(
        {place_of(a), place_of(b), joins_links ? elimination.block_of(place_of(a), place_of(b)) : kernels::kNoIndex});
  }
  for (std::size_t gear = 0; gear < plan.gears; ++gear) {
    arrays.plan_joints[plan.first_joint + joints.size() + gear].first_term = size_of(arrays.plan_terms);
    arrays.plan_terms.insert(arrays.plan_terms.end(), topology.terms[gear].begin(), topology.terms[gear].end());
    arrays.plan_terms.push_back(kernels::kNoIndex);
  }
}

void add_members(const Specimen& specimen, const Elimination& elimination, kernels::JointArrays<HostArray>& arrays) {
  const kernels::Index first = size_of(arrays.body_of_link);
  arrays.body_of_link.resize(first + specimen.members.size());
  for (kernels::Index i = 0; i < specimen.members.size(); ++i) {
    const bool is_link = i < elimination.place_of_link.size();
    const kernels::Index place = first + (is_link ? elimination.place_of_link[i] : i);
    const kernels::Index body = arrays.body_of_member[specimen.members[i]];
    arrays.body_of_link[place] = body;
    if (is_link && body != kernels::kNoIndex) arrays.link_of_body[body] = place;
  }
  arrays.joint_of_gang.insert(arrays.joint_of_gang.end(), specimen.joints.begin(), specimen.joints.end());
}

}  // namespace

std::vector<MechanismJoints> form_gangs(const std::vector<MechanismJoints>& mechanisms,
                                        const std::vector<bool>& is_moved, const ElaborateJoints& elaborate,
                                        JointPolicy policy, std::size_t bodies, kernels::JointArrays<HostArray>& arrays,
                                        kernels::JointLayout& layout) {
  std::map<Topology, std::vector<Specimen>> alike;
  std::vector<kernels::Index> numbers(is_moved.size(), kernels::kNoIndex);
  for (const MechanismJoints& joints : mechanisms) {
    Specimen specimen{joints, {}};
    Topology topology = topology_of(specimen, is_moved, elaborate, arrays, numbers);
    alike[std::move(topology)].push_back(std::move(specimen));
  }

  std::vector<MechanismJoints> others;
  for (const auto& [topology, specimens] : alike) {
    const std::optional<Elimination> elimination =
        topology.links > 0
            ? plan_elimination(topology.links, couplings_of(topology), affordable_products(topology, policy))
            : std::nullopt;
    if (!elimination) {
      for (const Specimen& specimen : specimens) others.push_back(specimen.joints);
      continue;
    }
    arrays.link_of_body.resize(bodies, kernels::kNoIndex);
    add_plan(topology, size_of(specimens.front().members), *elimination, arrays);
    for (std::size_t done = 0; done < specimens.size();) {
      const kernels::Index size = specimens.size() - done >= policy.doubles ? policy.doubles : 1;
      arrays.gangs.push_back(
          {layout.room, size_of(arrays.plans) - 1, size, size_of(arrays.body_of_link), size_of(arrays.joint_of_gang)});
      layout.room += size * kernels::room_for(arrays.plans.back());
      for (kernels::Index lane = 0; lane < size; ++lane) add_members(specimens[done++], *elimination, arrays);
    }
  }
  arrays.link_masses.resize(arrays.body_of_link.size());
  layout.gang_joints = size_of(arrays.joint_of_gang);
  return others;
}

}  // namespace scree
