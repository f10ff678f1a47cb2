#pragma once

#include <functional>
#include <memory>
#include <span>

#include "host/sim/query_link.h"
#include "host/sim/staging/staged_shapes.h"
#include "kernels/collide/query/ray.h"

// What the public queries need of a device.
namespace scree {

// Answers batches that are small enough to lie on the device whole. One thread may use it at a time.
class Caster {
 public:
  using Index = kernels::Index;
  using Ids = std::vector<Index>;

  Caster() = default;
  Caster(const Caster&) = delete;
  Caster& operator=(const Caster&) = delete;
  virtual ~Caster() = default;

  virtual void cast(std::span<const kernels::Ray> rays, std::span<kernels::RayHit> hits) = 0;
  virtual void test(std::span<const kernels::Ray> rays, std::span<Index> blocked) = 0;
  // The table for the two below.
  virtual void set_shapes(const StagedShapes& shapes) = 0;
  virtual void sweep(std::span<const kernels::ShapeRay> queries, std::span<kernels::SweepHit> hits) = 0;
  virtual void overlap(std::span<const kernels::ShapeRay> queries, std::span<Ids> bodies) = 0;
};

// Keeps trees over a world's bodies. Both calls first bring one up to date.
class QueryService {
 public:
  // Makes a caster on the thread that calls it. It keeps its tree unchanged, and alive, for as long as it lives.
  using Ticket = std::function<std::unique_ptr<Caster>()>;

  QueryService() = default;
  QueryService(const QueryService&) = delete;
  QueryService& operator=(const QueryService&) = delete;
  virtual ~QueryService() = default;

  // For use at once, with all the world's threads.
  virtual Caster& caster(const Engine& engine) = 0;
  virtual Ticket ticket(const Engine& engine) = 0;
};

// Its code may use AVX2, like the cpu engine's.
std::shared_ptr<QueryService> make_cpu_query_service(std::uint32_t threads, std::size_t memory_limit);
std::shared_ptr<QueryService> make_cuda_query_service(int card);

}  // namespace scree
