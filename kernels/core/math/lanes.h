#pragma once

#include "kernels/core/base/span.h"
#include "kernels/core/math/wide.h"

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
  static SCREE_INLINE float load_unaligned(Span<const float> from, std::size_t first) { return from[first]; }
  template <class Element>
  static SCREE_INLINE void prefetch(Span<Element> /*from*/, std::size_t /*first*/) {}
  static SCREE_INLINE void store(Span<float> to, std::size_t first, float value) { to.set(first, value); }

  // value_of(lane) gives each lane's value.
  template <class ValueOf>
  static SCREE_INLINE float collect(ValueOf value_of) {
    return value_of(0U);
  }
  template <class Wide, class ValueOf>
  static SCREE_INLINE Wide3<float> gather3(ValueOf value_of) {
    const Vec3 value = value_of(0U);
    return {value.x, value.y, value.z};
  }
  static SCREE_INLINE float lane(float values, Index /*lane*/) { return values; }
  // Into an array, from which lanes are quicker to pick in a loop.
  static SCREE_INLINE void spill(float values, float* to) { *to = values; }
  // A bit for each lane in which a comparison holds, and the lowest of some such bits.
  static SCREE_INLINE Index bits(bool mask) { return mask ? 1 : 0; }
  static SCREE_INLINE Index lowest(Index /*bits*/) { return 0; }
  // Of a lane's worth of them.
  static SCREE_INLINE bool all_are(const Index* values, Index wanted) { return *values == wanted; }
  // The largest of the lanes, in every lane.
  static SCREE_INLINE float across_max(float a) { return a; }
  static SCREE_INLINE float numbers() { return 0; }  // each lane's own
  // For lanes that hold the bits of an Index.
  static SCREE_INLINE bool equals(float words, Index wanted) { return bit_cast<Index>(words) == wanted; }
  static SCREE_INLINE bool has(float flags, Index any_of) { return (bit_cast<Index>(flags) & any_of) != 0; }

  // A Twist's worth of any element that is a whole number of them.
  template <class Element>
  static SCREE_INLINE Record load_part(const Element* from, Index part) {
#ifdef __CUDA_ARCH__
    return reinterpret_cast<const Twist*>(from)[part];
#else
    Twist record;
    memcpy(&record, reinterpret_cast<const char*>(from) + part * sizeof record, sizeof record);
    return record;
#endif
  }
  template <class Element>
  static SCREE_INLINE void store_part(Element* to, Index part, const Record& record) {
#ifdef __CUDA_ARCH__
    reinterpret_cast<Twist*>(to)[part] = record;
#else
    memcpy(reinterpret_cast<char*>(to) + part * sizeof record, &record, sizeof record);
#endif
  }
  // From two elements of 16 bytes.
  template <class First, class Second>
  static SCREE_INLINE Record join(const First* first, const Second* second) {
    return {bit_cast<Float4>(*first), bit_cast<Float4>(*second)};
  }

  // record_of(lane) gives each lane's record.
  template <class Source>
  static SCREE_INLINE WideTwist<float> gather(Source record_of) {
    return widen(record_of(0U));
  }

  // element_of(lane) points at each lane's.
  template <class ElementOf>
  static SCREE_INLINE WideQuat<float> gather4(ElementOf element_of) {
    const Float4 element = *element_of(0U);
    return {widen(element.xyz()), element.w};
  }

  // put(lane, record) takes each lane's record.
  template <class Put>
  static SCREE_INLINE void scatter(const WideTwist<float>& twist, Put put) {
    put(0U, narrow(twist));
  }
};

template <class T>
using RecordOf = typename Lanes<T>::Record;

template <class T>
SCREE_INLINE RecordOf<T> load_record(Span<const Twist> from, Index i) {
  return Lanes<T>::load_part(from.readable(i, 1), 0);
}

