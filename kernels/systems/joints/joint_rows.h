#pragma once

#include "kernels/systems/joints/joint_pose.h"
#include "kernels/systems/joints/solver_bodies.h"

// A joint is solved as one block. Its held rows are eliminated, so that a motor or a limit feels the inertia about the
// anchor, and not just that about the centre of mass.
namespace scree::kernels {

// What each_field() visits of the largest form.
inline constexpr Index kMostRowFields = 65;

template <class T>
SCREE_INLINE T inverse_or_zero(T response) {
  return select(response > T(kTiny), T(1.0F) / response, T(0.0F));
}

template <class T, class Form>
struct JointRows {
  static constexpr int kRows = Form::kRows;
  static constexpr int kFactors = kRows * (kRows + 1) / 2;
  static_assert(2 * kRows + 6 + 3 * (kRows - Form::kAxial) + kFactors + (Form::kFree ? 5 : 0) <= kMostRowFields);

  T impulse[kRows];
  Arms<T> arms;
  Wide3<T> direction[kRows];  // unless it is axial
  T bias[kRows];              // of a held row. The drive's is its impulse at rest, and the limit's the least velocity.
  // The lower triangle of L·D·Lᵀ, with 1/D on the diagonal. The free rows' corner is their response with the rest held.
  T factors[kFactors];
  T drive_resistance;  // the impulse that each unit of velocity takes off
  T least_drive;
  T most_drive;
  T most_velocity;
  T limit_mass;

  // Calls visit(field, number) for the numbers that this form has. The impulses come first.
  template <class Visit>
  SCREE_INLINE void each_field(Visit visit) {
    Index field = 0;
    const auto next = [&](auto&... numbers) { (visit(field++, numbers), ...); };
    SCREE_UNROLL
    for (int i = 0; i < kRows; ++i) next(impulse[i]);
    next(arms.a.x, arms.a.y, arms.a.z, arms.b.x, arms.b.y, arms.b.z);
    SCREE_UNROLL
    for (int i = 0; i < kRows; ++i) {
      if (!Form::is_axial(i)) next(direction[i].x, direction[i].y, direction[i].z);
      next(bias[i]);
      SCREE_UNROLL
      for (int j = 0; j < kRows; ++j) {
        if (j <= i) next(at(i, j));
      }
    }
    if constexpr (Form::kFree) next(drive_resistance, least_drive, most_drive, most_velocity, limit_mass);
  }

  [[nodiscard]] SCREE_INLINE T& at(int row, int column) { return factors[row * (row + 1) / 2 + column]; }
  [[nodiscard]] SCREE_INLINE T along(int row, const Spatial<T>& vectors) const {
    const Wide3<T> vector = Form::is_linear(row) ? vectors.linear : vectors.angular;
    return Form::is_axial(row) ? vector[Form::axis_of(row)] : dot(direction[row], vector);
  }

  // Of the rows before `end`.
  [[nodiscard]] SCREE_INLINE Spatial<T> total(const T* amounts, int end = kRows) const {
    Spatial<T> sum{widen<T>(Vec3(0)), widen<T>(Vec3(0))};
    SCREE_UNROLL
    for (int i = 0; i < kRows; ++i) {
      if (i >= end) continue;
      Wide3<T>& part = Form::is_linear(i) ? sum.linear : sum.angular;
      if (!Form::is_axial(i)) part = part + direction[i] * amounts[i];
      if (Form::is_axial(i) && Form::axis_of(i) == 2) part = {amounts[i - 2], amounts[i - 1], amounts[i]};
    }
    return sum;
  }

  // What an impulse at the end of an arm does to a body's velocity.
  static SCREE_INLINE Spatial<T> change(const Mobility<T>& mobility, const Wide3<T>& arm, const Spatial<T>& impulse) {
    Wide3<T> moment = cross(arm, impulse.linear);
    if constexpr (Form::kHasAngularRows) moment = moment + impulse.angular;
    return {mobility.inverse_mass * impulse.linear, mobility.inverse_inertia * moment};
  }

