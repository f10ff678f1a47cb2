#pragma once

#include "kernels/flow/regions.h"
#include "kernels/shapes/shape.h"
#include "kernels/state/contact_cache.h"
#include "kernels/state/counters.h"
#include "kernels/state/forces.h"
#include "kernels/state/params.h"

namespace scree::kernels {

// All that outlasts a step, and the notes on bodies that its stages share, as kernels see them.
struct WorldView {
  Span<const StepParams> params;
  Counters counters;
  Bodies bodies;
  Shapes shapes;
  Span<const Surface> surfaces;
  Span<const Index> planes;   // the bodies that are planes
  ContactList cache;          // of the last step
  Span<Index> first_contact;  // for each body and one past the last: where the cache has it as the lower one
  ContactList dormant;        // of sleeping bodies, as they last were
  // By body, for a step that is done again: where it went last time, then a margin for its further strays. Else zero.
  Span<Float4> detour;
  // By body, the bits of a float: the share of this step that it sits out. For one on trial, any share bars it.
  Span<Index> held_back;
  PairKeys keys;

  [[nodiscard]] SCREE_INLINE Shape shape_of(Index body) const {
    return shapes.table[bodies.traits[body].shape].scaled(bodies.position[body].w);
  }

  [[nodiscard]] SCREE_INLINE OldContacts old_contacts(const ContactKey& key) const {
    if (counters[kDormantContacts] > 0 &&
        (bodies.traits[key.a].has(kJustWoken) || bodies.traits[key.b].has(kJustWoken))) {
      return {dormant, key, dormant.lower_bound(0, counters[kDormantContacts], key), counters[kDormantContacts]};
    }
    const Index low = min(key.a, key.b);
    const Index last = first_contact[low + 1];
    return {cache, key, cache.lower_bound(first_contact[low], last, key), last};
  }

  [[nodiscard]] Count body_count(Counter counter = kBodies) const {
    return count_of(counters, counter, bodies.traits.size());
  }
};

template <class Device>
struct WorldBuffers {
  template <class T>
  using Array = Buffer<T, Device>;

  // All that has an element for each body, and is replaced when bodies are added or dropped.
  struct Roster : BodyArrays<Array> {
    Array<Index> planes;
    Array<Index> first_contact;
    Array<Float4> detour;
    Array<Index> held_back;
  };

  Layout layout;
  Array<StepParams> params;
  Array<Index> counters;
  Roster bodies;
  ShapeArrays<Array> shapes;
  Array<Surface> surfaces;
  ForceArrays<Array> forces;
  ContactListBuffers<Device> cache;
  ContactListBuffers<Device> dormant;
  Array<EmitterGate> emitters;
  Array<SinkGate> sinks;
  Array<Index> flow_counts;  // of the emitters, then the sinks

  [[nodiscard]] WorldView view() const {
    const auto as_span = [](auto& span, const auto& buffer) { span = buffer.span(); };
    WorldView view{params.span(),
                   counters.span(),
                   {},
                   {},
                   surfaces.span(),
                   bodies.planes.span(),
                   cache.view(),
                   bodies.first_contact.span(),
                   dormant.view(),
                   bodies.detour.span(),
                   bodies.held_back.span(),
                   {layout.id_bits}};
    each_body_array(as_span, view.bodies, bodies);
    each_shape_array(as_span, view.shapes, shapes);
    return view;
  }

  [[nodiscard]] Forces force_view() const {
    Forces view;
    each_force_array([](auto& span, const auto& buffer) { span = buffer.span(); }, view, forces);
    return view;
  }
};

}  // namespace scree::kernels
