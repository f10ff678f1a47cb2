#include "scree/queries.h"

#include <utility>

#include "host/base/machine.h"
#include "host/sim/query/answers.h"

namespace scree {
namespace {

// A portion should stay in a processor's cache, or fill a card.
std::size_t portion_for(Backend backend, std::size_t threads) {
  return backend == Backend::kCuda ? std::size_t{1} << 20U : threads << 12U;
}

QueryService& service_of(QueryLink& link) {
  link.settle();
  if (!link.service) {
    link.service = link.info->backend == Backend::kCuda
                       ? make_cuda_query_service(link.engine->card())
                       : make_cpu_query_service(link.info->threads, available_memory());
  }
  return *link.service;
}

query::Desk desk_of(QueryLink& link) {
  const WorldInfo& info = *link.info;
  return {&service_of(link).caster(*link.engine), portion_for(info.backend, info.threads), info.threads};
}

// The ticket and the batch go as the work ends, not with the future, so that the tree is soon free for another moment.
template <class Answer, class Batch>
auto answer_later(QueryLink& link, Answer answer, Batch batch) {
  return std::async(
      std::launch::async,
      [answer, portion = portion_for(link.info->backend, 1)](QueryService::Ticket&& given, Batch&& waiting) {
        const QueryService::Ticket ticket = std::exchange(given, nullptr);
        const Batch own = std::move(waiting);
        const std::unique_ptr<Caster> caster = ticket();
        return answer({caster.get(), portion, 1}, own);
      },
      service_of(link).ticket(*link.engine), std::move(batch));
}

}  // namespace

Queries QueryLink::queries() { return Queries(*this); }

Queries World::queries() const {
  if (info().backend == Backend::kReference) throw InputError("the reference back end has no queries; use cpu or cuda");
  return query_link().queries();
}

std::optional<Hit> Queries::cast(const Ray& ray) const { return cast(std::span(&ray, 1)).front(); }
bool Queries::any_hit(const Ray& ray) const { return any_hit(std::span(&ray, 1)).front(); }
std::optional<Hit> Queries::sweep(const Sweep& sweep) const { return this->sweep(std::span(&sweep, 1)).front(); }
Queries::Ids Queries::overlap(const Overlap& overlap) const {
  return std::move(this->overlap(std::span(&overlap, 1)).front());
}

Queries::Hits Queries::cast(std::span<const Ray> rays) const { return query::closest_hits(desk_of(*link_), rays); }

std::vector<bool> Queries::any_hit(std::span<const Ray> rays) const { return query::any_hits(desk_of(*link_), rays); }

Queries::Hits Queries::sweep(std::span<const Sweep> sweeps) const {
  return query::sweep_hits(desk_of(*link_), query::narrowed(sweeps));
}

std::vector<Queries::Ids> Queries::overlap(std::span<const Overlap> overlaps) const {
  return query::overlapped(desk_of(*link_), query::narrowed(overlaps));
}

std::future<Queries::Hits> Queries::cast_async(std::span<const Ray> rays) const {
  query::check(rays);
  return answer_later(*link_, query::closest_hits, std::vector(rays.begin(), rays.end()));
}

std::future<std::vector<bool>> Queries::any_hit_async(std::span<const Ray> rays) const {
  query::check(rays);
  return answer_later(*link_, query::any_hits, std::vector(rays.begin(), rays.end()));
}

std::future<Queries::Hits> Queries::sweep_async(std::span<const Sweep> sweeps) const {
  return answer_later(*link_, query::sweep_hits, query::narrowed(sweeps));
}

std::future<std::vector<Queries::Ids>> Queries::overlap_async(std::span<const Overlap> overlaps) const {
  return answer_later(*link_, query::overlapped, query::narrowed(overlaps));
}

}  // namespace scree
