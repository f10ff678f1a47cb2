#pragma once

#include "kernels/core/math/spatial.h"

// The 6×6 blocks of a matrix over bodies' velocities. Of a symmetric one only the lower half is kept.
namespace scree::kernels {

template <class D>
struct Block {
  D at[6][6];
};

// The impulse that each unit of velocity at a point takes off. It has the unit of a mass.
template <class D>
struct Resistance {
  Symmetric3<D> linear;
  Symmetric3<D> angular;

  friend SCREE_INLINE Spatial<D> operator*(const Resistance& k, const Spatial<D>& v) {
    return {k.linear * v.linear, k.angular * v.angular};
  }
};

template <class D>
SCREE_INLINE Symmetric3<D> uniform(D value) {
  return {{value, value, value}, widen<D>(Vec3(0))};
}

// For a unit vector, what projects onto the plane across it.
template <class D>
SCREE_INLINE Symmetric3<D> across(const Wide3<D>& a) {
  return uniform(dot(a, a)) + outer(a) * D(-1.0);
}

// Calls add(row, column, value) with what a resistance at the ends of two arms makes of their bodies' velocities.
template <bool kLowerOnly, class D, class Add>
SCREE_INLINE void spread(const Resistance<D>& k, const Wide3<D>& row_arm, const Wide3<D>& column_arm, Add add) {
  Wide3<D> moments[3];
  SCREE_UNROLL
  for (int j = 0; j < 3; ++j) moments[j] = cross(row_arm, k.linear.column(j));
  SCREE_UNROLL
  for (int i = 0; i < 3; ++i) {
    Spatial<D> upper = Spatial<D>{k.linear.column(i), widen<D>(Vec3(0))}.from(column_arm);
    Spatial<D> lower = Spatial<D>{{moments[0][i], moments[1][i], moments[2][i]}, k.angular.column(i)}.from(column_arm);
    SCREE_UNROLL
    for (int j = 0; j < 6; ++j) {
      if (!kLowerOnly || j <= i) add(i, j, upper[j]);
      if (!kLowerOnly || j <= i + 3) add(i + 3, j, lower[j]);
    }
  }
}

// The same for a resistance that is only linear, and equal in all directions. It leaves out the zeros.
template <bool kLowerOnly, class D, class Add>
SCREE_INLINE void spread(D k, const Wide3<D>& row_arm, const Wide3<D>& column_arm, Add add) {
  Wide3<D> row = row_arm * k;
  Wide3<D> column = column_arm * k;
  SCREE_UNROLL
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int l = (i + 2) % 3;
    add(i, i, k);
    add(3 + i, j, -row[l]);
    add(3 + i, l, row[j]);
    add(3 + i, 3 + i, row[j] * column_arm[j] + row[l] * column_arm[l]);
    if (!kLowerOnly || j < i) add(3 + i, 3 + j, -(row[j] * column_arm[i]));
    if (!kLowerOnly || l < i) add(3 + i, 3 + l, -(row[l] * column_arm[i]));
    if (kLowerOnly) continue;
    add(i, 3 + j, column[l]);
    add(i, 3 + l, -column[j]);
  }
}

// One whose linear part is equal in all directions.
template <class D>
struct PivotResistance {
  D linear;
  Symmetric3<D> angular;
};

template <bool kLowerOnly, class D, class Add>
SCREE_INLINE void spread(const PivotResistance<D>& k, const Wide3<D>& row_arm, const Wide3<D>& column_arm, Add add) {
  spread<kLowerOnly>(k.linear, row_arm, column_arm, [&](int i, int j, D value) {
    add(i, j, i >= 3 && j >= 3 ? value + k.angular.column(j - 3)[i - 3] : value);
  });
}

template <class D, class K = Resistance<D>>
SCREE_INLINE void add_resistance(Block<D>& block, const K& resistance, const Wide3<D>& arm) {
  spread<true>(resistance, arm, arm, [&](int i, int j, D value) { block.at[i][j] = block.at[i][j] + value; });
}

template <class D>
SCREE_INLINE void add_scaled(Block<D>& sum, const Block<D>& part, D scale) {
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j <= i; ++j) sum.at[i][j] = sum.at[i][j] + part.at[i][j] * scale;
  }
}

// To L·D·Lᵀ, with 1/D on the diagonal.
template <class D>
SCREE_INLINE void factorize_block(Block<D>& block) {
  SCREE_UNROLL
  for (int i = 0; i < 6; ++i) {
    D scaled[6];
    D pivot = block.at[i][i];
    SCREE_UNROLL
    for (int j = 0; j < i; ++j) {
      scaled[j] = block.at[i][j];
      SCREE_UNROLL
      for (int k = 0; k < j; ++k) scaled[j] = scaled[j] - scaled[k] * block.at[j][k];
      block.at[i][j] = scaled[j] * block.at[j][j];
      pivot = pivot - scaled[j] * block.at[i][j];
    }
    block.at[i][i] = D(1.0) / pivot;
  }
}

template <class D>
SCREE_INLINE void substitute_forward(const Block<D>& lower, D* x) {
  SCREE_UNROLL
  for (int i = 1; i < 6; ++i) {
    SCREE_UNROLL
    for (int k = 0; k < i; ++k) x[i] = x[i] - lower.at[i][k] * x[k];
  }
}