template <class T>
SCREE_INLINE void store_record(Span<Twist> to, Index i, const RecordOf<T>& record) {
  Lanes<T>::store_part(to.writable(i, 1), 0, record);
}

// A lane's worth of neighbouring records.
template <class T>
SCREE_INLINE WideTwist<T> load_twists(Span<const Twist> from, Index first) {
  return Lanes<T>::gather([&](Index lane) { return load_record<T>(from, first + lane); });
}

template <class T>
SCREE_INLINE void store_twists(Span<Twist> to, Index first, const WideTwist<T>& twist) {
  Lanes<T>::scatter(twist, [&](Index lane, const RecordOf<T>& record) { store_record<T>(to, first + lane, record); });
}

template <class T>
SCREE_INLINE WideTwist<T> gather_twists(Span<const Twist> from, const Index* places) {
  return Lanes<T>::gather([&](Index lane) { return load_record<T>(from, places[lane]); });
}

template <class T>
SCREE_INLINE WideQuat<T> load_quads(Span<const Float4> from, Index first) {
  return Lanes<T>::gather4([&](Index lane) { return from.readable(first + lane, 1); });
}

template <class T>
SCREE_INLINE void store_quads(Span<Float4> to, Index first, const Wide3<T>& xyz, T w) {
  Lanes<T>::scatter({xyz, w, xyz, w}, [&](Index lane, const RecordOf<T>& record) {
    Twist both;
    Lanes<T>::store_part(&both, 0, record);
    to.set(first + lane, both.linear);
  });
}

template <class T>
SCREE_INLINE float largest_lane(T values) {
  return Lanes<T>::lane(Lanes<T>::across_max(values), 0);
}

template <class T>
SCREE_INLINE WideQuat<T> gather_quads(Span<const Float4> from, const Index* places) {
  return Lanes<T>::gather4([&](Index lane) { return from.readable(places[lane], 1); });
}

// One part of the element that element_of(lane) points at.
template <class T, class ElementOf>
SCREE_INLINE WideTwist<T> gather_part(Index part, ElementOf element_of) {
  return Lanes<T>::gather([&](Index lane) { return Lanes<T>::load_part(element_of(lane), part); });
}

// Its counterpart, for the first `real` lanes alone.
template <class T, class ElementOf>
SCREE_INLINE void scatter_part(Index part, Index real, const WideTwist<T>& values, ElementOf element_of) {
  Lanes<T>::scatter(values, [&](Index lane, const RecordOf<T>& record) {
    if (lane < real) Lanes<T>::store_part(element_of(lane), part, record);
  });
}

template <class T, class Mask>
SCREE_INLINE bool any_lane(Mask mask) {
  return Lanes<T>::bits(mask) != 0;
}

// The lanes in which value_of(lane) is an Index that is wanted.
template <class T, class ValueOf>
SCREE_INLINE MaskOf<T> lanes_with(Index wanted, ValueOf value_of) {
  return Lanes<T>::equals(Lanes<T>::collect([&](Index lane) { return bit_cast<float>(value_of(lane)); }), wanted);
}

// A gather is made by all lanes or by none, so each that has no place of its own borrows one. Some lane must have.
template <class T>
struct BorrowedPlaces {
  Index places[Lanes<T>::kWidth];

  SCREE_INLINE BorrowedPlaces(const Index* own, MaskOf<T> has_one) {
    const Index lanes = Lanes<T>::bits(has_one);
    const Index lent = own[Lanes<T>::lowest(lanes)];
    for (Index lane = 0; lane < Lanes<T>::kWidth; ++lane) {
      const Index all_or_none = 0U - (lanes >> lane & 1U);  // a branch would be a toss of a coin
      places[lane] = (own[lane] & all_or_none) | (lent & ~all_or_none);
    }
  }
};

// Calls visit(lane) for each lane in which a comparison holds.
template <class T, class Mask, class Visit>
SCREE_INLINE void each_lane_where(Mask mask, Visit visit) {
  for (Index bits = Lanes<T>::bits(mask); bits != 0; bits &= bits - 1) visit(Lanes<T>::lowest(bits));
}

