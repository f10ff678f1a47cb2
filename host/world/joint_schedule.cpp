#include "host/world/joint_schedule.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>

namespace scree {
namespace {

using JointImageArrays = kernels::JointArrays<HostArray>;
// For each joint, the two members that it moves, with 0 for one that it does not.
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
  bool is_whole = false;  // no other batch moves its members
  std::uint32_t colour = 0;
  std::vector<std::uint32_t> members{};  // if it is whole: in the order in which its joints come to them
  std::vector<std::uint8_t> pattern{};   // its joints' kinds, and if it is whole then their ends' places in `members`
};

// `joints` must be sorted by mechanism.
std::vector<JointBatch> cut_into_batches(const std::vector<std::uint32_t>& joints,
                                         const std::vector<std::uint32_t>& mechanisms) {
  std::vector<JointBatch> batches;
  for (auto first = joints.begin(); first != joints.end();) {
    const auto last =
        std::find_if(first, joints.end(), [&](std::uint32_t joint) { return mechanisms[joint] != mechanisms[*first]; });
    const std::span<const std::uint32_t> whole(first, last);
    const bool is_whole = whole.size() <= kLargestWholeMechanism;
    const std::size_t size = is_whole ? whole.size() : kBatchOfALargeMechanism;
    for (std::size_t done = 0; done < whole.size(); done += size) {
      batches.push_back({whole.subspan(done, std::min(size, whole.size() - done)), is_whole});
    }
    first = last;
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

void find_pattern(JointBatch& batch, const JointImageArrays& arrays) {
  static_assert(2 * kLargestWholeMechanism <= UINT8_MAX);
  for (const std::uint32_t joint : batch.joints)
    batch.pattern.push_back(static_cast<std::uint8_t>(arrays.specs[joint].kind));
  if (!batch.is_whole) return;
  for (const std::uint32_t joint : batch.joints) {
    for (const std::uint32_t member : {arrays.ends[joint].member_a, arrays.ends[joint].member_b}) {
      const auto place = static_cast<std::size_t>(std::ranges::find(batch.members, member) - batch.members.begin());
      if (place == batch.members.size()) batch.members.push_back(member);
      batch.pattern.push_back(static_cast<std::uint8_t>(place));
    }
  }
}

struct BatchTile {
  std::vector<const JointBatch*> batches;  // the longest first
  double turn = 0;

  [[nodiscard]] std::size_t lines() const { return batches.front()->joints.size(); }
};

// By colour, from batches that are sorted by colour, length and pattern. Like mechanisms get tiles of their own, in a
// colour before the others, for as long as they half fill them.
std::vector<std::vector<BatchTile>> fill_tiles(std::span<const JointBatch> batches, std::size_t lanes) {
  std::vector<std::vector<BatchTile>> colours(1);
  while (!batches.empty()) {
    const JointBatch& first = batches.front();
    BatchTile alike;
    for (const JointBatch& batch : batches.first(std::min(lanes, batches.size()))) {
      if (batch.colour != first.colour || batch.is_whole != first.is_whole || batch.pattern != first.pattern) break;
      alike.batches.push_back(&batch);
    }
    batches = batches.subspan(alike.batches.size());
    if (first.is_whole && 2 * alike.batches.size() >= lanes) {
      colours.front().push_back(std::move(alike));
      continue;
    }
    colours.resize(first.colour + 2);
    std::vector<BatchTile>& tiles = colours.back();
    for (const JointBatch* batch : alike.batches) {
      if (tiles.empty() || tiles.back().batches.size() == lanes) tiles.emplace_back();
      tiles.back().batches.push_back(batch);
    }
  }
  return colours;
}

// CPU threads take equal numbers of tiles, so those of each length are spread evenly among the rest.
void spread_lengths(std::vector<BatchTile>& tiles) {
  std::array<double, kLargestWholeMechanism + 1> counts{};
  for (BatchTile& tile : tiles) tile.turn = counts[tile.lines()]++ + 0.5;
  for (BatchTile& tile : tiles) tile.turn /= counts[tile.lines()];
  std::ranges::stable_sort(tiles, {}, &BatchTile::turn);
}

// Gives tiles their seats, and members their proxies.
class Seating {
 public:
  Seating(JointImageArrays& arrays, kernels::Index lanes)
      : arrays_(arrays), lanes_(lanes), shared_proxy_of_member_(arrays.body_of_member.size(), kNone) {
    mark_end_of_tile();
  }

  void add_owning(const BatchTile& tile) {
    const JointBatch& model = *tile.batches.front();
    const kernels::Index first = size_of(arrays_.body_of_owned);
    for (std::size_t place = 0; place < model.members.size(); ++place) {
      for (const JointBatch* batch : tile.batches)
        arrays_.body_of_owned.push_back(arrays_.body_of_member[batch->members[place]]);
      pad(arrays_.body_of_owned);
    }
    for (std::size_t line = 0; line < tile.lines(); ++line) {
      const auto proxy = [&](std::size_t end) { return first + model.pattern[tile.lines() + 2 * line + end] * lanes_; };
      add_joints(tile, line);
      for (kernels::Index lane = 0; lane < lanes_; ++lane)
        arrays_.proxies_of_seat.push_back({proxy(0) + lane, proxy(1) + lane});
    }
    mark_end_of_tile();
  }

  // An empty seat names the world's proxy.
  void add_sharing(const BatchTile& tile) {
    for (std::size_t line = 0; line < tile.lines(); ++line) add_joints(tile, line);
    for (std::size_t seat = arrays_.proxies_of_seat.size(); seat < arrays_.joint_of_seat.size(); ++seat) {
      const kernels::Index joint = arrays_.joint_of_seat[seat];
      const kernels::JointEnds ends = joint != kNone ? arrays_.ends[joint] : kernels::JointEnds{};
      arrays_.proxies_of_seat.push_back({shared_proxy(ends.member_a), shared_proxy(ends.member_b)});
    }
    mark_end_of_tile();
  }

  void finish() { pad(arrays_.body_of_shared); }

 private:
  static constexpr kernels::Index kNone = kernels::kNoIndex;

  void pad(std::vector<kernels::Index>& line) const { line.resize(kernels::round_up(size_of(line), lanes_), kNone); }

  void mark_end_of_tile() { arrays_.tiles.push_back({size_of(arrays_.joint_of_seat), size_of(arrays_.body_of_owned)}); }

  void add_joints(const BatchTile& tile, std::size_t line) {
    for (const JointBatch* batch : tile.batches) {
      if (line < batch->joints.size()) arrays_.joint_of_seat.push_back(batch->joints[line]);
    }
    pad(arrays_.joint_of_seat);
  }

  kernels::Index shared_proxy(std::uint32_t member) {
    if (shared_proxy_of_member_[member] == kNone) {
      shared_proxy_of_member_[member] = size_of(arrays_.body_of_shared);
      arrays_.body_of_shared.push_back(arrays_.body_of_member[member]);
    }
    return shared_proxy_of_member_[member];
  }

  JointImageArrays& arrays_;
  kernels::Index lanes_;
  std::vector<kernels::Index> shared_proxy_of_member_;
};

}  // namespace

std::vector<kernels::Index> schedule_joints(const std::vector<bool>& is_moved, kernels::Index lanes,
                                            JointImageArrays& arrays) {
  MovedMembers moved;
  for (const kernels::JointEnds& ends : arrays.ends) {
    moved.push_back({is_moved[ends.member_a] ? ends.member_a : 0, is_moved[ends.member_b] ? ends.member_b : 0});
  }
  const std::vector<std::uint32_t> mechanisms = mechanisms_of(moved, is_moved.size());
  std::vector<std::uint32_t> joints(moved.size());
  std::iota(joints.begin(), joints.end(), 0);
  std::ranges::stable_sort(joints, {}, [&](std::uint32_t joint) { return mechanisms[joint]; });

  std::vector<JointBatch> batches = cut_into_batches(joints, mechanisms);
  colour_batches(batches, moved, is_moved.size());
  for (JointBatch& batch : batches) find_pattern(batch, arrays);
  std::ranges::stable_sort(batches, [](const JointBatch& x, const JointBatch& y) {
    if (x.colour != y.colour) return x.colour < y.colour;
    return x.joints.size() != y.joints.size() ? x.joints.size() > y.joints.size() : x.pattern < y.pattern;
  });

  Seating seating(arrays, lanes);
  std::vector<kernels::Index> colours;
  for (std::vector<BatchTile>& tiles : fill_tiles(batches, lanes)) {
    spread_lengths(tiles);
    for (const BatchTile& tile : tiles) colours.empty() ? seating.add_owning(tile) : seating.add_sharing(tile);
    colours.push_back(size_of(tiles) * lanes);
  }
  seating.finish();
  return colours;
}

}  // namespace scree
