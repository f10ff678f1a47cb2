#include "host/sim/joints/joint_schedule.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "host/base/disjoint_sets.h"
#include "host/sim/joints/structure_plan.h"

namespace scree {
namespace {

using StagedJointArrays = kernels::JointArrays<HostArray>;
// For each joint, the two members that it moves, with 0 for one that it does not.
using MovedMembers = std::vector<std::array<std::uint32_t, 2>>;

constexpr std::size_t kJointsInABatch = 8;

// For each joint, the lowest member that joints lead to from it.
std::vector<std::uint32_t> mechanisms_of(const MovedMembers& moved, const ElaborateJoints& elaborate,
                                         std::size_t members) {
  DisjointSets sets(members);
  for (const auto& [a, b] : moved) {
    if (a != 0 && b != 0) sets.join(a, b);
  }
  const auto link_of = [&](kernels::Index joint) { return std::max(moved[joint][0], moved[joint][1]); };
  for (const auto& [gear, terms] : elaborate) {
    for (const kernels::Index joint : terms) sets.join(link_of(gear), link_of(joint));
  }
  std::vector<std::uint32_t> mechanisms;
  mechanisms.reserve(moved.size());
  for (const auto& [a, b] : moved) mechanisms.push_back(sets.root_of(std::max(a, b)));
  return mechanisms;
}

// `joints` must be sorted by mechanism.
std::vector<MechanismJoints> split_by_mechanism(const std::vector<std::uint32_t>& joints,
                                                const std::vector<std::uint32_t>& mechanisms) {
  std::vector<MechanismJoints> parts;
  for (auto first = joints.begin(); first != joints.end();) {
    const auto last =
        std::find_if(first, joints.end(), [&](std::uint32_t joint) { return mechanisms[joint] != mechanisms[*first]; });
    parts.emplace_back(first, last);
    first = last;
  }
  return parts;
}

struct JointBatch {
  MechanismJoints joints;
  std::vector<kernels::JointKind> kinds;
  std::uint32_t colour = 0;
};

std::vector<JointBatch> cut_into_batches(const std::vector<MechanismJoints>& mechanisms,
                                         const StagedJointArrays& arrays) {
  std::vector<JointBatch> batches;
  for (const MechanismJoints& whole : mechanisms) {
    for (std::size_t done = 0; done < whole.size(); done += kJointsInABatch) {
      JointBatch batch{whole.subspan(done, std::min(kJointsInABatch, whole.size() - done)), {}};
      for (const std::uint32_t joint : batch.joints) batch.kinds.push_back(arrays.specs[joint].kind);
      batches.push_back(std::move(batch));
    }
  }
  return batches;
}

// Greedy. Past the colours that a mask holds, which only a hub needs, each member just counts up.
void colour_batches(std::vector<JointBatch>& batches, const MovedMembers& moved, std::size_t members) {
  constexpr std::uint32_t kMaskBits = 64;
  std::vector<std::uint64_t> taken(members);
  std::vector<std::uint32_t> next_high(members, kMaskBits);
  for (JointBatch& batch : batches) {
    const auto each_member = [&](auto visit) {
      for (const std::uint32_t joint : batch.joints) {
        for (const std::uint32_t member : moved[joint]) {
          if (member != 0) visit(member);
        }
      }
    };
    std::uint64_t mask = 0;
    std::uint32_t high = kMaskBits;
    each_member([&](std::uint32_t member) {
      mask |= taken[member];
      high = std::max(high, next_high[member]);
    });
    const auto low = static_cast<std::uint32_t>(std::countr_one(mask));
    batch.colour = low < kMaskBits ? low : high;
    each_member([&](std::uint32_t member) {
      if (low < kMaskBits) taken[member] |= std::uint64_t{1} << low;
      next_high[member] = std::max(next_high[member], batch.colour + 1);
    });
  }
}

// The batches must be sorted by colour, and the longest first. Returns the lanes of each colour.
std::vector<kernels::Index> joint_lane_batches(std::span<const JointBatch> batches, kernels::Index lanes,
                                               StagedJointArrays& arrays) {
  std::vector<kernels::Index> colours;
  arrays.first_joint_lane = {0};
  while (!batches.empty()) {
    std::size_t count = std::min<std::size_t>(lanes, batches.size());
    while (batches[count - 1].colour != batches.front().colour) --count;
    for (std::size_t line = 0; line < batches.front().joints.size(); ++line) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const bool is_taken = lane < count && line < batches[lane].joints.size();
        arrays.joint_of_lane.push_back(is_taken ? batches[lane].joints[line] : kernels::kNoIndex);
      }
    }
    arrays.first_joint_lane.push_back(size_of(arrays.joint_of_lane));
    colours.resize(batches.front().colour + 1);
    colours.back() += lanes;
    batches = batches.subspan(count);
  }
  return colours;
}

