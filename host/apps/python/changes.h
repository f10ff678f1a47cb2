#pragma once

#include <vector>

#include "host/apps/python/tables.h"

// The rows of changes that one world and many have in common.
namespace scree::python {

inline std::vector<JointMotor> motors_from(const Dict& table) {
  std::vector<JointMotor> rows;
  for (const MotorChange& row : from_table<MotorChange>(table)) rows.push_back({row.joint, row.wanted()});
  return rows;
}

}  // namespace scree::python
