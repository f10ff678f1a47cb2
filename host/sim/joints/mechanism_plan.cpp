#include "host/sim/joints/mechanism_plan.h"

#include <algorithm>
#include <set>

namespace scree {

kernels::Index Elimination::block_of(kernels::Index a, kernels::Index b) const {
  const auto [column, row] = std::minmax(a, b);
  return static_cast<kernels::Index>(
      std::lower_bound(rows.begin() + columns[column], rows.begin() + columns[column + 1], row) - rows.begin());
}

std::optional<Elimination> plan_elimination(kernels::Index links,
                                            const std::vector<std::array<kernels::Index, 2>>& ends,
                                            std::size_t affordable) {
  using kernels::Index;
  std::vector<std::set<Index>> neighbours(links);
  for (const auto& [a, b] : ends) {
    if (a >= links || b >= links) continue;
    neighbours[a].insert(b);
    neighbours[b].insert(a);
  }
  // Of equal ones, that which has waited longest. A chain then goes from both ends, which a CPU works on at once.
  std::set<std::tuple<std::size_t, Index, Index>> by_degree;
  std::vector<Index> changed_at(links);
  for (Index link = 0; link < links; ++link) by_degree.emplace(neighbours[link].size(), 0, link);

  Elimination plan{std::vector<Index>(links), {0}, {}, {}};
  std::size_t products = 0;
  for (Index place = 0; place < links; ++place) {
    const auto [degree, since, link] = by_degree.extract(by_degree.begin()).value();
    products += degree * (degree + 1) / 2;
    if (products > affordable) return std::nullopt;
    plan.place_of_link[link] = place;
    for (const Index other : neighbours[link]) {
      std::set<Index>& own = neighbours[other];
      by_degree.erase({own.size(), changed_at[other], other});
      own.insert(neighbours[link].begin(), neighbours[link].end());
      own.erase(link);
      own.erase(other);
      changed_at[other] = degree == 1 ? place + 1 : 0;
      by_degree.emplace(own.size(), changed_at[other], other);
      plan.rows.push_back(other);
    }
    plan.columns.push_back(size_of(plan.rows));
  }

  for (Index& row : plan.rows) row = plan.place_of_link[row];
  for (Index k = 0; k < links; ++k)
    std::sort(plan.rows.begin() + plan.columns[k], plan.rows.begin() + plan.columns[k + 1]);
  for (Index k = 0; k < links; ++k) {
    for (Index above = plan.columns[k]; above < plan.columns[k + 1]; ++above) {
      for (Index block = above + 1; block < plan.columns[k + 1]; ++block)
        plan.updates.push_back(plan.block_of(plan.rows[above], plan.rows[block]));
    }
  }
  return plan;
}

kernels::MechanismPlan add_elimination(const Elimination& elimination, kernels::JointArrays<HostArray>& arrays) {
  const kernels::MechanismPlan plan{.links = size_of(elimination.place_of_link),
                                    .blocks = size_of(elimination.rows),
                                    .first_column = size_of(arrays.plan_columns),
                                    .first_block = size_of(arrays.plan_rows),
                                    .first_update = size_of(arrays.plan_updates)};
  arrays.plan_columns.insert(arrays.plan_columns.end(), elimination.columns.begin(), elimination.columns.end());
  arrays.plan_rows.insert(arrays.plan_rows.end(), elimination.rows.begin(), elimination.rows.end());
  arrays.plan_updates.insert(arrays.plan_updates.end(), elimination.updates.begin(), elimination.updates.end());
  return plan;
}

}  // namespace scree