template <class D>
SCREE_INLINE D dot6(const D* a, const D* b) {
  return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]) + (a[4] * b[4] + a[5] * b[5]);
}

// target -= below·D⁻¹·belowᵀ
template <class D>
SCREE_INLINE void subtract_square(Block<D>& target, const Block<D>& below, const Block<D>& pivots) {
  SCREE_UNROLL
  for (int i = 0; i < 6; ++i) {
    D scaled[6];
    SCREE_UNROLL
    for (int k = 0; k < 6; ++k) scaled[k] = below.at[i][k] * pivots.at[k][k];
    SCREE_UNROLL
    for (int j = 0; j <= i; ++j) target.at[i][j] = target.at[i][j] - dot6(scaled, below.at[j]);
  }
}

// Of the first kSize rows and columns. Apart, and with no aliases, g++ takes a row at a time.
template <int kSize, class D>
SCREE_APART void subtract_product(Block<D>& __restrict__ target, const Block<D>& __restrict__ left,
                                  const Block<D>& __restrict__ right) {
  for (int i = 0; i < kSize; ++i) {
    for (int j = 0; j < kSize; ++j) {
      const D column[6] = {right.at[0][j], right.at[1][j], right.at[2][j],
                           right.at[3][j], right.at[4][j], right.at[5][j]};
      target.at[i][j] = target.at[i][j] - dot6(left.at[i], column);
    }
  }
}

template <class D>
SCREE_INLINE Spatial<D> joined(const D* parts) {
  return {{parts[0], parts[1], parts[2]}, {parts[3], parts[4], parts[5]}};
}

template <class D>
SCREE_INLINE void split(const Spatial<D>& v, D* parts) {
  SCREE_UNROLL
  for (int i = 0; i < 6; ++i) parts[i] = v[i];
}

template <class D>
SCREE_INLINE Spatial<D> unit(int part) {
  const auto at = [&](int i) { return D(i == part ? 1.0 : 0.0); };
  return {{at(0), at(1), at(2)}, {at(3), at(4), at(5)}};
}

template <class D>
SCREE_INLINE Spatial<D> column_of(const Block<D>& block, int j) {
  return {{block.at[0][j], block.at[1][j], block.at[2][j]}, {block.at[3][j], block.at[4][j], block.at[5][j]}};
}

template <class D>
SCREE_INLINE Spatial<D> product(const Block<D>& block, const Spatial<D>& v) {
  const auto row = [&](int i) { return dot(joined(block.at[i]), v); };
  return {{row(0), row(1), row(2)}, {row(3), row(4), row(5)}};
}

template <class D>
SCREE_INLINE Spatial<D> symmetric_product(const Block<D>& lower, const Spatial<D>& v) {
  D sums[6];
  SCREE_UNROLL
  for (int i = 0; i < 6; ++i) {
    sums[i] = D(0.0);
    SCREE_UNROLL
    for (int j = 0; j < 6; ++j) sums[i] = sums[i] + (j <= i ? lower.at[i][j] : lower.at[j][i]) * v[j];
  }
  return joined(sums);
}

// L⁻¹·v
template <class D>
SCREE_INLINE Spatial<D> forward(const Block<D>& pivots, const Spatial<D>& v) {
  D x[6] = {v.linear.x, v.linear.y, v.linear.z, v.angular.x, v.angular.y, v.angular.z};
  substitute_forward(pivots, x);
  return joined(x);
}

// below·D⁻¹·v
template <class D>
SCREE_INLINE Spatial<D> passed_on(const Block<D>& below, const Block<D>& pivots, const Spatial<D>& v) {
  D scaled[6];
  D passed[6];
  SCREE_UNROLL
  for (int i = 0; i < 6; ++i) scaled[i] = v[i] * pivots.at[i][i];
  SCREE_UNROLL
  for (int i = 0; i < 6; ++i) passed[i] = dot6(below.at[i], scaled);
  return joined(passed);
}

// belowᵀ·v
template <class D>
SCREE_INLINE Spatial<D> passed_back(const Block<D>& below, const Spatial<D>& v) {
  Spatial<D> sum = joined(below.at[0]) * v.linear.x;
  SCREE_UNROLL
  for (int i = 1; i < 6; ++i) sum = sum + joined(below.at[i]) * v[i];
  return sum;
}

// L⁻ᵀ·D⁻¹·v
template <class D>
SCREE_INLINE Spatial<D> backward(const Block<D>& pivots, const Spatial<D>& v) {
  D x[6];
  SCREE_UNROLL
  for (int i = 5; i >= 0; --i) {
    x[i] = v[i] * pivots.at[i][i];
    SCREE_UNROLL
    for (int j = 5; j > i; --j) x[i] = x[i] - pivots.at[j][i] * x[j];
  }
  return joined(x);
}

// With a block that has been factorized.
template <class D>
SCREE_INLINE Spatial<D> solved(const Block<D>& pivots, const Spatial<D>& v) {
  return backward(pivots, forward(pivots, v));
}

}  // namespace scree::kernels
