#pragma once

#include "kernels/device/span.h"
#include "kernels/math/wide.h"

namespace scree::kernels {

SCREE_INLINE Twist operator+(const Twist& a, const Twist& b) {
  return {pack(a.linear.xyz() + b.linear.xyz(), a.linear.w + b.linear.w),
          pack(a.angular.xyz() + b.angular.xyz(), a.angular.w + b.angular.w)};
}

// Moves data between memory and a lane type. cpu/simd.h has the wide ones.
template <class T>
struct Lanes;

template <>
struct Lanes<float> {
  static constexpr Index kWidth = 1;
  // One lane's Twist, in the form that is quickest to add up.
  using Record = Twist;

  static SCREE_INLINE float load(Span<const float> from, std::size_t first) { return from[first]; }
  static SCREE_INLINE void store(Span<float> to, std::size_t first, float value) { to.set(first, value); }

  static SCREE_INLINE Record load_record(Span<const Twist> from, Index i) { return from[i]; }
  static SCREE_INLINE void store_record(Span<Twist> to, Index i, const Record& record) { to.set(i, record); }

  // record_of(lane) gives each lane's record.
  template <class RecordOf>
  static SCREE_INLINE WideTwist<float> gather(RecordOf record_of) {
    return widen(record_of(0U));
  }

  // put(lane, record) takes each lane's record.
  template <class Put>
  static SCREE_INLINE void scatter(const WideTwist<float>& twist, Put put) {
    put(0U, narrow(twist));
  }
};

// One row, or a lane's worth of rows, of a table that is stored in tiles: the values of one field for kTile rows lie
// side by side. So a SIMD load is contiguous, and a warp's load is coalesced.
template <class T, Index kTile>
class TiledRow {
 public:
  // The table starts at `first_line`, counted in lines of kTile floats.
  SCREE_INLINE TiledRow(Span<float> pool, Index first_line, Index fields, Index row)
      : pool_(pool), start_(std::size_t{first_line + row / kTile * fields} * kTile + row % kTile) {}

  [[nodiscard]] SCREE_INLINE T get(Index field) const { return Lanes<T>::load(pool_, at(field)); }
  [[nodiscard]] SCREE_INLINE Wide3<T> get3(Index field) const { return {get(field), get(field + 1), get(field + 2)}; }
  [[nodiscard]] SCREE_INLINE WideQuat<T> get4(Index field) const { return {get3(field), get(field + 3)}; }
  [[nodiscard]] SCREE_INLINE Symmetric3<T> get6(Index field) const { return {get3(field), get3(field + 3)}; }

  SCREE_INLINE void set(Index field, T value) const { Lanes<T>::store(pool_, at(field), value); }
  SCREE_INLINE void set(Index field, const Wide3<T>& v) const {
    set(field, v.x);
    set(field + 1, v.y);
    set(field + 2, v.z);
  }
  SCREE_INLINE void set(Index field, const WideQuat<T>& q) const {
    set(field, q.v);
    set(field + 3, q.w);
  }
  SCREE_INLINE void set(Index field, const Symmetric3<T>& m) const {
    set(field, m.diagonal);
    set(field + 3, m.off);
  }

 private:
  [[nodiscard]] SCREE_INLINE std::size_t at(Index field) const { return start_ + std::size_t{field} * kTile; }

  Span<float> pool_;
  std::size_t start_;
};

}  // namespace scree::kernels
