#pragma once

#include "host/io/render/lens.h"

namespace scree::render {

// Finds what a picture should hold, for one frame or for several.
class Subject {
 public:
  Subject(const Catalogue& catalogue, const ViewSides& sides) : catalogue_(&catalogue), sides_(sides) {}

  void add(const State& state);
  // Never empty.
  [[nodiscard]] Outline outline() const;

 private:
  void trace(const State& state, const Box& box, Outline& outline) const;

  const Catalogue* catalogue_;
  ViewSides sides_;
  framing::Interest interest_ = framing::Interest::kNothing;
  Outline outline_;
};

}  // namespace scree::render
