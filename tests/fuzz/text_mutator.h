#pragma once

#include "tests/fuzz/target.h"

namespace scree::fuzz {

// For JSON and for meshes: swaps a number, a string or a list for another, or else scrambles the text.
void mutate_text(std::string& text, Mutation& mutation);

}  // namespace scree::fuzz
