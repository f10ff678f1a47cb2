// libFuzzer's entry points, for the target that SCREE_FUZZ_TARGET names. --seeds=FOLDER first writes its seeds there.
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>

#include "scree/error.h"
#include "tests/fuzz/target.h"

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): the signatures are libFuzzer's
extern "C" {

std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(int* count, char*** arguments) {
  constexpr std::string_view kFlag = "--seeds=";
  for (const std::string_view argument : std::span(*arguments, *count)) {
    if (!argument.starts_with(kFlag)) continue;
    const std::filesystem::path folder = argument.substr(kFlag.size());
    std::size_t number = 0;
    for (const std::string& seed : scree::fuzz::SCREE_FUZZ_TARGET().seeds()) {
      std::ofstream(folder / ("seed-" + std::to_string(number++)), std::ios::binary) << seed;
    }
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    scree::fuzz::SCREE_FUZZ_TARGET().read({data, size});
  } catch (const scree::InputError&) {
    return 0;  // a refusal is a right answer
  }
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
  const auto scramble = [](std::string& bytes) {
    constexpr std::size_t kRoomToGrow = 128;
    const std::size_t used = bytes.size();
    bytes.resize(used + kRoomToGrow);
    bytes.resize(LLVMFuzzerMutate(bytes.data(), used, bytes.size()));
  };
  std::string input(data, size);
  scree::fuzz::Mutation mutation{std::minstd_rand(seed), scramble};
  scree::fuzz::SCREE_FUZZ_TARGET().mutate(input, mutation);
  return input.copy(data, most);
}
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
