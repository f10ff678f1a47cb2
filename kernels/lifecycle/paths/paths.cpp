#include "kernels/core/device/target.h"
#include "kernels/lifecycle/paths/path_bodies.h"
#include "kernels/solve/system.h"

namespace scree::kernels {
namespace {

class PathsSystem final : public System<Target> {
 public:
  using System::System;

  void drive() override {
    if (tracks().most > 0) device_.for_each(tracks(), AimPathBodies{view_, world_.path_view()});
  }

  void commit() override { end_aims(true); }
  void give_up() override { end_aims(false); }

 private:
  [[nodiscard]] Count tracks() const { return count_of(world_.paths.live.span(), 0, world_.paths.tracks.size()); }

  void end_aims(bool committed) const {
    if (tracks().most > 0) device_.for_each(tracks(), EndAims{view_, world_.path_view(), committed});
  }
};

}  // namespace

std::unique_ptr<System<Target>> make_paths(Step<Target>& step) { return std::make_unique<PathsSystem>(step); }

}  // namespace scree::kernels
