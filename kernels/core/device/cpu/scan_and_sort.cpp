#include <numeric>
#include <utility>

#include "kernels/core/device/cpu/cpu_device.h"

namespace scree::kernels {
namespace {

constexpr Index kItemsAThread = 4096;
constexpr Index kMostDigitBits = 11;  // a thread's counters and write streams then stay in its cache

// Calls job(thread, first, last) for even shares of the items.
template <class Job>
void in_shares(Index threads, Index items, const Job& job) {
  on_threads(threads, [&](Index thread) {
    job(thread, static_cast<Index>(std::uint64_t{items} * thread / threads),
        static_cast<Index>(std::uint64_t{items} * (thread + 1) / threads));
  });
}

// Where each thread's items of each digit go in a stable counting sort.
class Places {
 public:
  template <class DigitOf>
  Places(Index items, Index digits, Index threads, DigitOf digit_of)
      : stride_(std::max<std::size_t>(digits, 32)), places_(stride_ * threads) {  // a thread has its own cache lines
    in_shares(threads, items, [&](Index thread, Index first, Index last) {
      Index* own = of(thread);
      const DigitOf digit = digit_of;  // so that the stores cannot alias it
      for (Index i = first; i < last; ++i) ++own[digit(i)];
    });
    Index place = 0;
    for (std::size_t digit = 0; digit < digits; ++digit) {
      for (std::size_t at = digit; at < places_.size(); at += stride_) place += std::exchange(places_[at], place);
    }
  }

  Index* of(Index thread) { return &places_[stride_ * thread]; }

 private:
  std::size_t stride_;
  std::vector<Index> places_;
};

// One stable pass over a digit. move(from, to) carries whatever goes with a key.
template <class Key, class Move>
void sort_by_digit(const Key* from, Key* to, Index items, Index shift, Index bits, Index threads, Move move) {
  const auto digit_of = [from, shift, mask = (Key{1} << bits) - 1](Index i) { return (from[i] >> shift) & mask; };
  Places places(items, Index{1} << bits, threads, digit_of);
  in_shares(threads, items, [&](Index thread, Index first, Index last) {
    Index* own = places.of(thread);
    const auto digit = digit_of;
    const Move carry = move;
    for (Index i = first; i < last; ++i) {
      const Index place = own[digit(i)]++;
      to[place] = from[i];
      carry(i, place);
    }
  });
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

void CpuDevice::scan(Span<Index> in, Span<Index> out, Count count) const {
  const Index items = live(count);
  const Index threads = threads_for(items, 8 * kItemsAThread);
  const Index* from = in.data();
  Index* to = out.data();
  to[0] = 0;
  std::vector<Index> sums(threads);
  if (threads > 1) {
    in_shares(threads, items,
              [&](Index thread, Index first, Index last) { sums[thread] = std::reduce(from + first, from + last); });
  }
  in_shares(threads, items, [&](Index thread, Index first, Index last) {
    std::inclusive_scan(from + first, from + last, to + first + 1, std::plus{},
                        std::reduce(sums.begin(), sums.begin() + thread));
  });
}

void CpuDevice::partition(const Partition& arrays, Count count) const {
  const Index items = live(count);
  const Index threads = threads_for(items, kItemsAThread);
  const Index left_out = arrays.bins();
  const Index* keys = arrays.keys.data();
  Places places(items, left_out + 1, threads, [keys](Index i) { return keys[i]; });
  std::copy_n(places.of(0), left_out + 1, arrays.starts.data());
  const Index kept = arrays.starts[left_out];
  in_shares(threads, items, [&](Index thread, Index first, Index last) {
    Index* own = places.of(thread);
    for (Index i = first; i < last; ++i) {
      if (arrays.kept_before.size() > 0) arrays.kept_before.set(i, i - (own[left_out] - kept));
      arrays.order.set(own[keys[i]]++, i);  // those left out go to the end, which spares a branch
    }
  });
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
  std::vector<Index> spare_order(items);
  Index* order_from = spare_order.data();
  Index* order_to = order.data();
  for (Index pass = 0; pass < passes.count; ++pass) {
    sort_by_digit(from, to, items, pass * passes.bits, passes.bits, threads_for(items, kItemsAThread),
                  [=](Index i, Index place) { order_to[place] = pass == 0 ? i : order_from[i]; });
    std::swap(from, to);
    std::swap(order_from, order_to);
  }
}

}  // namespace scree::kernels
