#include "host/io/render/studio.h"

#include <algorithm>

#include "host/io/render/containers.h"
#include "host/io/render/film.h"
#include "host/io/render/palette.h"
#include "host/io/render/subject.h"

namespace scree::render {
namespace {

class TracingStudio final : public Studio {
 public:
  TracingStudio(const Manifest& manifest, const EachState& each_state, const RenderOptions& options)
      : threads_(options.threads), catalogue_(manifest), palette_(catalogue_, options), film_(options) {
    Subject subject(catalogue_, view_sides(options));
    each_state([&](const State& state) {
      subject.add(state);
      palette_.add(state);
    });
    subject_ = subject.outline().box;
    lens_ = aim_lens(subject.outline(), options, catalogue_.to_upright());

    Containers containers(catalogue_, lens_.position);
    if (!options.solid) each_state([&](const State& state) { containers.add(state); });
    setup_ = {in_world(lens_.position), in_world(lens_.target), in_world(lens_.to_sun), palette_.max_speed(),
              containers.ids()};
  }

  [[nodiscard]] const RenderSetup& setup() const override { return setup_; }

  const Picture& draw(const State& state) override {
    opaque_.clear(lens_.target);
    glass_.clear(lens_.target);
    for (std::size_t row = 0; row < state.size(); ++row) {
      const Figure figure = catalogue_.figure(state, row);
      if (figure.type == ShapeType::kPlane && !is_ground_in_view(figure)) continue;
      Layer& layer = std::ranges::binary_search(setup_.glass, state.id[row]) ? glass_ : opaque_;
      layer.add(figure, palette_.albedo(state, row, figure));
    }
    opaque_.build();
    glass_.build();
    return film_.expose(Lighting(opaque_, glass_, lens_, subject_), lens_, threads_);
  }

 private:
  [[nodiscard]] Vec3 in_world(const glm::dvec3& upright) const {
    const glm::dvec3 v = glm::conjugate(catalogue_.to_upright()) * upright;
    return {v.x, v.y, v.z};
  }

  // From behind, a plane would fill the picture.
  [[nodiscard]] bool is_ground_in_view(const Figure& plane) const {
    const std::optional<glm::dvec3> normal = catalogue_.ground_normal(plane);
    return normal && glm::dot(lens_.position - plane.centre, *normal) > 0;
  }

  Index threads_;
  Catalogue catalogue_;
  Palette palette_;
  Film film_;
  Layer opaque_{catalogue_, threads_};
  Layer glass_{catalogue_, threads_};
  Box subject_;
  Lens lens_{};
  RenderSetup setup_;
};

}  // namespace

std::unique_ptr<Studio> make_studio(const Manifest& manifest, const EachState& each_state,
                                    const RenderOptions& options) {
  return std::make_unique<TracingStudio>(manifest, each_state, options);
}

}  // namespace scree::render
