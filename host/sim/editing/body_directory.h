#pragma once

#include "host/sim/engine/drivable.h"

namespace scree {

// Which bodies exist, with the changes that an engine has yet to get. It is read from the engine when first needed, and
// again only after emitters or sinks have acted.
class BodyDirectory {
 public:
  struct Entry {
    std::uint32_t id;
    std::uint32_t shape;
    BodyType type;
    bool removed = false;
  };

  // Null if there is none. It holds until the next call that adds or steps.
  Entry* find(const Drivable& engine, std::uint32_t id);
  std::size_t count(const Drivable& engine);
  // These two come after a call of the others.
  void add(const Entry& entry) { entries_.push_back(entry); }
  void remove(Entry& entry);
  // After the engine's bodies have changed in another way.
  void forget() { step_.reset(); }

 private:
  void refresh(const Drivable& engine);

  std::vector<Entry> entries_;  // by rising id
  std::size_t removed_ = 0;
  std::optional<std::uint64_t> step_;  // at which it was last right
  Flows flows_;
};

}  // namespace scree
