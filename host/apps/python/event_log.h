#pragma once

#include <cstdint>
#include <vector>

#include "host/apps/python/tables.h"
#include "scree/events.h"

// Python makes one step() of several, so that it can take a signal between them. These join their events.
namespace scree::python {

inline void append_later(Events& log, const Events& events) {
  log.contacts.insert(log.contacts.end(), events.contacts.begin(), events.contacts.end());
  log.sensors.insert(log.sensors.end(), events.sensors.begin(), events.sensors.end());
  log.joint_breaks.insert(log.joint_breaks.end(), events.joint_breaks.begin(), events.joint_breaks.end());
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
