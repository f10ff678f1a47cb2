#pragma once

#include "kernels/joints/row_making.h"

// What a pass does to a lane's worth of joints of one kind.
namespace scree::kernels {

template <class T, Index kTile, class ProxiesA, class ProxiesB>
struct JointLine {
  using Lane = T;

  Seat<MaskedRow<T, kTile>> seat;
  MaskedRow<T, kTile> row_fields;
  ProxiesA a;
  ProxiesB b;
  MaskOf<T> lanes;
  const StepParams& params;

  template <class Form>
  SCREE_INLINE void apply(const JointRows<T, Form>& rows, const Spatial<T>& impulse) const {
    Mobility<T> of_a = a.mobility();
    Spatial<T> new_a = a.velocity() + rows.change(of_a, rows.arms.a, impulse);
    Mobility<T> of_b = b.mobility();
    Spatial<T> new_b = b.velocity() - rows.change(of_b, rows.arms.b, impulse);
    a.set_velocity(new_a, of_a, lanes);
    b.set_velocity(new_b, of_b, lanes);
  }
};

// Makes a substep's rows, and applies their warm start.
struct PrepareLine {
  static SCREE_INLINE bool goes_backwards() { return false; }

  template <class Form, class Line, class T = typename Line::Lane>
  static SCREE_INLINE void run(const Line& line) {
    JointRows<T, Form> rows = make_joint_rows<T, Form>(line.seat, line.a, line.b, line.params);
    line.apply(rows, rows.total(rows.impulse));
    rows.each_field([&](Index field, T& number) { line.row_fields.set(field, number); });
  }
};

struct SolveLine {
  bool last;  // of the substep's passes

  [[nodiscard]] SCREE_INLINE bool goes_backwards() const { return last; }

  template <class Form, class Line, class T = typename Line::Lane>
  SCREE_INLINE void run(const Line& line) const {
    JointRows<T, Form> rows;
    rows.each_field([&](Index field, T& number) { number = line.row_fields.get(field); });
    line.apply(rows, rows.solve(rows.arms.relative(line.a.velocity(), line.b.velocity())));
    if (last) return record_joint_rows(rows, line.seat, line.params);
    SCREE_UNROLL
    for (int i = 0; i < Form::kRows; ++i) line.row_fields.set(static_cast<Index>(i), rows.impulse[i]);
  }
};

}  // namespace scree::kernels
