#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "host/scene/json_node.h"
#include "scree/scene.h"

namespace scree::scene_file {

// A scene's shapes or materials: the named ones as written, then each distinct one that was written in place.
template <class Entry>
class Table {
 public:
  // Fills in an entry, and returns bytes that are equal just where two entries are, their names apart.
  using Read = std::function<std::string(const Node&, Entry&)>;

  Table(std::string_view kind, std::vector<Entry>& entries, std::vector<std::string>& paths, Read read)
      : kind_(kind), entries_(entries), paths_(paths), read_(std::move(read)) {}

  // All the names come first, since an entry may name a later one.
  void read_named(const Node& table) {
    for (const Json::Member& member : table.object()) {
      const Node node(table, member);
      if (member.key.empty()) node.fail("a name must not be empty");
      by_name_.emplace(member.key, add({.name = member.key}, node));
    }
    for (const Json::Member& member : table.object()) {
      Entry entry{.name = member.key};
      read_(Node(table, member), entry);
      entries_[by_name_[member.key]] = std::move(entry);
    }
  }

  // The index of an entry that is named, or written in place.
  std::uint32_t resolve(const Node& node) {
    if (node.is<std::string>()) return named(node);
    if (!node.is<Json::Object>()) node.fail_expecting("a name in double quotes, or an object {...}");
    Entry entry;
    const auto [slot, is_new] = in_place_.try_emplace(read_(node, entry));
    if (is_new) slot->second = add(std::move(entry), node);
    return slot->second;
  }

 private:
  std::uint32_t add(Entry entry, const Node& node) {
    entries_.push_back(std::move(entry));
    paths_.push_back(node.path());
    return static_cast<std::uint32_t>(entries_.size() - 1);
  }

  std::uint32_t named(const Node& node) const {
    if (const auto found = by_name_.find(node.text()); found != by_name_.end()) return found->second;
    std::vector<std::string_view> names;
    names.reserve(by_name_.size());
    for (std::size_t i = 0; i < by_name_.size(); ++i) names.emplace_back(entries_[i].name);
    node.fail(unknown_word(kind_, node.text(), names));
  }

  std::string_view kind_;
  std::vector<Entry>& entries_;
  std::vector<std::string>& paths_;
  Read read_;
  std::unordered_map<std::string, std::uint32_t> by_name_;
  std::unordered_map<std::string, std::uint32_t> in_place_;
};

}  // namespace scree::scene_file
