#pragma once

#include "host/model/ranges.h"
#include "host/sim/engine/stepper.h"

namespace scree {

// Brings new bodies into a lone world, and keeps the solver's settings fitted to them. If memory runs out, a call may
// be made again.
template <class Device>
class Admission {
 public:
  using Index = kernels::Index;

  Admission(Stepper<Device>& stepper, const Model& model)
      : own_(stepper), settings_(model.settings), fit_(Fit::of(model)) {}

  [[nodiscard]] const Fit& fit() const { return fit_; }
  [[nodiscard]] std::uint32_t max_pairs() const { return settings_.max_pairs; }

  // They are written into spare places, which costs nothing for the bodies that are there.
  void admit(const std::vector<ModelBody>& bodies, const Fit& wider) {
    RosterKeeper& roster = own_.roster;
    const Index count = size_of(bodies);
    BodyImage image;
    for (Index i = 0; i < count; ++i) roster.packer().add(bodies[i], roster.next_id() + i, image);
    refit(wider, roster.next_id() + count);
    if (count > roster.spares()) {
      const Index stock = std::max(own_.world.layout.bodies / 32, 16U);
      own_.renew_roster(std::min(count + stock, model::kMaxIds - roster.next_id()));
    }
    const Index first = own_.world.layout.bodies - roster.spares();
    add_planes(image, first);
    kernels::each_body_array(
        [&](auto& buffer, const auto& values) { buffer.write(own_.device, values.data(), values.size(), first); },
        own_.world.bodies, image);
    roster.set_spares(roster.next_id() + count, roster.spares() - count);
  }

  // For the surfaces that the packer now has, and for this many ids.
  void refit(const Fit& wider, Index ids) {
    kernels::WorldBuffers<Device>& world = own_.world;
    const std::vector<kernels::Surface>& surfaces = own_.roster.packer().surfaces();
    Fit fit = fit_;
    fit.include(wider);
    kernels::Layout layout = world.layout;
    if (surfaces.size() > world.surfaces.size()) {
      own_.device.forget_recording();
      world.surfaces.grow(own_.device, surfaces.size());
      world.surfaces.write(own_.device, surfaces.data(), surfaces.size());
    }
    if (fit_layout(layout, fit, surfaces)) change_layout(layout);
    fit_ = fit;
    if (!settings_.max_pairs_given) settings_.max_pairs = default_max_pairs(ids);
    const kernels::StepParams params = make_params(settings_, fit_, surfaces);
    const kernels::WorldTerms terms = make_terms(settings_, fit_);
    world.params.write(own_.device, &params, 1);
    world.terms.write(own_.device, &terms, 1);
  }

 private:
  void change_layout(const kernels::Layout& layout) {
    kernels::WorldBuffers<Device>& world = own_.world;
    own_.lay_out_again();
    const ContactImage last = refitted(own_.reader().last_contacts(), world.layout, layout);
    const ContactImage dormant = refitted(own_.reader().dormant_contacts(), world.layout, layout);
    world.cache.points.grow(own_.device, last.points.size());
    world.dormant.points.grow(own_.device, dormant.points.size());
    const auto install = [this](kernels::ContactListBuffers<Device>& list, const ContactImage& image, Index counter) {
      list.contacts.write(own_.device, image.contacts.data(), image.contacts.size());
      list.points.write(own_.device, image.points.data(), image.points.size());
      own_.counters[counter] = size_of(image.points);
    };
    install(world.cache, last, kernels::kCachedPoints);
    install(world.dormant, dormant, kernels::kDormantPoints);
    world.layout = layout;
  }

  void add_planes(const BodyImage& image, Index first) {
    kernels::WorldBuffers<Device>& world = own_.world;
    std::vector<Index> planes;
    for (Index i = 0; i < image.traits.size(); ++i) {
      if (own_.roster.packer().is_plane(image.traits[i].shape)) planes.push_back(first + i);
    }
    if (planes.empty()) return;
    own_.lay_out_again();
    world.bodies.planes.grow(own_.device, world.layout.planes + planes.size());
    world.bodies.planes.write(own_.device, planes.data(), planes.size(), world.layout.planes);
    own_.counters[kernels::kPlanes] = world.layout.planes += size_of(planes);
  }

  Stepper<Device>& own_;
  ModelSettings settings_;
  Fit fit_;
};

}  // namespace scree
