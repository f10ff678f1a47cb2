#pragma once

#include "tests/fuzz/target.h"

namespace scree::fuzz {

// Changes one array of an .npz and packs it again, with right CRCs. Now and then it scrambles the ZIP records instead.
void mutate_archive(std::string& archive, Mutation& mutation);

}  // namespace scree::fuzz
