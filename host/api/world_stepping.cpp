// World's steps, phases and clock.
#include <chrono>

#include "host/api/world_impl.h"

namespace scree {
namespace {

// Of a step. Sums such as 144 times 1/144 s fall that short of a whole number of steps.
constexpr double kClockRounding = 1e-6;

void blend_poses(const State& previous, std::vector<std::uint32_t> jumped, float blend, State& state) {
  std::ranges::sort(jumped);
  std::size_t old = 0;
  for (std::size_t i = 0; i < state.size(); ++i) {
    while (old < previous.size() && previous.id[old] < state.id[i]) ++old;
    if (old == previous.size() || previous.id[old] != state.id[i] || std::ranges::binary_search(jumped, state.id[i]))
      continue;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      state.position[i][axis] = std::lerp(previous.position[old][axis], state.position[i][axis], blend);
    }
    const auto quat = [](const std::array<float, 4>& q) { return kernels::Quat(q[3], q[0], q[1], q[2]); };
    const kernels::Quat from = quat(previous.orientation[old]);
    const kernels::Quat turned =
        kernels::turned_by(kernels::rotation_between(from, quat(state.orientation[i])) * blend, from);
    state.orientation[i] = {turned.x, turned.y, turned.z, turned.w};
  }
}

}  // namespace

void World::Impl::begin_call() const {
  if (is_advancing) throw InputError("a callback of advance() cannot step the world");
  pack.begin_call();
}

void World::Impl::step(std::uint64_t count) {
  if (count == 0) return;
  next_phase = StepPhase::kDrive;
  const std::vector<WorldFailure> failures = all.step(count);
  if (!failures.empty()) throw RunError(failures.front().cause);
}

void World::Impl::run_phases(StepPhase last) {
  const auto start = std::chrono::steady_clock::now();
  pack.jointed();
  next_phase = StepPhase::kDrive;
  const Stop stop = pack.drivable().run_phases(last);
  all.step_seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (stop.cause != Stop::Cause::kNone) throw RunError(pack.explain({0, stop}).cause);
  next_phase = static_cast<StepPhase>(static_cast<int>(last) + 1);
}

void World::step(std::uint64_t count) {
  impl_->begin_call();
  impl_->step(count);
}

void World::step_phase() {
  impl_->begin_call();
  next_phase() == StepPhase::kCommit ? impl_->step(1) : impl_->run_phases(next_phase());
}

StepPhase World::next_phase() const { return impl_->next_phase; }

std::vector<std::pair<std::uint32_t, std::uint32_t>> World::pending_pairs() const {
  if (next_phase() != StepPhase::kSolve)
    throw InputError("pairs are pending only between the narrow phase and the solve");
  impl_->run_phases(StepPhase::kNarrowPhase);  // again, if something has changed
  return impl_->pack.drivable().pending_pairs();
}

Advance World::advance(double elapsed, const AdvanceOptions& options) {
  Impl& own = *impl_;
  own.pack.stock.check("advance", [&](const model::Checker& at) {
    at.check("elapsed", elapsed, model::kTime);
    at.check_count("max_steps", options.max_steps, model::kMaxIds);
  });
  own.begin_call();
  const double dt = own.pack.stock.settings().dt;
  own.spare_time += elapsed;
  const double due = std::max(std::floor(own.spare_time / dt + kClockRounding), 0.0);
  Advance done{.steps = static_cast<std::uint32_t>(std::min<double>(due, options.max_steps))};
  done.dropped = (due - done.steps) * dt;
  own.spare_time -= done.dropped;

  struct Advancing {
    bool& flag;
    ~Advancing() { flag = false; }
  };
  const Advancing advancing{own.is_advancing = true};
  const bool has_callbacks = options.before_step || options.after_step;
  for (std::uint32_t left = done.steps; left > 0;) {
    if (options.before_step) options.before_step();
    if (left == 1) read_state(own.previous);
    const std::uint32_t batch = has_callbacks ? 1 : std::max(left - 1, 1U);
    left -= batch;
    own.spare_time -= batch * dt;
    own.step(batch);
    if (options.after_step) options.after_step();
  }
  done.blend = std::clamp(own.spare_time / dt, 0.0, 1.0);
  return done;
}

State World::blended_state() const {
  State blended = state();
  const State& previous = impl_->previous;
  if (previous.size() == 0 || previous.step + 1 != blended.step) return blended;
  const double blend = std::clamp(impl_->spare_time / impl_->pack.stock.settings().dt, 0.0, 1.0);
  blended.time = std::lerp(previous.time, blended.time, blend);
  blend_poses(previous, impl_->pack.bodies.jumped(), static_cast<float>(blend), blended);
  return blended;
}

}  // namespace scree
