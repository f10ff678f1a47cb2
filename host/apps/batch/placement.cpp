#include "host/apps/batch/placement.h"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

namespace scree::batch {
namespace {

constexpr const char* kVisibleCards = "CUDA_VISIBLE_DEVICES";

bool overlap(const CoreMask& a, const CoreMask& b) {
  return !std::ranges::equal(a, b, [](char x, char y) { return x == '0' || y == '0'; });
}

// By the driver's files, since asking CUDA would start it.
std::size_t count_cards() {
  constexpr std::string_view kPrefix = "nvidia";
  std::size_t cards = 0;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/dev", ignored)) {
    const std::string name = entry.path().filename().string();
    const bool is_numbered = name.find_first_not_of("0123456789", kPrefix.size()) == std::string::npos;
    if (name.starts_with(kPrefix) && name != kPrefix && is_numbered) ++cards;
  }
  return cards;
}

}  // namespace

std::string card_for(std::size_t local_rank, const std::optional<std::string>& given, std::size_t cards) {
  if (!given) return std::to_string(cards > 0 ? local_rank % cards : local_rank);
  std::vector<std::string> list;
  std::istringstream stream(*given);
  // CUDA ignores all from a negative entry on.
  for (std::string card; std::getline(stream, card, ',') && !card.empty() && card[0] != '-';) list.push_back(card);
  return list.empty() ? *given : list[local_rank % list.size()];
}

std::uint32_t threads_for(std::size_t local_rank, const std::vector<CoreMask>& masks, std::uint32_t usable) {
  const CoreMask& own = masks[local_rank];
  std::uint32_t sharers = 1;
  std::uint32_t place = 0;
  for (std::size_t other = 0; other < masks.size(); ++other) {
    if (other == local_rank || !overlap(own, masks[other])) continue;
    ++sharers;
    if (other < local_rank) ++place;
  }
  const std::uint32_t cores = std::min(usable, static_cast<std::uint32_t>(std::ranges::count(own, '1')));
  return std::max(1U, cores / sharers + (place < cores % sharers ? 1 : 0));
}

std::size_t cores_in_any(const std::vector<CoreMask>& masks) {
  std::size_t cores = 0;
  for (std::size_t core = 0; core < masks.front().size(); ++core) {
    if (std::ranges::any_of(masks, [core](const CoreMask& mask) { return mask[core] == '1'; })) ++cores;
  }
  return cores;
}

CoreMask own_cores() {
  CoreMask mask(CPU_SETSIZE, '1');
  cpu_set_t set;
  if (::sched_getaffinity(0, sizeof(set), &set) != 0) return mask;
  for (std::size_t core = 0; core < mask.size(); ++core) mask[core] = CPU_ISSET(core, &set) ? '1' : '0';
  return mask;
}

void take_card(std::size_t local_rank) {
  const char* const given = std::getenv(kVisibleCards);
  const auto list = given != nullptr ? std::optional<std::string>(given) : std::nullopt;
  ::setenv(kVisibleCards, card_for(local_rank, list, count_cards()).c_str(), 1);
}

}  // namespace scree::batch
