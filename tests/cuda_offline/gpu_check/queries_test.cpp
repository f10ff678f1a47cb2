// The query kernels on a GPU, or under emulation.
#include <gtest/gtest.h>

#include "kernels/device/cpu/cpu_device.h"
#include "kernels/device/cuda/cuda_device.h"
#include "scree/devices.h"
#include "tests/render/ray_world.h"

namespace scree::test {
namespace {

TEST(CudaQueries, GiveTheCpusBits) {
  const DeviceInfo cuda = devices().front();
  if (!cuda.usable) GTEST_SKIP() << "cuda is not usable: " << cuda.detail;
  for (const int bodies : {0, 5, 600}) {
    SCOPED_TRACE(bodies);
    const DeviceImage image = image_of(scene_of_every_shape(1, bodies, 10));
    const std::vector<kernels::Ray> rays = random_rays(1, 2000, bodies, 10);
    RayWorld<kernels::CpuDevice> on_cpu(image, 1, 1, kRayMemory);
    RayWorld<kernels::CudaDevice> on_cuda(image, false);
    EXPECT_EQ(count_unequal(on_cuda.cast(rays), on_cpu.cast(rays)), 0);
    EXPECT_EQ(on_cuda.test(rays), on_cpu.test(rays));

    // No hit would show a tree in a poor order.
    const kernels::Span<const float> nodes = on_cpu.queries.tree().nodes;
    std::vector<float> cuda_nodes(nodes.size());
    on_cuda.device.download(cuda_nodes.data(), on_cuda.queries.tree().nodes.data(), nodes.size() * sizeof(float));
    EXPECT_EQ(cuda_nodes, std::vector(nodes.data(), nodes.data() + nodes.size()));
  }
}

}  // namespace
}  // namespace scree::test
