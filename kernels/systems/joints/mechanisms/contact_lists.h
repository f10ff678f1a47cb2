#pragma once

#include <type_traits>

#include "kernels/core/state/whole_mass.h"
#include "kernels/solve/coupling/link_contact.h"
#include "kernels/systems/joints/mechanisms/mechanism_solver.h"

// The kernels that take links' contacts from the solver's rows, and give back what has become of them.
namespace scree::kernels {

// By key, for it was made in no fixed order. Returns its length.
SCREE_INLINE Index sort_list(const LinkContacts& contacts, Index body, ContactListOf list) {
  const auto entry = [&](Index at) { return contacts.entries.writable(slot_in(at, list), 1); };
  Index sorted = kNoIndex;
  Index length = 0;
  for (Index at = contacts.heads[slot_in(body, list)]; at != kNoIndex; ++length) {
    Index* place = &sorted;
    while (*place != kNoIndex && entry(*place)->key < entry(at)->key) place = &entry(*place)->next;
    const Index next = entry(at)->next;
    entry(at)->next = *place;
    *place = at;
    at = next;
  }
  contacts.heads.set(slot_in(body, list), sorted);
  return length;
}

struct ClearHeads {
  Span<Index> heads;

  SCREE_HD void operator()(Index body) const {
    heads.set(slot_in(body, kOfLink), Index{kNoIndex});
    heads.set(slot_in(body, kOfPartner), Index{kNoIndex});
  }
};

// Over rows, before the passes. Those still go over these rows, to no effect.
template <Index kTile>
struct ListLinkContacts {
  WorldView world;
  SolverView<kTile> solver;
  LinkContacts contacts;
  Span<const float> hefts;

  SCREE_HD void operator()(Index row) const {
    const Sides sides = solver.rows.sides[row];
    const bool on_b = world.links.owns(world.bodies, sides.b, sides.a);
    if (!on_b && !world.links.owns(world.bodies, sides.a, sides.b)) return;
    const RowFields at{solver.rows.bin_of(row)};
    if (solver.rows.is_padding(row, at.bin)) return;
    const Index place = world.counters.atomic_add(kLinkContacts, 1);
    if (place >= contacts.all.size()) return;
    LinkContact& contact = *contacts.all.writable(place, 1);
    contact.row = row;
    contact.side = on_b ? 1 : -1;
    const Index other = on_b ? sides.a : sides.b;
    fill(contact, at, other);
    const auto enter = [&](Index body, ContactListOf list) {
      const std::uint64_t key = summing_key(world.counters, world.order, row, body == sides.a ? sides.b : sides.a);
      contacts.entries.set(slot_in(place, list), {key, contacts.heads.atomic_exchange(slot_in(body, list), place)});
    };
    enter(on_b ? sides.b : sides.a, kOfLink);
    if (contact.partner.is_dynamic == 0) return;
    enter(other, kOfPartner);
    world.counters.atomic_max(kPartnerBodies, world.counters[kBodies]);
  }

