#pragma once

#include <cstdint>
#include <vector>

#include "host/apps/python/tables.h"
#include "scree/events.h"

// Python makes one step() of several, so that it can take a signal between them. These join their events.
namespace scree::python {

// A world that has stopped may still give the events that it gave before.
template <class Event>
void append_later(std::vector<Event>& log, const std::vector<Event>& events, std::uint64_t Event::*step) {
  const std::uint64_t last = log.empty() ? 0 : log.back().*step;
  for (const Event& event : events) {
    if (event.*step > last) log.push_back(event);
  }
}

inline void append_later(Events& log, const Events& events) {
  append_later(log.contacts, events.contacts, &ContactEvent::step);
  append_later(log.sensors, events.sensors, &SensorEvent::step);
  append_later(log.joint_breaks, events.joint_breaks, &JointState::ended_at);
}

template <class Item>
void append_in_world(std::vector<InWorld<Item>>& rows, std::uint32_t world, const std::vector<Item>& items) {
  for (const Item& item : items) rows.push_back({world, item});
}

template <class Item>
Dict table_of_one_world(const std::vector<Item>& items) {
  std::vector<InWorld<Item>> rows;
  rows.reserve(items.size());
  append_in_world(rows, 0, items);
  return to_table(std::move(rows));
}

class EventTables {
 public:
  void add(std::uint32_t world, Events earlier, const Events& latest) {
    append_later(earlier, latest);
    append_in_world(contacts_, world, earlier.contacts);
    append_in_world(sensors_, world, earlier.sensors);
    append_in_world(joint_breaks_, world, earlier.joint_breaks);
  }

  Dict take() {
    Dict tables;
    tables["contacts"] = to_table(std::move(contacts_));
    tables["sensors"] = to_table(std::move(sensors_));
    tables["joint_breaks"] = to_table(std::move(joint_breaks_));
    return tables;
  }

 private:
  std::vector<InWorld<ContactEvent>> contacts_;
  std::vector<InWorld<SensorEvent>> sensors_;
  std::vector<InWorld<JointState>> joint_breaks_;
};

}  // namespace scree::python
