#include <omp.h>

#include <numeric>
#include <utility>

#include "kernels/device/cpu/cpu_device.h"

// Thrust's OpenMP scan is serial, and its sort is slower than a plain radix sort.
namespace scree::kernels {
namespace {

constexpr Index kItemsAThread = 4096;
constexpr Index kMostDigitBits = 11;  // a thread's counters and write streams then stay in its cache

struct Share {
  Index first;
  Index last;
};

Share share_of_thread(Index items) {
  const auto thread = static_cast<std::uint64_t>(omp_get_thread_num());
  const auto team = static_cast<std::uint64_t>(omp_get_num_threads());
  return {static_cast<Index>(items * thread / team), static_cast<Index>(items * (thread + 1) / team)};
}

// One stable pass over a digit. move(from, to) carries whatever goes with a key.
template <class Key, class Move>
void sort_by_digit(const Key* from, Key* to, Index items, Index shift, Index bits, int threads, Move move) {
  const std::size_t digits = std::size_t{1} << bits;
  const std::size_t stride = std::max<std::size_t>(digits, 32);  // keeps threads off each other's cache lines
  std::vector<Index> places(stride * static_cast<std::size_t>(threads));
#pragma omp parallel num_threads(threads) firstprivate(from, to, shift, move)
  {
    const Share share = share_of_thread(items);
    const std::size_t mask = digits - 1;
    Index* own = &places[stride * static_cast<std::size_t>(omp_get_thread_num())];
    for (Index i = share.first; i < share.last; ++i) ++own[(from[i] >> shift) & mask];
#pragma omp barrier
#pragma omp single
    {
      Index place = 0;
      for (std::size_t digit = 0; digit < digits; ++digit) {
        for (std::size_t at = digit; at < places.size(); at += stride) place += std::exchange(places[at], place);
      }
    }
    for (Index i = share.first; i < share.last; ++i) {
      const Key key = from[i];
      const Index place = own[(key >> shift) & mask]++;
      to[place] = key;
      move(i, place);
    }
  }
}

// An odd number of passes, so that the keys end in the second buffer.
struct Passes {
  Index count;
  Index bits;

  Passes(Index key_bits, Index items) {
    const Index most = items < 1024 ? 6 : kMostDigitBits;
    count = ((key_bits + most - 1) / most) | 1U;
    bits = (key_bits + count - 1) / count;
  }
};

}  // namespace

void CpuDevice::reserve(std::size_t items) {
  if (items <= reserved_) return;
  reserved_ = 0;
  spare_order_ = {};
  spare_order_ = allocate(items * sizeof(Index));
  reserved_ = items;
}

void CpuDevice::scan(Span<Index> in, Span<Index> out, Count count) const {
  const Index items = live(count);
  const int threads = threads_for(items, 8 * kItemsAThread);
  const Index* from = in.data();
  Index* to = out.data();
  to[0] = 0;
  if (threads == 1) {
    std::inclusive_scan(from, from + items, to + 1);
    return;
  }
  std::vector<Index> sums(static_cast<std::size_t>(threads));
#pragma omp parallel num_threads(threads)
  {
    const Share share = share_of_thread(items);
    const auto own = sums.begin() + omp_get_thread_num();
    *own = std::reduce(from + share.first, from + share.last);
#pragma omp barrier
    std::inclusive_scan(from + share.first, from + share.last, to + share.first + 1, std::plus{},
                        std::reduce(sums.begin(), own));
  }
}

void CpuDevice::sort(Span<std::uint64_t> keys, Span<std::uint64_t> sorted, Count count, Index bits) const {
  const Index items = live(count);
  if (items == 0) return;
  const Passes passes(bits, items);
  std::uint64_t* from = keys.data();
  std::uint64_t* to = sorted.data();
  for (Index pass = 0; pass < passes.count; ++pass) {
    sort_by_digit(from, to, items, pass * passes.bits, passes.bits, threads_for(items, kItemsAThread),
                  [](Index, Index) {});
    std::swap(from, to);
  }
}

void CpuDevice::sort_indices(Span<Index> keys, Span<Index> sorted, Span<Index> order, Count count, Index bits) const {
  const Index items = live(count);
  if (items == 0) return;
  const Passes passes(bits, items);
  Index* from = keys.data();
  Index* to = sorted.data();
  auto* order_from = static_cast<Index*>(spare_order_.get());
  Index* order_to = order.data();
  for (Index pass = 0; pass < passes.count; ++pass) {
    sort_by_digit(from, to, items, pass * passes.bits, passes.bits, threads_for(items, kItemsAThread),
                  [=](Index i, Index place) { order_to[place] = pass == 0 ? i : order_from[i]; });
    std::swap(from, to);
    std::swap(order_from, order_to);
  }
}

}  // namespace scree::kernels
