#pragma once

#include "kernels/core/math/lanes.h"
#include "kernels/core/state/joints.h"

namespace scree::kernels {

inline constexpr float kJointRecovery = 0.04F;  // the share of an error, or of a motor's lag, that a substep takes out
// The joints that are overloaded most break first, as that may spare the others. Those within this share go with them.
inline constexpr float kNearlyAsOverloaded = 0.7F;

// Of a fixed joint, by the highest threshold among its bodies' fixed joints. One that is far weaker stands for a small
// face, which is soft in proportion and draws little load.
template <class T>
SCREE_INLINE T share_of_stiffness(T threshold, T highest) {
  constexpr float kFarWeaker = 4;
  const T full = max(highest, T(kTiny));
  return max(min(threshold * T(kFarWeaker), full) / full, T(1e-9F));
}

SCREE_INLINE constexpr bool has_linear_coordinate(JointKind kind) { return kind >= JointKind::kSlider; }
SCREE_INLINE constexpr bool has_frames(JointKind kind) { return kind != JointKind::kBall; }
SCREE_INLINE constexpr bool has_free_rows(JointKind kind) {
  return kind != JointKind::kBall && kind != JointKind::kFixed && kind != JointKind::kRod;
}

// A joint's rows: linear ones and angular ones that it holds, then perhaps two along its coordinate, for the drive and
// the limits. A ball's swing takes the place of the drive.
template <JointKind kJointKind, int kHeldLinear, int kHeldAngular>
struct JointForm {
  static constexpr JointKind kKind = kJointKind;
  static constexpr int kLinear = kHeldLinear;
  static constexpr int kHeld = kHeldLinear + kHeldAngular;
  static constexpr bool kFree = has_free_rows(kKind);
  static constexpr int kRows = kHeld + (kFree ? 2 : 0);
  static constexpr int kDrive = kHeld;
  static constexpr int kLimit = kHeld + 1;
  static constexpr int kAxial = (kHeldLinear == 3 ? 3 : 0) + (kHeldAngular == 3 ? 3 : 0);
  static constexpr bool kHasAngularRows = kHeldAngular > 0 || kKind == JointKind::kLimitedBall;

  static constexpr SCREE_INLINE bool is_linear(int row) {
    return row < kHeld ? row < kLinear : kKind == JointKind::kSlider || kKind == JointKind::kTether;
  }

  // Three held rows of a sort lie along the world's axes, and need no directions.
  static constexpr SCREE_INLINE bool is_axial(int row) {
    return (kHeldLinear == 3 && row < kLinear) || (kHeldAngular == 3 && row >= kLinear && row < kHeld);
  }
  static constexpr SCREE_INLINE int axis_of(int row) { return row < kLinear ? row : row - kLinear; }
};

// Calls work.run<Form>(subject). g++ would not inline a lambda of that size.
template <class Work, class Subject>
SCREE_INLINE void with_form(JointKind kind, const Work& work, const Subject& subject) {
  switch (kind) {
    case JointKind::kBall:
      return work.template run<JointForm<JointKind::kBall, 3, 0>>(subject);
    case JointKind::kLimitedBall:
      return work.template run<JointForm<JointKind::kLimitedBall, 3, 0>>(subject);
    case JointKind::kHinge:
      return work.template run<JointForm<JointKind::kHinge, 3, 2>>(subject);
    case JointKind::kSlider:
      return work.template run<JointForm<JointKind::kSlider, 2, 3>>(subject);
    case JointKind::kFixed:
      return work.template run<JointForm<JointKind::kFixed, 3, 3>>(subject);
    case JointKind::kRod:
      return work.template run<JointForm<JointKind::kRod, 1, 0>>(subject);
    case JointKind::kTether:
      return work.template run<JointForm<JointKind::kTether, 0, 0>>(subject);
    case JointKind::kGear:
    case JointKind::kTendon:
      return;  // their mechanisms are always solved directly
  }
}

SCREE_INLINE float as_number(JointKind kind) { return static_cast<float>(static_cast<Index>(kind)); }

// Goes through the kinds among some lanes, which hold them as numbers. A negative one is none.
template <class T>
class KindsAmong {
 public:
  SCREE_INLINE explicit KindsAmong(T kinds) : kinds_(kinds), left_(Lanes<T>::bits(kinds >= T(0.0F))) {}

  [[nodiscard]] SCREE_INLINE bool any() const { return left_ != 0; }
  [[nodiscard]] SCREE_INLINE JointKind kind() const { return static_cast<JointKind>(static_cast<int>(number())); }
  [[nodiscard]] SCREE_INLINE MaskOf<T> lanes() const {
    if constexpr (Lanes<T>::kWidth == 1) {
      return true;
    } else {
      return kinds_ == T(number());
    }
  }
  SCREE_INLINE void next() { left_ &= ~Lanes<T>::bits(lanes()); }

 private:
  [[nodiscard]] SCREE_INLINE float number() const { return Lanes<T>::lane(kinds_, Lanes<T>::lowest(left_)); }

  T kinds_;
  Index left_;
};

}  // namespace scree::kernels
