#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// How the ranks on one node divide its cards and cores.
namespace scree::batch {

// A rank's CUDA_VISIBLE_DEVICES: one of those that it was given or, if it was given no list, of the node's cards.
std::string card_for(std::size_t local_rank, const std::optional<std::string>& given, std::size_t cards);

// A '1' for each core that a process may run on, else a '0'. All are of one length.
using CoreMask = std::string;

// Ranks whose masks overlap split them evenly. `usable` is what a container leaves of the rank's own mask.
std::uint32_t threads_for(std::size_t local_rank, const std::vector<CoreMask>& masks, std::uint32_t usable);
std::size_t cores_in_any(const std::vector<CoreMask>& masks);

// Of this process and this machine.
CoreMask own_cores();
// CUDA reads its choice once, so this must come before CUDA's first use.
void take_card(std::size_t local_rank);

}  // namespace scree::batch
