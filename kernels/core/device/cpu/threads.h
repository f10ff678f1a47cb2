#pragma once

#include <cstdint>

// CPU threads that never wait for one which the system is not running. OpenMP's do, at every barrier, and are then many
// times slower than a single thread whenever other programs hold the cores.
namespace scree::kernels {

// A borrowed callable.
template <class... Arguments>
class JobRef {
 public:
  template <class Body>
  JobRef(const Body& body)  // NOLINT(google-explicit-constructor)
      : body_(&body),
        call_([](const void* b, Arguments... arguments) { (*static_cast<const Body*>(b))(arguments...); }) {}
  void operator()(Arguments... arguments) const { call_(body_, arguments...); }

 private:
  const void* body_;
  void (*call_)(const void*, Arguments...);
};

// Calls job(share) for each share below `threads`, and passes on an exception. A share goes to the same thread each
// time if that one is at hand, and else to any other, so shares must not wait for each other.
void on_threads(std::uint32_t threads, JobRef<std::uint32_t> job);

// Calls job(share, task) for each task, as threads come free. Calls with one share never overlap.
void share_tasks(std::uint32_t threads, std::uint32_t tasks, JobRef<std::uint32_t, std::uint32_t> job);

}  // namespace scree::kernels
