#include "host/geometry/box_tree.h"

#include <algorithm>
#include <span>
#include <tuple>

namespace scree::model {
namespace {

struct Item {
  glm::dvec3 centre;
  std::uint32_t index;
};

// Puts the lower half along the longest axis first.
void split(std::span<Item> items) {
  Bounds all{items[0].centre, items[0].centre};
  for (const Item& item : items) all = all.with({item.centre, item.centre});
  const glm::dvec3 size = all.high - all.low;
  int axis = size.y > size.x ? 1 : 0;
  if (size.z > size[axis]) axis = 2;
  std::nth_element(items.begin(), items.begin() + std::ssize(items) / 2, items.end(),
                   [axis](const Item& a, const Item& b) {
                     return std::tie(a.centre[axis], a.index) < std::tie(b.centre[axis], b.index);
                   });
}

}  // namespace

BoxTree::BoxTree(const std::vector<Bounds>& boxes) {
  if (boxes.empty()) return;
  std::vector<Item> items(boxes.size());
  for (std::uint32_t i = 0; i < boxes.size(); ++i) items[i] = {0.5 * (boxes[i].low + boxes[i].high), i};
  nodes_.reserve(2 * items.size());
  std::vector<std::span<Item>> pending{items};
  while (!pending.empty()) {
    const std::span<Item> range = pending.back();
    pending.pop_back();
    nodes_.push_back({{},
                      static_cast<std::uint32_t>(nodes_.size() + 2 * range.size() - 1),
                      static_cast<std::uint32_t>(range.data() - items.data())});
    if (range.size() == 1) continue;
    split(range);
    pending.push_back(range.subspan(range.size() / 2));
    pending.push_back(range.first(range.size() / 2));
  }
  order_.reserve(items.size());
  for (const Item& item : items) order_.push_back(item.index);
  for (std::size_t i = nodes_.size(); i-- > 0;) {
    Node& node = nodes_[i];
    node.box = node.end == i + 1 ? boxes[order_[node.place]] : nodes_[i + 1].box.with(nodes_[nodes_[i + 1].end].box);
  }
}

}  // namespace scree::model