// Tiles as wide as a warp are a GPU's, which is short of bandwidth and has arithmetic to spare. It works some numbers
// out again where a CPU reads them back, by the same operations and so to the same bits.
template <Index kTile>
inline constexpr bool kSavesBytes = kTile == 32;

// One row, or a lane's worth of rows, of a table that is stored in tiles: the values of one field for kTile rows lie
// side by side. So a SIMD load is contiguous, and a warp's load is coalesced.
template <class T, Index kTile>
class TiledRow {
 public:
  // The table starts at `first_line`, counted in lines of kTile floats.
  SCREE_INLINE TiledRow(Span<float> pool, Index first_line, Index fields, Index row)
      : pool_(from(pool, std::size_t{first_line + row / kTile * fields} * kTile + row % kTile)) {}

  [[nodiscard]] SCREE_INLINE T get(Index field) const {
    if (ahead_ > 0) Lanes<T>::prefetch(pool_, at(field + ahead_));
    return Lanes<T>::load(pool_, at(field));
  }
  [[nodiscard]] SCREE_INLINE Wide3<T> get3(Index field) const { return {get(field), get(field + 1), get(field + 2)}; }
  [[nodiscard]] SCREE_INLINE WideQuat<T> get4(Index field) const { return {get3(field), get(field + 3)}; }
  [[nodiscard]] SCREE_INLINE Symmetric3<T> get6(Index field) const { return {get3(field), get3(field + 3)}; }

  SCREE_INLINE void set(Index field, T value) const { Lanes<T>::store(pool_, at(field), value); }
  SCREE_INLINE void add(Index field, T value) const { set(field, get(field) + value); }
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

  // Reading a field then also fetches it for the next tile. A CPU's own prefetcher does not follow the order in which
  // fields are read, and fetching a whole tile at once stalls.
  [[nodiscard]] SCREE_INLINE TiledRow fetching_ahead(Index fields) const {
    TiledRow row = *this;
    row.ahead_ = fields;
    return row;
  }

 private:
  static SCREE_INLINE Span<float> from(Span<float> pool, std::size_t start) {
    return {pool.data() + start, start < pool.size() ? pool.size() - start : 0};
  }
  static SCREE_INLINE std::size_t at(Index field) { return std::size_t{field} * kTile; }

  Span<float> pool_;  // from the row on. Given an index besides, g++ keeps a pointer for each field, and spills them.
  Index ahead_ = 0;
};

// Some of a TiledRow's lanes, and at least one. The others read as 0, whatever they hold, and are not changed.
template <class T, Index kTile>
class MaskedRow {
 public:
  SCREE_INLINE MaskedRow(const TiledRow<T, kTile>& row, MaskOf<T> lanes) : row_(row), lanes_(lanes) {}

  [[nodiscard]] SCREE_INLINE T get(Index field) const {
    return Lanes<T>::kWidth == 1 ? row_.get(field) : select(lanes_, row_.get(field), T(0.0F));
  }
  [[nodiscard]] SCREE_INLINE Wide3<T> get3(Index field) const { return {get(field), get(field + 1), get(field + 2)}; }
  [[nodiscard]] SCREE_INLINE WideQuat<T> get4(Index field) const { return {get3(field), get(field + 3)}; }

  SCREE_INLINE void set(Index field, T value) const {
    if constexpr (Lanes<T>::kWidth > 1) value = select(lanes_, value, row_.get(field));
    row_.set(field, value);
  }
  SCREE_INLINE void set(Index field, const Wide3<T>& v) const {
    set(field, v.x);
    set(field + 1, v.y);
    set(field + 2, v.z);
  }

 private:
  TiledRow<T, kTile> row_;
  MaskOf<T> lanes_;
};

}  // namespace scree::kernels