// In the order of their members. An empty joint lane names the world's.
void add_solver_bodies(StagedJointArrays& arrays) {
  const auto ends_of = [&](kernels::Index joint) {
    return joint != kernels::kNoIndex ? arrays.ends[joint] : kernels::JointEnds{};
  };
  std::vector<kernels::Index> solver_body_of_member(arrays.body_of_member.size(), kernels::kNoIndex);
  for (const kernels::Index joint : arrays.joint_of_lane)
    solver_body_of_member[ends_of(joint).member_a] = solver_body_of_member[ends_of(joint).member_b] = 0;
  for (std::size_t member = 0; member < solver_body_of_member.size(); ++member) {
    if (solver_body_of_member[member] == kernels::kNoIndex) continue;
    solver_body_of_member[member] = size_of(arrays.body_of_solver_body);
    arrays.body_of_solver_body.push_back(arrays.body_of_member[member]);
  }
  for (const kernels::Index joint : arrays.joint_of_lane)
    arrays.bodies_of_lane.push_back(
        {solver_body_of_member[ends_of(joint).member_a], solver_body_of_member[ends_of(joint).member_b]});
}

}  // namespace

kernels::JointLayout schedule_joints(const std::vector<bool>& is_moved, const ElaborateJoints& elaborate,
                                     JointPolicy policy, std::size_t bodies, StagedJointArrays& arrays) {
  MovedMembers moved;
  for (const kernels::JointEnds& ends : arrays.ends) {
    moved.push_back({is_moved[ends.member_a] ? ends.member_a : 0, is_moved[ends.member_b] ? ends.member_b : 0});
  }
  const std::vector<std::uint32_t> mechanisms = mechanisms_of(moved, elaborate, is_moved.size());
  std::vector<std::uint32_t> joints(moved.size());
  std::iota(joints.begin(), joints.end(), 0);
  std::ranges::stable_sort(joints, {}, [&](std::uint32_t joint) {
    return std::pair(mechanisms[joint], kernels::is_gear(arrays.specs[joint].kind));
  });

  kernels::JointLayout layout;
  const std::vector<MechanismJoints> dense =
      form_gangs(split_by_mechanism(joints, mechanisms), is_moved, elaborate, policy, bodies, arrays, layout);
  std::vector<JointBatch> batches = cut_into_batches(dense, arrays);
  colour_batches(batches, moved, is_moved.size());
  std::ranges::stable_sort(batches, [](const JointBatch& x, const JointBatch& y) {
    if (x.colour != y.colour) return x.colour < y.colour;
    return x.joints.size() != y.joints.size() ? x.joints.size() > y.joints.size() : x.kinds < y.kinds;
  });
  layout.colours = joint_lane_batches(batches, policy.tile, arrays);
  add_solver_bodies(arrays);
  plan_structures(dense, is_moved, arrays, layout);
  arrays.cluster_of_body.resize(arrays.structures.empty() ? 0 : bodies, kernels::kNoIndex);
  for (std::vector<kernels::Index>* list : {&arrays.joint_of_gang, &arrays.body_of_solver_body})
    list->resize(kernels::round_up(size_of(*list), policy.tile), kernels::kNoIndex);
  return layout;
}

}  // namespace scree
