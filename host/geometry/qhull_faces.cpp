#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <new>

#include "host/geometry/hull.h"

extern "C" {
#include <libqhull_r/qhull_ra.h>
}

namespace scree::model {
namespace {

// Owns Qhull's state, and a sink for the messages that it would print to standard error.
class Qhull {
 public:
  Qhull() : messages_(open_memstream(&message_text_, &message_size_)) {
    if (messages_ == nullptr) throw std::bad_alloc();
    qh_zero(state_.get(), messages_);
  }
  Qhull(const Qhull&) = delete;
  Qhull(Qhull&&) = delete;
  Qhull& operator=(const Qhull&) = delete;
  Qhull& operator=(Qhull&&) = delete;
  ~Qhull() {
    int blocks_left = 0;
    int bytes_left = 0;
    qh_freeqhull(state_.get(), False);
    qh_memfreeshort(state_.get(), &blocks_left, &bytes_left);
    static_cast<void>(std::fclose(messages_));
    std::free(message_text_);
  }

  // The coordinates must outlive the calls of faces().
  bool run(std::vector<double>& coordinates, std::string options) {
    const int status = qh_new_qhull(state_.get(), 3, static_cast<int>(coordinates.size() / 3), coordinates.data(),
                                    False, options.data(), nullptr, messages_);
    if (status == qh_ERRmem) throw std::bad_alloc();
    return status == qh_ERRnone;
  }

  // Qhull reports errors by longjmp, and exits the process if no jump is set.
  setT* ordered_vertices(facetT* facet) {
    qhT* const qh = state_.get();
    if (setjmp(qh->errexit) != 0) return nullptr;  // NOLINT(cert-err52-cpp)
    qh->NOerrexit = False;
    setT* const ring = qh_facet3vertex(qh, facet);
    qh->NOerrexit = True;
    return ring;
  }

  std::vector<Polygon> faces() {
    qhT* const qh = state_.get();
    std::vector<Polygon> result;
    for (facetT* facet = qh->facet_list; facet != nullptr && facet->next != nullptr; facet = facet->next) {
      setT* ring = ordered_vertices(facet);
      if (ring == nullptr) return {};
      Polygon& polygon = result.emplace_back();
      // Qhull's rings run clockwise from outside.
      while (const auto* vertex = static_cast<vertexT*>(qh_setdellast(ring))) {
        polygon.push_back(static_cast<std::uint32_t>(qh_pointid(qh, vertex->point)));
      }
      qh_settempfree(qh, &ring);
    }
    return result;
  }

 private:
  std::unique_ptr<qhT> state_ = std::make_unique<qhT>();
  char* message_text_ = nullptr;
  std::size_t message_size_ = 0;
  std::FILE* messages_;
};

}  // namespace

std::vector<Polygon> qhull_faces(const std::vector<glm::dvec3>& points, double tolerance, std::size_t additions,
                                 bool farthest_first) {
  std::vector<double> coordinates;
  coordinates.reserve(3 * points.size());
  for (const glm::dvec3& p : points) coordinates.insert(coordinates.end(), {p.x, p.y, p.z});
  // Qhull parses this with the user's locale, so it has no decimal point.
  const std::string options =
      fmt::format("qhull Qs C-{:.0f}e-18 TA{}{}", tolerance * 1e18, additions, farthest_first ? " Q9 Qf" : "");
  Qhull qhull;
  return qhull.run(coordinates, options) ? qhull.faces() : std::vector<Polygon>{};
}

}  // namespace scree::model
