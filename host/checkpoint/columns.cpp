#include "host/checkpoint/columns.h"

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

void Columns::spell_out() {
  const std::size_t width = used_;
  bytes_.resize(count_ * width);
  for (; used_ < bytes_.size(); used_ += width) std::memcpy(&bytes_[used_], bytes_.data(), width);
  constant_ = false;
}

void Columns::visit(const std::function<void(const Column&)>& action) const {
  if (count_ > 0) action({path_, type_, count_, constant_, {bytes_.data(), used_}});
  for (const Columns& part : parts_) part.visit(action);
}

}  // namespace scree::checkpoint