 private:
  SCREE_INLINE void fill(LinkContact& contact, RowFields at, Index other) const {
    const TiledRow<float, kTile> fields = solver.rows.template fields<float>(contact.row, at.bin);
    const Patch<float> patch = Patch<float>::load(fields, at.bin);
    const Wide3<double> arm = doubled(contact.side > 0 ? patch.arm_b : patch.arm_a);
    const auto on_link = [&](const Wide3<float>& local) { return doubled(patch.basis.to_world(local)) * contact.side; };
    const Wide3<double> normal = doubled(patch.basis.normal);
    contact.count = at.points();
    contact.has_effects = solver.has_effects() ? 1 : 0;
    contact.normal = normal * (contact.side / length_of(normal));
    contact.friction = fields.get(RowFields::kFriction);
    contact.restitution = fields.get(RowFields::kRestitution);
    contact.absorbed = 0;
    contact.belt = {};
    Spatial<double> rise{};  // of a partner that deforms
    if (solver.has_effects()) {
      const TiledRow<float, kTile> effects = solver.template effects<float>(contact.row).fields;
      const Wide3<float> pull = effects.get3(EffectFields::kPull);
      const Wide3<float> moment = effects.get3(EffectFields::kMoment);
      const auto [lift, slide] = solver.template effects<float>(contact.row).belt();
      contact.belt = on_link({0, slide.x, slide.y});
      rise = Spatial<double>{-on_link({lift.x, 0, 0}), -on_link({slide.z, lift.y, lift.z})}.at(-arm);
      contact.pull = Spatial<double>{on_link({pull.x, 0, 0}), on_link({0, pull.y, pull.z})}.from(arm);
      contact.arms[0] = effects.get(EffectFields::kRollingArm);
      contact.arms[1] = effects.get(EffectFields::kSpinningArm);
      contact.turning[0] = contact.turning[1] = {};
      contact.turning[0].warm = on_link({0, moment.x, moment.y});
      contact.turning[1].warm = on_link({moment.z, 0, 0});
    }
    for (Index j = 0; j < contact.count; ++j) {
      const Offset<float> offset = load_offset(fields, at, j);
      const Wide3<float> warm = fields.get3(at.solved(j));
      LinkContact::Point& point = contact.points[j];
      point = {};
      point.arm = arm + doubled(patch.basis.to_world({0, offset.u, offset.v}));
      point.separation = fields.get(at.separation(j));
      point.push.warm = warm.x;
      point.slide.warm = on_link({0, warm.y, warm.z});
    }

    Partner& partner = contact.partner;
    const BodyTraits traits = world.bodies.traits[other];
    partner.body = other;
    partner.is_dynamic = traits.has(kDynamicBody) ? 1 : 0;
    partner.centre = arm - doubled(contact.side > 0 ? patch.arm_a : patch.arm_b);
    partner.velocity =
        doubled(traits.has(kMovingBody) ? world.bodies.velocity[other] : Twist{}).at(-partner.centre) + rise;
    partner.latest = partner.velocity;
    partner.is_link = world.links.has(other) ? 1 : 0;
    const bool is_piece = world.exclusions.cluster.size() > 0 && world.exclusions.cluster[other] != kNoIndex;
    partner.is_held = is_piece ? 1 : partner.is_link;
    partner.heft = is_piece ? hefts[other] : 1;
    partner.share = 1;
    partner.lent = 0;
    partner.is_pressed = partner.is_near = partner.has_borrowed = 0;
    partner.drift = partner.change = partner.owed = partner.given = {};
    partner.shift = {};
    partner.impulse = contact.warm_start();
    // To the middle of the first substep.
    const Sides sides = solver.rows.sides[contact.row];
    const Index link = contact.side > 0 ? sides.b : sides.a;
    const Spatial<double> velocity = doubled(world.bodies.velocity[link]);
    contact.ride(velocity, {}, 0.5 * world.params[0].substep);
    contact.watch({}, velocity, world.shape_of(link).width, world.params[0].substep);
  }
};

// Over bodies.
struct SortPartnersContacts {
  WorldView world;
  LinkContacts contacts;

  SCREE_HD void operator()(Index body) const {
    if (!is_partner(contacts, body)) return;
    sort_list(contacts, body, kOfPartner);
    const Resistance<double> whole = whole_mass(world, body);
    each_listed(contacts, body, kOfPartner, [&](LinkContact& contact) { contact.partner.whole = whole; });
  }
};

// A mass is shared among the contacts that press on it. Shared with those that only might, it would be slow to stop,
// and then bounce.
struct Pressure {
  double pressed = 0;
  double others = 0;

  SCREE_INLINE void count(const Partner& partner) { (partner.is_pressed != 0 ? pressed : others) += 1; }

  [[nodiscard]] SCREE_INLINE double share_of(const Partner& partner) const {
    constexpr double kUnpressed = 0.02;  // the weight of all the others
    return (partner.is_pressed != 0 ? 1 : kUnpressed / others) / (pressed + (others > 0 ? kUnpressed : 0));
  }
};

// Over bodies. To the passes, what links do to a partner is part of its free motion. A link gets a receipt, with what
// it was owed from the substep before.
template <Index kTile>
struct PushPartners {
  WorldView world;
  SolverView<kTile> solver;
  LinkContacts contacts;
  Span<Receipt> receipts;
  bool anew;  // in a new substep, or after the last
  bool is_last;

