#pragma once

#include <string>
#include <vector>

#include "host/python/tables.h"
#include "scree/error.h"

namespace scree::python {

// For changes that the engine takes one at a time. It cannot undo them, so an error says how far they got.
template <class Row, class Handle, class Change>
void change_row_by_row(Handle& handle, const Dict& table, Change change) {
  const std::vector<Row> rows = from_table<Row>(table);
  handle.use([&](auto& simulation) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      try {
        change(simulation, rows[i]);
      } catch (const InputError& error) {
        if (i == 0) throw;
        throw InputError(error.what() + (" (in row " + std::to_string(i)) + "; the rows before it were applied)");
      }
    }
  });
}

}  // namespace scree::python
