#include "host/world/joint_schedule.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

namespace scree {
namespace {

using MovedMembers = std::vector<std::array<std::uint32_t, 2>>;

// A mechanism up to this size is one batch, so a load crosses all of it in a pass. A larger one must be shared out.
constexpr std::size_t kLargestWholeMechanism = 64;
constexpr std::size_t kBatchOfALargeMechanism = 8;

// For each joint, the lowest member that joints lead to from it.
std::vector<std::uint32_t> mechanisms_of(const MovedMembers& moved, std::size_t members) {
  std::vector<std::uint32_t> parent(members);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root_of = [&](std::uint32_t member) {
    while (parent[member] != member) member = parent[member] = parent[parent[member]];
    return member;
  };
  for (const auto& [a, b] : moved) {
    if (a == 0 || b == 0) continue;
    const std::uint32_t root_a = root_of(a);
    const std::uint32_t root_b = root_of(b);
    parent[std::max(root_a, root_b)] = std::min(root_a, root_b);
  }
  std::vector<std::uint32_t> mechanisms;
  mechanisms.reserve(moved.size());
  for (const auto& [a, b] : moved) mechanisms.push_back(root_of(std::max(a, b)));
  return mechanisms;
}

struct JointBatch {
  std::span<const std::uint32_t> joints;
  std::uint32_t colour = 0;
};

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

}  // namespace

JointSchedule schedule_joints(const MovedMembers& moved, std::size_t members) {
  const std::vector<std::uint32_t> mechanisms = mechanisms_of(moved, members);
  std::vector<std::uint32_t> joints(moved.size());
  std::iota(joints.begin(), joints.end(), 0);
  std::ranges::stable_sort(joints, {}, [&](std::uint32_t joint) { return mechanisms[joint]; });

  std::vector<JointBatch> batches;
  for (auto first = joints.begin(); first != joints.end();) {
    const auto last =
        std::find_if(first, joints.end(), [&](std::uint32_t joint) { return mechanisms[joint] != mechanisms[*first]; });
    const std::span<const std::uint32_t> whole(first, last);
    const std::size_t size = whole.size() <= kLargestWholeMechanism ? whole.size() : kBatchOfALargeMechanism;
    for (std::size_t done = 0; done < whole.size(); done += size) {
      batches.push_back({whole.subspan(done, std::min(size, whole.size() - done))});
    }
    first = last;
  }
  colour_batches(batches, moved, members);
  std::ranges::stable_sort(batches, {}, &JointBatch::colour);

  JointSchedule schedule{.order = {}, .batch_start = {0}, .colours = {}};
  for (const JointBatch& batch : batches) {
    schedule.order.insert(schedule.order.end(), batch.joints.begin(), batch.joints.end());
    schedule.batch_start.push_back(static_cast<std::uint32_t>(schedule.order.size()));
    schedule.colours.resize(batch.colour + 1);
    ++schedule.colours.back();
  }
  return schedule;
}

}  // namespace scree
