// One World for each, until the packs are in.
#include "scree/worlds.h"
#include "scree/error.h"
namespace scree {
using U = std::uint32_t;
struct One { std::shared_ptr<const Scene> scene; World world; bool stopped = false; std::optional<WorldFailure> failure{}; };
struct WorldList::Impl { WorldOptions options; std::vector<One> all; };
struct Worlds::Impl { WorldOptions options; std::vector<One> all;
  One& one(U w) { if (w >= all.size()) throw InputError("there is no world " + std::to_string(w)); return all[w]; }
  World& at(U w) { return one(w).world; } };
WorldList::WorldList(const WorldOptions& o) : impl_(new Impl{o, {}}) { if (o.backend == Backend::kReference) throw InputError("the reference back end has no Worlds"); }
WorldList::WorldList(WorldList&&) noexcept = default;
WorldList& WorldList::operator=(WorldList&&) noexcept = default;
WorldList::~WorldList() = default;
U WorldList::add(const Scene& s, U copies) { const U first = size(); auto p = std::make_shared<const Scene>(s); for (U i = 0; i < copies; ++i) impl_->all.push_back({p, World(s, impl_->options)}); return first; }
U WorldList::size() const { return impl_->all.size(); }
static WorldList list_of(std::span<const Scene> s, U n, const WorldOptions& o) { WorldList l(o); for (auto& x : s) l.add(x, n); return l; }
Worlds::Worlds(WorldList l) : impl_(new Impl{l.impl_->options, std::move(l.impl_->all)}) { if (size() == 0) throw InputError("there are no worlds"); }
Worlds::Worlds(std::span<const Scene> s, const WorldOptions& o) : Worlds(list_of(s, 1, o)) {}
Worlds::Worlds(const Scene& s, U n, const WorldOptions& o) : Worlds(list_of({&s, 1}, n, o)) {}
Worlds::Worlds(Worlds&&) noexcept = default;
Worlds& Worlds::operator=(Worlds&&) noexcept = default;
Worlds::~Worlds() = default;
U Worlds::size() const { return impl_->all.size(); }
std::size_t Worlds::packs() const { return size(); }
WorldInfo Worlds::info(U w) const { return impl_->at(w).info(); }
Profile Worlds::profile() const { return impl_->at(0).profile(); }
std::vector<WorldFailure> Worlds::step(std::uint64_t n) { std::vector<WorldFailure> f;
  for (U w = 0; w < size(); ++w) { One& o = impl_->all[w]; if (o.stopped) continue;
    try { o.world.step(n); } catch (const RunError& e) { o.stopped = true; o.failure = WorldFailure{w, o.world.steps_done() + 1, {}, e.what()}; f.push_back(*o.failure); } }
  return f; }
void Worlds::stop(std::span<const U> ws) { for (U w : ws) impl_->one(w).stopped = true; }
void Worlds::reset(std::span<const U> ws) { for (U w : ws) { One& o = impl_->one(w); o = {o.scene, World(*o.scene, impl_->options)}; } }
bool Worlds::is_stopped(U w) const { return impl_->one(w).stopped; }
std::optional<WorldFailure> Worlds::failure(U w) const { return impl_->one(w).failure; }
std::uint64_t Worlds::steps_done(U w) const { return impl_->at(w).steps_done(); }
State Worlds::state(U w) const { return impl_->at(w).state(); }
States Worlds::states() const { States r; auto add = [](auto& a, const auto& b) { a.insert(a.end(), b.begin(), b.end()); };
  for (U w = 0; w < size(); ++w) { State s = state(w); State& b = r.bodies; r.starts.push_back(b.size()); add(b.id, s.id); add(b.shape, s.shape); add(b.position, s.position); add(b.orientation, s.orientation); add(b.velocity, s.velocity); add(b.angular_velocity, s.angular_velocity); add(b.scale, s.scale); }
  r.starts.push_back(r.bodies.size()); return r; }
static DeviceState copied(State s) { auto p = std::make_shared<State>(std::move(s)); auto f = [](auto& v) { return reinterpret_cast<float*>(v.data()); };
  return {false, 0, p->size(), p->id.data(), f(p->position), f(p->orientation), f(p->velocity), f(p->angular_velocity), p}; }
DeviceState Worlds::device_state() const { return copied(states().bodies); }
DeviceState World::device_state() const { return copied(state()); }
std::vector<ContactPoint> Worlds::contacts(U w) const { return impl_->at(w).contacts(); }
Summary Worlds::summary(U w) const { return impl_->at(w).summary(); }
Flows Worlds::flows(U w) const { return impl_->at(w).flows(); }
std::vector<JointState> Worlds::joint_states(U w) const { return impl_->at(w).joint_states(); }
Events Worlds::events(U w) const { return impl_->at(w).events(); }
std::vector<U> Worlds::bodies_in(U w, U s) const { return impl_->at(w).bodies_in(s); }
std::optional<U> Worlds::find_body(U w, std::string_view n) const { return impl_->at(w).find_body(n); }
std::optional<U> Worlds::find_joint(U w, std::string_view n) const { return impl_->at(w).find_joint(n); }
std::optional<U> Worlds::find_sensor(U w, std::string_view n) const { return impl_->at(w).find_sensor(n); }
void Worlds::set_pose(U w, U i, const Pose& p) { impl_->at(w).set_pose(i, p); }
void Worlds::set_velocity(U w, U i, const Vec3& v, const Vec3& a) { impl_->at(w).set_velocity(i, v, a); }
void Worlds::remove_body(U w, U i) { impl_->at(w).remove_body(i); }
void Worlds::apply_forces(std::span<const U> w, std::span<const Load> l) { for (U i = 0; i < l.size(); ++i) impl_->at(w[i]).apply_forces(l.subspan(i, 1)); }
void Worlds::apply_impulses(std::span<const U> w, std::span<const Load> l) { for (U i = 0; i < l.size(); ++i) impl_->at(w[i]).apply_impulses(l.subspan(i, 1)); }
void Worlds::blast(U w, const Blast& b) { impl_->at(w).blast(b); }
void Worlds::set_targets(std::span<const U> w, std::span<const BodyTarget> l) { for (U i = 0; i < l.size(); ++i) impl_->at(w[i]).set_targets(l.subspan(i, 1)); }
void Worlds::set_path(U w, U i, const Path& p) { impl_->at(w).set_path(i, p); }
void Worlds::set_spring_target(U w, U i, const SpringTarget& t) { impl_->at(w).set_spring_target(i, t); }
void Worlds::set_joint(U w, U i, const JointSettings& s) { impl_->at(w).set_joint(i, s); }
void Worlds::set_motor(U w, U i, const std::optional<Motor>& m) { impl_->at(w).set_motor(i, m); }
void Worlds::move_sensor(U w, U i, const Pose& p) { impl_->at(w).move_sensor(i, p); }
Queries::Hits Worlds::cast(std::span<const Ray> q) const { Queries::Hits r; for (auto& x : q) r.push_back(impl_->at(x.filter.world).queries().cast(x)); return r; }
std::vector<bool> Worlds::any_hit(std::span<const Ray> q) const { std::vector<bool> r; for (auto& x : q) r.push_back(impl_->at(x.filter.world).queries().any_hit(x)); return r; }
Queries::Hits Worlds::sweep(std::span<const Sweep> q) const { Queries::Hits r; for (auto& x : q) r.push_back(impl_->at(x.filter.world).queries().sweep(x)); return r; }
std::vector<Queries::Ids> Worlds::overlap(std::span<const Overlap> q) const { std::vector<Queries::Ids> r; for (auto& x : q) r.push_back(impl_->at(x.filter.world).queries().overlap(x)); return r; }
}
