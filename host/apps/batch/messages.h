#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "host/apps/batch/job.h"
#include "host/apps/batch/table.h"
#include "scree/error.h"

// What the workers and the scheduler tell each other, and its form between ranks.
namespace scree::batch {

// From each rank, before anything is written.
struct Greeting {
  Identity identity{};
  WorldInfo device{};
  std::string failure{};
  bool is_bad_input = false;
};

struct Report {
  std::uint32_t worker = 0;  // within its rank
  std::vector<Row> rows{};
  std::vector<std::uint32_t> returned{};  // runs that did not fit in its pack
  std::uint32_t wanted = 0;               // how many more it would take
  double under_way = 0;
  std::string failure{};  // it stops the batch
  bool is_last = false;   // of its rank, and not answered
};

struct Reply {
  std::vector<std::uint32_t> runs{};
  std::uint32_t left = 0;  // runs that are not handed out, or may yet be returned
  bool stop = false;
};

inline auto fields(WorldInfo& m) { return std::tie(m.backend, m.device, m.fallback_reason, m.threads, m.simd_width); }
inline auto fields(Row& m) { return std::tie(m.run, m.outcome, m.text); }
inline auto fields(Greeting& m) { return std::tie(m.identity, m.device, m.failure, m.is_bad_input); }
inline auto fields(Reply& m) { return std::tie(m.runs, m.left, m.stop); }
inline auto fields(Report& m) {
  return std::tie(m.worker, m.rows, m.returned, m.wanted, m.under_way, m.failure, m.is_last);
}

// Calls `copy` with the place and size of each number and text in turn, for writing or for reading.
template <class T, class Copy>
void walk(T& value, const Copy& copy) {
  if constexpr (std::is_scalar_v<T>) {
    copy(&value, sizeof(value));
  } else if constexpr (requires { value.resize(0); }) {
    std::uint64_t size = value.size();
    copy(&size, sizeof(size));
    value.resize(size);
    for (auto& element : value) walk(element, copy);
  } else {
    std::apply([&](auto&... field) { (walk(field, copy), ...); }, fields(value));
  }
}

template <class Message>
std::string encode(Message message) {
  std::string bytes;
  walk(message, [&](const void* from, std::size_t size) { bytes.append(static_cast<const char*>(from), size); });
  return bytes;
}

template <class Message>
Message decode(std::string_view bytes) {
  Message message;
  walk(message, [&](void* to, std::size_t size) {
    if (size > bytes.size()) throw RunError("a rank's message is cut short; run one build of scree on all of them");
    std::memcpy(to, bytes.data(), size);
    bytes.remove_prefix(size);
  });
  return message;
}

}  // namespace scree::batch