  SCREE_INLINE void factorize(const Mobility<T>& a, const Mobility<T>& b) {
    constexpr float kRounding = 1e-6F;
    T least[kRows];
    SCREE_UNROLL
    for (int j = 0; j < kRows; ++j) {
      const Wide3<T> spin_a = spin_from(j, a, arms.a);
      const Wide3<T> spin_b = spin_from(j, b, arms.b);
      Spatial<T> response{cross(spin_a, arms.a) + cross(spin_b, arms.b), spin_a + spin_b};
      const Wide3<T> inverse_mass = a.inverse_mass + b.inverse_mass;
      if (Form::is_linear(j) && !Form::is_axial(j)) response.linear = response.linear + inverse_mass * direction[j];
      SCREE_UNROLL
      for (int i = 0; i < kRows; ++i) {
        if (i >= j) at(i, j) = along(i, response);
      }
      // No linear row of another sort comes with axial ones.
      if (Form::is_linear(j) && Form::is_axial(j)) at(j, j) = at(j, j) + inverse_mass[j];
      least[j] = T(kRounding) * at(j, j);
    }
    SCREE_UNROLL
    for (int k = 0; k < kRows; ++k) {
      at(k, k) = max(at(k, k), least[k]);
      if (k < Form::kHeld) eliminate(k);
    }
  }

  // Returns the change of impulse.
  SCREE_INLINE Spatial<T> solve(const Spatial<T>& velocity) {
    T error[kRows];
    T changes[kRows];
    SCREE_UNROLL
    for (int i = 0; i < kRows; ++i) {
      error[i] = i < Form::kHeld ? along(i, velocity) + bias[i] : along(i, velocity);
      SCREE_UNROLL
      for (int k = 0; k < kRows; ++k) {
        if (k < i && k < Form::kHeld) error[i] = error[i] - at(i, k) * error[k];
      }
    }
    if constexpr (Form::kFree) solve_free_rows(error[Form::kDrive], error[Form::kLimit], changes);
    substitute_back(error, changes);
    return total(changes);
  }

 private:
  // From a unit impulse on a row.
  [[nodiscard]] SCREE_INLINE Wide3<T> spin_from(int row, const Mobility<T>& mobility, const Wide3<T>& arm) const {
    const Symmetric3<T>& inverse = mobility.inverse_inertia;
    if (!Form::is_axial(row)) return inverse * (Form::is_linear(row) ? cross(arm, direction[row]) : direction[row]);
    const int axis = Form::axis_of(row);
    if (!Form::is_linear(row)) return inverse.column(axis);
    const int second = (axis + 1) % 3;
    const int third = (axis + 2) % 3;
    return inverse.column(second) * arm[third] - inverse.column(third) * arm[second];
  }

  SCREE_INLINE void eliminate(int k) {
    const T inverse = inverse_or_zero(at(k, k));
    at(k, k) = inverse;
    // From the last row up, so that each still finds the column unscaled above it.
    SCREE_UNROLL
    for (int back = 1; back <= kRows; ++back) {
      const int i = kRows - back;
      if (i <= k) continue;
      const T factor = at(i, k) * inverse;
      SCREE_UNROLL
      for (int j = 0; j < kRows; ++j) {
        if (j > k && j <= i) at(i, j) = at(i, j) - factor * at(j, k);
      }
      at(i, k) = factor;
    }
  }

  SCREE_INLINE void substitute_back(const T* error, T* changes) {
    SCREE_UNROLL
    for (int back = 1; back <= kRows; ++back) {
      const int i = kRows - back;
      if (i >= Form::kHeld) continue;
      changes[i] = -error[i] * at(i, i);
      // From the last row up, which is the order in which they are ready.
      SCREE_UNROLL
      for (int later = 1; later <= kRows; ++later) {
        const int k = kRows - later;
        if (k > i) changes[i] = changes[i] - at(k, i) * changes[k];
      }
      impulse[i] = impulse[i] + changes[i];
    }
  }

  // The limit has the last word.
  SCREE_INLINE void solve_free_rows(T drive_velocity, T limit_velocity, T* changes) {
    constexpr int kDrive = Form::kDrive;
    constexpr int kLimit = Form::kLimit;
    const T coupling = at(kLimit, kDrive);
    const T undriven = drive_velocity - at(kDrive, kDrive) * impulse[kDrive];
    const T drive = clamp(bias[kDrive] - drive_resistance * undriven, least_drive, most_drive);
    changes[kDrive] = drive - impulse[kDrive];
    const T unlimited = limit_velocity + coupling * changes[kDrive] - at(kLimit, kLimit) * impulse[kLimit];
    const T limit = (clamp(unlimited, bias[kLimit], most_velocity) - unlimited) * limit_mass;
    changes[kLimit] = limit - impulse[kLimit];
    impulse[kDrive] = drive;
    impulse[kLimit] = limit;
  }
};

}  // namespace scree::kernels
