#pragma once

#include <unistd.h>

#include <functional>
#include <mutex>

#include "host/apps/python/bindings.h"

namespace scree::python {

class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

  // An exiting Python ends a daemon thread here by unwinding it, which would abort the process.
  ~ReleasedGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

template <class Work>
auto without_gil(const Work& work) {
  const ReleasedGil released;
  return work();
}

// A simulation that threads take turns with. None waits for it with the GIL, so its holder may call back into Python.
template <class Simulation>
class Guarded {
 public:
  explicit Guarded(Simulation simulation) : simulation_(std::move(simulation)) {}

  template <class Work, class... Arguments>
  auto use(const Work& work, const Arguments&... arguments) {
    const ReleasedGil released;
    const std::scoped_lock lock(mutex_);
    return std::invoke(work, simulation_, arguments...);
  }

 private:
  Simulation simulation_;
  std::recursive_mutex mutex_;
};

}  // namespace scree::python
