#pragma once

#include <functional>

#include "kernels/core/device/fusion.h"

// Memory that holds nothing from one step to the next. Arrays that are never needed at the same time share it.
namespace scree::kernels {

// The stages in which an array is needed.
struct Lifetime {
  Stage first;
  Stage last = first;

  [[nodiscard]] bool overlaps(Lifetime other) const { return first <= other.last && other.first <= last; }
};

template <class Device>
class Scratch {
 public:
  // Every span that it gave out is then stale.
  void release() {
    requests_.clear();
    blocks_.clear();
  }

  // allocate() will point each span at `size` elements.
  template <class... T>
  void ask(Lifetime lifetime, std::size_t size, Span<T>&... spans) {
    (ask_one(lifetime, size, spans), ...);
  }

  void allocate(Device& device) {
    if (device.overlays_scratch()) {
      const std::size_t bytes = lay_out();
      auto* block = static_cast<std::byte*>(blocks_.emplace_back(device.allocate(bytes)).get());
      for (const Request& request : requests_) request.grant(block + request.offset);
    } else {
      for (const Request& request : requests_)
        request.grant(blocks_.emplace_back(device.allocate(request.bytes)).get());
    }
  }

 private:
  static constexpr std::size_t kAlignment = 256;  // what CUDA gives an allocation

  struct Request {
    Lifetime lifetime;
    std::size_t bytes;
    std::function<void(void*)> grant;
    std::size_t offset = 0;

    [[nodiscard]] std::size_t end() const { return (offset + bytes + kAlignment - 1) / kAlignment * kAlignment; }
  };

  template <class T>
  void ask_one(Lifetime lifetime, std::size_t size, Span<T>& span) {
    requests_.push_back({lifetime, std::max<std::size_t>(size, 1) * sizeof(T), [&span, size](void* memory) {
                           span = {static_cast<T*>(memory), size};
                         }});
  }

  // First fit, from the longest lived and the largest on. Returns the bytes that all of them take.
  std::size_t lay_out() {
    const auto rank = [](const Request& request) {
      return std::pair(static_cast<int>(request.lifetime.last) - static_cast<int>(request.lifetime.first),
                       request.bytes);
    };
    std::stable_sort(requests_.begin(), requests_.end(),
                     [&](const Request& x, const Request& y) { return rank(x) > rank(y); });
    std::size_t total = kAlignment;
    for (auto next = requests_.begin(); next != requests_.end(); ++next) {
      const auto is_in_the_way = [&](const Request& placed) {
        return placed.lifetime.overlaps(next->lifetime) && placed.offset < next->end() && next->offset < placed.end();
      };
      for (auto other = std::find_if(requests_.begin(), next, is_in_the_way); other != next;
           other = std::find_if(requests_.begin(), next, is_in_the_way)) {
        next->offset = other->end();
      }
      total = std::max(total, next->end());
    }
    return total;
  }

  std::vector<Request> requests_;
  std::vector<typename Device::Memory> blocks_;
};

}  // namespace scree::kernels