  SCREE_HD void operator()(Index body) const {
    if (!is_partner(contacts, body)) return;
    share_mass(body);
    const bool is_link = world.links.has(body);
    Spatial<double> impulse{};
    Wide3<double> shift{};
    double foreseen = 0;
    Index is_near = 0;
    each_listed(contacts, body, kOfPartner, [&](LinkContact& contact) {
      Partner& partner = contact.partner;
      if (anew && !is_last && partner.is_held == 0) partner.impulse = contact.warm_start();  // which has turned
      const Spatial<double> due = partner.owed + (anew ? partner.impulse : partner.impulse - partner.given);
      impulse = impulse - due.from(-partner.centre);
      if (partner.is_held == partner.is_link) shift = shift + partner.shift;  // a piece cannot move by itself
      if (is_link && anew && dot(due, due) > 0) foreseen += dot(due, partner.answer_to(due));
      is_near |= partner.is_near;
      partner.given = partner.impulse;
      partner.owed = is_link && !anew ? due : Spatial<double>{};
      if (!is_link) partner.shift = {};
    });
    if (is_link) {
      Receipt receipt{twist_of(impulse), twist_of({shift, {}})};
      receipt.impulse.linear.w = rounded(foreseen);
      receipt.shift.linear.w = static_cast<float>(is_near);
      if (anew) receipts.set(world.links.member_of_body[body], receipt);
      return;
    }
    const TiledRow<float, kTile> fields = solver.template body<float>(body);
    const Wide3<float> linear = rounded(impulse.linear) * fields.get3(BodyFields::kInverseMass);
    const Wide3<float> angular = fields.get6(BodyFields::kInverseInertia) * rounded(impulse.angular);
    fields.set(BodyFields::kFreeLinear, fields.get3(BodyFields::kFreeLinear) + linear);
    fields.set(BodyFields::kFreeAngular, fields.get3(BodyFields::kFreeAngular) + angular);
    solver.motion.set(body, solver.motion[body] + Twist{pack(narrow(linear)), pack(narrow(angular))});
    solver.drift.set(
        body, solver.drift[body] + Twist{pack(narrow(rounded(shift)) * world.bodies.traits[body].free_axes()), {}});
  }

 private:
  SCREE_INLINE void share_mass(Index body) const {
    Pressure pressure;
    each_listed(contacts, body, kOfPartner, [&](const LinkContact& contact) { pressure.count(contact.partner); });
    each_listed(contacts, body, kOfPartner,
                [&](LinkContact& contact) { contact.partner.share = pressure.share_of(contact.partner); });
  }
};

// Over links' contacts, once the passes are done with their rows.
template <Index kTile>
struct ReportLinkContacts {
  SolverView<kTile> solver;
  Span<const LinkContact> contacts;

  SCREE_HD void operator()(Index i) const {
    const LinkContact& contact = *contacts.readable(i, 1);
    const RowFields at{solver.rows.bin_of(contact.row)};
    const TiledRow<float, kTile> fields = solver.rows.template fields<float>(contact.row, at.bin);
    const Basis<float> basis = basis_about(fields.get3(RowFields::kNormal));
    const auto on_b = [&](const Wide3<double>& impulse) { return basis.from_world(rounded(impulse * contact.side)); };
    Wide3<float> sliding{};
    for (Index j = 0; j < contact.count; ++j) {
      const LinkContact::Point& point = contact.points[j];
      const Wide3<float> last = on_b(contact.normal * point.push.warm + point.slide.warm);
      const Wide3<float> whole = on_b(point.sliding);
      fields.set(at.solved(j), last);
      fields.set(at.summed_load(j), rounded(max(point.load, 0.0)));
      sliding = sliding + load_offset(fields, at, j).sliding(whole.y, whole.z);
    }
    for (Index k = 0; k < (contact.count > 1 ? 3U : 2U); ++k)
      fields.set(at.summed_sliding() + k, sliding[static_cast<int>(k)]);
    if (contact.has_effects == 0) return;
    const Wide3<float> moment = on_b(contact.turning[0].warm + contact.turning[1].warm);
    solver.template effects<float>(contact.row)
        .fields.set(EffectFields::kMoment, Wide3<float>{moment.y, moment.z, moment.x});
  }
};

// Over links' contacts, which the contact graph has not counted.
struct NoteSupports {
  Span<const Sides> sides_of_row;
  Span<const LinkContact> contacts;
  Span<Index> supports;

  SCREE_HD void operator()(Index i) const {
    const LinkContact& contact = *contacts.readable(i, 1);
    const Sides sides = sides_of_row[contact.row];
    supports.atomic_max(contact.side > 0 ? sides.b : sides.a, 1);
    if (contact.partner.is_dynamic != 0) supports.atomic_max(contact.partner.body, 1);
  }
};

}  // namespace scree::kernels
