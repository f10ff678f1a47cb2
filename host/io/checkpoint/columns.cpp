#include "host/io/checkpoint/columns.h"

#include <algorithm>

namespace scree::checkpoint {

std::vector<std::string> field_paths(std::string_view parent, std::string_view names) {
  std::vector<std::string> paths;
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(','));
    paths.emplace_back(parent).append(".").append(name);
    names.remove_prefix(std::min(names.find_first_not_of(", ", name.size()), names.size()));
  }
  return paths;
}

void Columns::make_parts(std::vector<std::string> paths) {
  for (std::string& path : paths) parts_.emplace_back(std::move(path));
}

void Columns::spell_out() {
  const std::size_t width = used_;
  bytes_.resize(count_ * width);
  for (; used_ < bytes_.size(); used_ += width) std::memcpy(&bytes_[used_], bytes_.data(), width);
  constant_ = false;
}

bool Columns::repeats(const Columns& one) const {  // NOLINT(misc-no-recursion): as deep as the field's type
  return constant_ && std::string_view(bytes_.data(), used_) == std::string_view(one.bytes_.data(), one.used_) &&
         std::ranges::equal(parts_, one.parts_, &Columns::repeats);
}

void Columns::visit(const std::function<void(const Column&)>& action) const {
  std::vector<const Columns*> pending{this};
  while (!pending.empty()) {
    const Columns& next = *pending.back();
    pending.pop_back();
    if (!next.default_.empty() && next.repeats(next.default_.front())) continue;
    if (next.count_ > 0)
      action({next.path_, next.type_, next.count_, next.constant_, {next.bytes_.data(), next.used_}});
    for (std::size_t i = next.parts_.size(); i > 0; --i) pending.push_back(&next.parts_[i - 1]);
  }
}

}  // namespace scree::checkpoint
