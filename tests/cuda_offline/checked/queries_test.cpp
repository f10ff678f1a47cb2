#include <gtest/gtest.h>

#include "kernels/device/cpu/cpu_device.h"
#include "kernels/query/queries_launches.h"
#include "tests/cuda_offline/checked/checked_device.h"
#include "tests/render/ray_world.h"

extern template class scree::kernels::Queries<scree::kernels::CpuDevice>;

namespace scree::test {
namespace {

// The device throws on a race, on an access out of bounds and on a read of what was never written.
TEST(CheckedQueries, HaveNoRaceAndGiveTheCpusBitsInShuffledOrder) {
  for (const int bodies : {0, 6, 7, 63, 600}) {
    SCOPED_TRACE(bodies);
    const DeviceImage image = image_of(scene_of_every_shape(2, bodies, 10));
    const std::vector<kernels::Ray> rays = random_rays(2, 1000, bodies, 10);
    RayWorld<kernels::CpuDevice> on_cpu(image, 1, 1, kRayMemory);
    RayWorld<checked::CheckedDevice> checked(image, 1);
    EXPECT_EQ(count_unequal(checked.cast(rays), on_cpu.cast(rays)), 0);
    checked.queries.refit(checked.input());
    EXPECT_EQ(checked.test(rays), on_cpu.test(rays));
  }
}

}  // namespace
}  // namespace scree::test
