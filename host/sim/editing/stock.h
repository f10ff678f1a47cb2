#pragma once

#include <set>
#include "host/scene/validation/checker.h"
#include "host/sim/staging/fit.h"

namespace scree {

// What a world keeps of its scene to check and make things later: the settings, the materials, and the shapes without
// their points.
class Stock {
 public:
  Stock(const Scene& scene, const Model& model);

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const ModelSettings& settings() const { return model_.settings; }
  [[nodiscard]] const std::vector<ModelShape>& shapes() const { return model_.shapes; }

  // checks(checker) on an argument of a call, which errors name as `name`, or as `name[index]`.
  template <class Checks>
  void check(std::string_view name, Checks checks) const {
    model::check_argument(
        scene_, [name] { return name; }, checks);
  }
  template <class Checks>
  void check(std::string_view name, std::size_t index, Checks checks) const {
    model::check_argument(
        scene_, [&] { return fmt::format("{}[{}]", name, index); }, checks, model::Part::kBody);
  }

  // Throws InputError, which names it as bodies[index].
  [[nodiscard]] ModelBody make_body(const Body& body, std::size_t index) const;
  // What these bodies need in a world that has these materials. Throws InputError if the scene's substeps are too few.
  [[nodiscard]] Fit fit_of(std::vector<ModelBody> bodies, const Pile& joined,
                           const std::set<std::uint32_t>& materials) const;

 private:
  Scene scene_;
  mutable Model model_;  // fit_of() lends it bodies
};

}  // namespace scree
