#pragma once

#include "kernels/joints/joint_rows.h"

// Gauss-Seidel over joints, between the Jacobi passes over contacts. Jacobi would carry a load one link a pass.
namespace scree::kernels {

struct JointWork {
  Joints joints;
  Members members;
  Span<JointRecord> records;  // as the substeps so far have left them
  Span<float> rows;

  // Some body of it is awake, and none is gone.
  [[nodiscard]] SCREE_INLINE bool acts(Index joint, const JointEnds& ends) const {
    const Index flags = members.now.readable(ends.member_a, 1)->flags | members.now.readable(ends.member_b, 1)->flags;
    return (flags & (kDynamicBody | kGone)) == kDynamicBody && records.readable(joint, 1)->condition == kHolding;
  }

  template <class Form>
  [[nodiscard]] SCREE_INLINE JointRows<Form>& rows_of(Index joint) const {
    static_assert(sizeof(JointRows<Form>) <= kRowFloats * sizeof(float));
    return *reinterpret_cast<JointRows<Form>*>(
        rows.writable(joint * kRowFloats, sizeof(JointRows<Form>) / sizeof(float)));
  }

  // Batches of one colour share the bodies that they do not move.
  SCREE_INLINE void apply(const JointEnds& ends, const Arms& arms, const AtAnchor& impulse) const {
    const Member& a = *members.now.readable(ends.member_a, 1);
    const Member& b = *members.now.readable(ends.member_b, 1);
    if ((a.flags & kDynamicBody) != 0) add(ends.member_a, arms.change_a(a.mobility, impulse));
    if ((b.flags & kDynamicBody) != 0) add(ends.member_b, arms.change_b(b.mobility, impulse));
  }

  static constexpr std::size_t kRowFloats = 76;

 private:
  SCREE_INLINE void add(Index member, const Twist& change) const {
    members.velocity.set(member, members.velocity[member] + change);
  }
};

// Until the step is accepted, only these copies change.
struct BeginJoints {
  JointWork work;

  SCREE_HD void operator()(Index joint) const {
    JointRecord record = work.joints.records[joint];
    record.force = record.torque = Vec3(0);
    record.effort = 0;
    work.records.set(joint, record);
  }
};

// Over the batches of one colour. It makes a substep's rows, and applies their warm start.
struct PrepareJoints {
  JointWork work;
  Span<const StepParams> params;
  Index first_batch;

  SCREE_HD void operator()(Index i) const {
    const Index end = work.joints.batch_start[first_batch + i + 1];
    for (Index joint = work.joints.batch_start[first_batch + i]; joint < end; ++joint) {
      const JointEnds ends = work.joints.ends[joint];
      if (!work.acts(joint, ends)) continue;
      const JointSpec& spec = *work.joints.specs.readable(joint, 1);
      with_form(spec.kind, [&](auto form) {
        using Form = decltype(form);
        const JointRows<Form> rows = make_joint_rows<Form>(
            spec, *work.members.now.readable(ends.member_a, 1), *work.members.now.readable(ends.member_b, 1),
            work.members.velocity_before[ends.member_a], work.members.velocity_before[ends.member_b],
            *work.records.writable(joint, 1), *params.readable(0, 1));
        work.template rows_of<Form>(joint) = rows;
        work.apply(ends, rows.arms, rows.total(rows.impulse));
      });
    }
  }
};

// A substep's last pass goes backwards, and the others forwards.
struct SolveJoints {
  JointWork work;
  Span<const StepParams> params;
  Index first_batch;
  bool last;

  SCREE_HD void operator()(Index i) const {
    const Index first = work.joints.batch_start[first_batch + i];
    const Index count = work.joints.batch_start[first_batch + i + 1] - first;
    for (Index done = 0; done < count; ++done) {
      const Index joint = first + (last ? count - 1 - done : done);
      const JointEnds ends = work.joints.ends[joint];
      if (!work.acts(joint, ends)) continue;
      with_form(work.joints.specs.readable(joint, 1)->kind, [&](auto form) {
        JointRows<decltype(form)>& rows = work.template rows_of<decltype(form)>(joint);
        const Span<Twist>& velocity = work.members.velocity;
        work.apply(ends, rows.arms, rows.solve(rows.arms.relative(velocity[ends.member_a], velocity[ends.member_b])));
        if (last) record(joint, rows);
      });
    }
  }

 private:
  // A joint breaks within the step, or a blow would be stopped by all that was still joined to what it struck.
  template <class Form>
  SCREE_INLINE void record(Index joint, const JointRows<Form>& rows) const {
    const JointSpec& spec = *work.joints.specs.readable(joint, 1);
    const StepParams& step = *params.readable(0, 1);
    JointRecord& kept = *work.records.writable(joint, 1);
    const AtAnchor held = rows.total(rows.impulse, Form::kHeld);
    const AtAnchor all = rows.total(rows.impulse);
    const float rate = 1 / step.dt;
    kept.keeps_pace = 0;
    kept.push = flushed(held.linear, kTiny);
    kept.twist = flushed(held.angular, kTiny);
    if constexpr (Form::kFree) {
      kept.drive = flushed(rows.impulse[Form::kDrive], kTiny);
      kept.limit = flushed(rows.impulse[Form::kLimit], kTiny);
      if (Form::kKind != JointKind::kLimitedBall) kept.effort += kept.drive * rate;
      kept.keeps_pace = spec.holds_velocity != 0 && abs(kept.drive) < rows.most_drive && kept.limit == 0 ? 1 : 0;
    }
    const Vec3 force = all.linear * step.substep_rate;
    const Vec3 torque = all.angular * step.substep_rate;
    const bool breaks = (spec.break_force < kHuge && length(force) > spec.break_force) ||
                        (spec.break_torque < kHuge && length(torque) > spec.break_torque);
    kept.force = breaks ? force : kept.force + all.linear * rate;
    kept.torque = breaks ? torque : kept.torque + all.angular * rate;
    if (breaks) kept.condition = kBroken;
  }
};

}  // namespace scree::kernels
