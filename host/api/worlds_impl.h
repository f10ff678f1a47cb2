#pragma once

#include "host/sim/pack.h"

namespace scree {

struct Worlds::Impl {
  struct Seat {
    Pack* pack;
    std::uint32_t place;

    [[nodiscard]] const Member& member() const { return pack->member(place); }
    [[nodiscard]] const Pack::Remains* remains() const { return pack->remains(place); }
    // Each throws InputError unless the scene has such an id. The first gives the merged model's.
    [[nodiscard]] std::uint32_t body(std::uint32_t id) const;
    void check_joint(std::uint32_t id) const;
    void check_sensor(std::uint32_t id) const;
  };

  std::vector<std::unique_ptr<Pack>> packs;
  std::vector<Seat> seats;  // by world
  double step_seconds = 0;

  // Throws InputError if there is no such world.
  [[nodiscard]] Seat seat(std::uint32_t world) const;

  // Returns action(seat), whose InputError then names the world and its step.
  template <class Action>
  auto in(std::uint32_t world, Action action) const {  // NOLINT(modernize-use-nodiscard)
    const Seat own = seat(world);
    try {
      return action(own);
    } catch (const InputError& refusal) {
      throw InputError(
          fmt::format("world {}, after step {}: {}", world, own.pack->steps_done(own.place), refusal.what()));
    }
  }

  // action(pack, places) for each pack that has some of these worlds.
  template <class Action>
  void by_pack(std::span<const std::uint32_t> worlds, Action action) const {
    std::map<std::uint32_t, std::vector<std::uint32_t>> places;  // by the pack's first world
    for (const std::uint32_t world : worlds) {
      const Seat own = seat(world);
      places[own.pack->number_of(0)].push_back(own.place);
    }
    for (const auto& [first, some] : places) action(*seats[first].pack, some);
  }

  // change(pack, the merged model's id), unless the world has stopped.
  template <class Change>
  void change_body(std::uint32_t world, std::uint32_t id, Change change) const;
  // The same for many, all of which are first checked.
  template <class Item, class Check, class Change>
  void change_all(std::span<const std::uint32_t> worlds, std::span<const Item> items, Check check, Change change) const;
  void apply(std::span<const std::uint32_t> worlds, std::span<const Load> loads, kernels::EditKind kind) const;

  template <class Query, class Ask>
  auto ask(std::span<const Query> queries, Ask ask_pack) const;
};

}  // namespace scree
