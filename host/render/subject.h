#pragma once

#include "host/render/lens.h"

namespace scree::render {

// Finds what a picture should hold, for one frame or for several.
class Subject {
 public:
  Subject(const Catalogue& catalogue, const ViewSides& sides) : catalogue_(&catalogue), sides_(sides) {}

  void add(const State& state);
  // Never empty.
  [[nodiscard]] Outline outline() const;

 private:
  void trace(const State& state, const Extent& box, Outline& outline) const;

  const Catalogue* catalogue_;
  ViewSides sides_;
  // The first of these that is not empty is the answer.
  Outline moving_;
  Outline fallen_;  // off the scenery
  Outline scenery_;
};

}  // namespace scree::render
