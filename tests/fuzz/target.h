#pragma once

#include <cstddef>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace scree::fuzz {

// The choices of one mutation.
struct Mutation {
  std::minstd_rand random;
  // Changes bytes with no regard for their format.
  std::function<void(std::string&)> scramble;

  std::size_t below(std::size_t limit) { return random() % limit; }
  bool one_in(std::size_t chances) { return below(chances) == 0; }
};

// A reader under test.
struct Target {
  // Throws InputError if the reader refuses the input. Any other way to fail is a finding.
  void (*read)(std::string_view input);
  // Inputs that the reader takes.
  std::vector<std::string> (*seeds)();
  // Mostly keeps the syntax and the checksums whole, so that the change reaches the checks behind them.
  void (*mutate)(std::string& input, Mutation& mutation);
};

Target scene_target();
Target checkpoint_target();
Target dump_target();

}  // namespace scree::fuzz
