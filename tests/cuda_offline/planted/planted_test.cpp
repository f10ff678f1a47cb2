// Each check is shown a fault of the kind that it is there to find, beside the same code without the fault.
#include <gmock/gmock.h>

#include <cstring>
#include <numeric>

#include "kernels/core/device/cuda/cuda_device.h"
#include "scree/error.h"
#include "tests/cuda_offline/lint/lint.h"
#include "tests/cuda_offline/planted/kernels.h"
#include "tests/cuda_offline/ptx/fatbin.h"
#include "tests/cuda_offline/runtime/emulator.h"

namespace scree::planted {
namespace {

using kernels::CudaDevice;
using kernels::Float4;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

template <class T>
using Buffer = kernels::Buffer<T, CudaDevice>;

constexpr Index kSize = 300;

CudaDevice fresh_device() {
  emulator::reset();
  return CudaDevice({.use_graphs = true});
}

class PlantedUnderEmulation : public testing::Test {
 protected:
  PlantedUnderEmulation() {
    counters_.assign(device_, {0, kSize});
    values_.assign(device_, std::vector<Index>(kSize));
    other_.assign(device_, std::vector<Index>(kSize, 7));
    device_.watch(counters_.data());
  }

  // As the engine does: the graph is captured by the first step, and replayed by the later ones.
  template <class Kernel>
  void step(const Kernel& kernel) {
    device_.run(1, [&] { device_.for_each({counters_.data() + 1, kSize}, kernel); });
  }

  template <bool kContracted>
  bool rotation_has_the_hosts_bits() {
    std::vector<Float4> on_host(kSize);
    for (Index i = 0; i < kSize; ++i) on_host[i] = {0.1F * static_cast<float>(i), 0.7F, -1.3F, 0.9F};
    Buffer<Float4> on_device;
    on_device.assign(device_, on_host);
    device_.forget_recording();
    step(Rotate<kContracted>{on_device.span()});
    for (Index i = 0; i < kSize; ++i) Rotate<kContracted>{{on_host.data(), kSize}}(i);
    return std::ranges::equal(std::as_bytes(std::span(on_host)),
                              std::as_bytes(std::span<const Float4>(on_device.read(device_, kSize))));
  }

  CudaDevice device_ = fresh_device();
  Buffer<Index> counters_;
  Buffer<Index> values_;
  Buffer<Index> other_;
};

TEST_F(PlantedUnderEmulation, ContractionChangesTheBits) {
  EXPECT_TRUE(rotation_has_the_hosts_bits<false>());
  EXPECT_FALSE(rotation_has_the_hosts_bits<true>());
}

TEST_F(PlantedUnderEmulation, AHostPointerPassedToAKernel) {
  step(Copy{other_.span(), values_.span(), 0});
  EXPECT_THAT(values_.read(device_, kSize), Each(7));
  device_.forget_recording();
  const std::vector<Index> on_host(kSize);
  const Copy faulty{{on_host.data(), kSize}, values_.span(), 0};
  EXPECT_THAT([&] { step(faulty); }, ThrowsMessage<RunError>(AllOf(HasSubstr("host pointer"), HasSubstr("Copy"))));
}

TEST_F(PlantedUnderEmulation, AWritePastTheEnd) {
  const Copy faulty{other_.span(), values_.span(), 1};
  EXPECT_THAT([&] { step(faulty); }, ThrowsMessage<RunError>(HasSubstr("offset 1200 are out of bounds of 1200")));
}

TEST_F(PlantedUnderEmulation, AParameterFrozenIntoTheGraph) {
  for (const Index amount : {1U, 10U}) {
    other_.write(device_, &amount, 1);
    step(AddFromMemory{values_.span(), other_.span()});
  }
  EXPECT_THAT(values_.read(device_, kSize), Each(11));
  device_.forget_recording();
  for (const Index amount : {100U, 1000U}) step(AddArgument{values_.span(), amount});
  EXPECT_THAT(values_.read(device_, kSize), Each(211)) << "a CPU gives 1111, so the hashes would differ";
}

TEST_F(PlantedUnderEmulation, AGraphKeptAfterItsBufferHasGrown) {
  step(AddArgument{values_.span(), 1});
  values_.grow(device_, std::size_t{2} * kSize);
  EXPECT_THAT([&] { step(AddArgument{values_.span(), 1}); }, ThrowsMessage<RunError>(HasSubstr("has been freed")));
}

TEST_F(PlantedUnderEmulation, AnAllocationDuringCaptureIsRefusedAndTheDeviceGoesOn) {
  device_.run(1, [&] { device_.allocate(4); });
  EXPECT_EQ(device_.captures(), 0);
  EXPECT_THAT(emulator::complaints(), Contains(HasSubstr("not permitted on a captured stream")));
  step(AddArgument{values_.span(), 1});
  EXPECT_THAT(values_.read(device_, kSize), Each(1));
}

TEST_F(PlantedUnderEmulation, ASortWithoutItsWorkspaceOrInPlace) {
  Buffer<std::uint64_t> keys;
  Buffer<std::uint64_t> sorted;
  kernels::reset_all(device_, kSize, keys, sorted);
  const auto sort_into = [&](const Buffer<std::uint64_t>& target) {
    device_.sort(keys.span(), target.span(), {counters_.data() + 1, kSize}, 8);
  };
  device_.reserve(kSize / 2);
  EXPECT_THAT([&] { sort_into(sorted); }, ThrowsMessage<RunError>(HasSubstr("workspace is too small")));
  device_.reserve(kSize);
  sort_into(sorted);
  EXPECT_THAT([&] { sort_into(keys); }, ThrowsMessage<RunError>(HasSubstr("overlap")));
}

std::string ptx_of(const char* object) { return ptx::ptx_in(ptx::read_file(object)).at(0); }

TEST(PlantedInTheLint, Contraction) {
  EXPECT_THAT(ptx::inexact_instructions(ptx::parse(ptx_of(SCREE_PLANTED_OBJECT))), IsEmpty());
  EXPECT_THAT(ptx::inexact_instructions(ptx::parse(ptx_of(SCREE_CONTRACTED_OBJECT))),
              Contains(AllOf(HasSubstr("fma.rn.f32"), HasSubstr("Rotate<true>"))));
}

TEST(PlantedInTheLint, AKernelCompiledToNothing) {
  EXPECT_THAT(ptx::empty_kernels(ptx::parse(ptx_of(SCREE_PLANTED_OBJECT))), ElementsAre(HasSubstr("OnlyOnTheHost")));
}

TEST(PlantedInTheLint, ARecordWithPadding) {
  EXPECT_THAT(ptx::bytewise_stores(ptx::parse(ptx_of(SCREE_PLANTED_OBJECT))), ElementsAre(HasSubstr("StorePadded")));
}

TEST(PlantedInTheLint, AStackOverBudget) {
  const std::vector<ptx::Resources> budgets{{"", 64, 0, 0}};
  EXPECT_THAT(ptx::over_budget(ptx::assemble(ptx_of(SCREE_PLANTED_OBJECT)), budgets),
              ElementsAre(AllOf(HasSubstr("2048 bytes of stack"), HasSubstr("LargeStack"))));
}

}  // namespace
}  // namespace scree::planted
