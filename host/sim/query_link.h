#pragma once

#include "host/model/engine.h"

namespace scree {

class QueryService;

// All that host/sim/query/ knows of a world.
struct QueryLink {
  const Engine* engine;
  const WorldInfo* info;
  std::function<void()> settle;             // gives the engine the changes that wait for it
  std::shared_ptr<QueryService> service{};  // made by the first query

  [[nodiscard]] Queries queries();
};

}  // namespace scree
