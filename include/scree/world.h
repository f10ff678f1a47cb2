#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scree/checkpoint.h"
#include "scree/device_state.h"
#include "scree/robots.h"
#include "scree/scene.h"
#include "scree/state.h"

namespace scree {

class Queries;
struct QueryLink;

enum class Backend : std::uint8_t {
  kAuto,       ///< CUDA where it works and the scene is large enough to gain, else the CPU.
  kCuda,       ///< Never falls back.
  kCpu,        ///< The same kernels, and the same bits, on threads and SIMD lanes.
  kReference,  ///< Serial, in double precision, for checking the other two.
};

/// "auto", "cuda", "cpu" or "reference".
std::string_view backend_name(Backend backend);

/// How a world is run. Apart from Backend::kReference, no option changes a bit of the result.
struct WorldOptions {
  Backend backend = Backend::kAuto;
  std::uint32_t threads = 0;     ///< CPU threads; 0 takes every core.
  std::uint32_t simd_width = 0;  ///< 1, 4, 8 with AVX2 or 16 with AVX-512; 0 takes the widest.
  /// The elements that each growing buffer starts with; 0 takes a guess from the scene.
  std::uint32_t initial_capacity = 0;
  bool cuda_graphs = true;  ///< Off launches each kernel by itself, for debuggers.
  bool shuffle = false;     ///< Puts the bodies in a random order in memory before each step, for tests.
};

/// What was chosen when a world was made. The counts are those at the start; added bodies may raise `substeps`.
struct WorldInfo {
  Backend backend = Backend::kCpu;  ///< Never kAuto.
  std::string device{};             ///< The name of the processor or the card.
  std::string fallback_reason{};    ///< Why kAuto did not take CUDA, if it did not.
  std::uint32_t threads = 1;
  std::uint32_t simd_width = 1;
  std::uint32_t substeps = 0;
  std::size_t bodies = 0;
  std::size_t dynamic_bodies = 0;
  std::size_t static_bodies = 0;
  std::size_t kinematic_bodies = 0;
  std::size_t particles = 0;
  std::size_t liquid_particles = 0;
  std::size_t nodes = 0;  ///< The rows of a NodeState.
};

/// The rows of a NodeState that one cloth or soft body has.
struct NodeRange {
  std::string name{};
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Figures of the last step. Two bodies are in contact if they overlap or push on each other.
struct Summary {
  std::size_t contacts = 0;
  double mean_overlap = 0;      ///< m, over the pairs that overlap
  double max_overlap = 0;       ///< m
  double kinetic_energy = 0;    ///< J, of the dynamic bodies, the liquid and the nodes
  double potential_energy = 0;  ///< J: of gravity, zero at the origin, and of springs and attractors
  std::size_t bodies = 0;       ///< That exist now, of every type.
  std::size_t sleeping = 0;
  double liquid_volume = 0;  ///< m³ that exist now
};

/// Bodies in and out since the start.
struct Flows {
  std::vector<std::uint64_t> emitted{};  ///< By emitter.
  std::vector<std::uint64_t> removed{};  ///< By sink.
  // In kg.
  std::vector<double> emitted_mass{};
  std::vector<double> removed_mass{};
  std::vector<double> metered_mass{};  ///< By meter.
};

/// From a body's contacts, and from liquids, cloths and soft bodies.
struct BodyLoad {
  std::uint32_t body = 0;
  Vec3 force{};
  Vec3 torque{};  ///< About its centre of mass.
};

struct ProbeReading {
  std::array<double, 6> stress{};  ///< Pa, with compression positive: xx, yy, zz, xy, xz and yz.
  double packing = 0;              ///< The share of the volume that dynamic bodies fill.
  double coordination = 0;         ///< Their mean number of touching or bonded neighbours.
};

/// Along an axis that is not periodic, both ends are 0.
struct CellBounds {
  Vec3 low{};
  Vec3 high{};
  double shear_offset = 0;
};

/// Figures of the last step. docs/granular.md says how they are found.
struct Measures {
  std::vector<BodyLoad> loads{};       ///< On each listed body that has a name, by rising id.
  std::vector<ProbeReading> probes{};  ///< By probe.
  CellBounds cell{};
};

struct StageTime {
  std::string name;
  double seconds = 0;
};

/// Costs since the world was made.
struct Profile {
  double step_seconds = 0;              ///< Wall time in step(), with device work finished.
  std::vector<StageTime> stages{};      ///< In the order of the pipeline.
  std::size_t memory_bytes = 0;         ///< Held now by the back end's buffers.
  std::uint64_t candidate_pairs = 0;    ///< From the broad phase of the last step.
  std::uint64_t epa_fallbacks = 0;      ///< Deep pairs that outgrew EPA's polytope and were finished by descent.
  std::uint64_t steps_redone = 0;       ///< How often a step was begun again to keep a struck body from tunnelling.
  std::uint64_t reallocations = 0;      ///< How often the step's buffers were laid out again, after the first time.
  std::uint64_t halts = 0;              ///< How often a batch of steps ended early for the host.
  std::uint64_t captures = 0;           ///< How often a step was recorded as a CUDA graph.
  std::vector<StageTime> kernels{};     ///< On `cuda` with the switch `time-kernels` (docs/gpu.md); else empty.
  std::uint64_t liquid_substeps = 0;    ///< These two since the last reset.
  std::uint64_t liquid_iterations = 0;  ///< Of the pressure.
  std::uint64_t soft_substeps = 0;      ///< Of cloths and soft bodies, likewise.
};

/// The parts of a step, in order.
enum class StepPhase : std::uint8_t {
  kDrive,        ///< Paths and targets give their bodies velocities.
  kBroadPhase,   ///< Finds the pairs that may meet.
  kNarrowPhase,  ///< Finds their contacts.
  kSolve,        ///< Forces, contacts and joints.
  kCommit,       ///< Moves the bodies, then works emitters, sinks, sleep and sensors.
};

struct AdvanceOptions {
  std::uint32_t max_steps = 8;  ///< In one call. The time of any more is dropped, so a slow caller cannot fall behind.
  /// For what must happen in every step, whatever the caller's rate. They may use the world, but not step it.
  std::function<void()> before_step{};
  std::function<void()> after_step{};
};

struct Advance {
  std::uint32_t steps = 0;
  double blend = 0;    ///< The share of a step that is left over, from 0 up to 1.
  double dropped = 0;  ///< s
};

/// A row of set_velocities(), in world space.
struct BodyVelocity {
  std::uint32_t body = 0;
  Vec3 velocity{};
  Vec3 angular_velocity{};
};

/// A row of set_motors(). With no motor, the joint loses the one that it has.
struct JointMotor {
  std::uint32_t joint = 0;
  std::optional<Motor> motor{};
};

/// A running simulation. It may be moved between threads, but not used from two at once.
class World {
 public:
  /// Throws InputError for a bad scene or option, and RunError if the back end cannot start.
  explicit World(const Scene& scene, const WorldOptions& options = {});
  /// Goes on from a checkpoint, with the bits that the saved world would have given. The reference cannot.
  explicit World(const Checkpoint& checkpoint, const WorldOptions& options = {});
  World(World&& other) noexcept;
  World& operator=(World&& other) noexcept;
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  /// Runs `count` steps with one wait for the device. On RunError the world stays at its last good step or,
  /// under a penalty model, its last good substep.
  void step(std::uint64_t count = 1);

  /// Runs the next phase of a step. All five give what step() does, and step() finishes a step that was begun. A change
  /// between phases is allowed, and the next one then first does those before it again.
  void step_phase();
  [[nodiscard]] StepPhase next_phase() const;
  /// The ids of the pairs that the solver is about to take, in order. Only while next_phase() is kSolve.
  [[nodiscard]] std::vector<std::pair<std::uint32_t, std::uint32_t>> pending_pairs() const;

  /// Adds `elapsed` seconds to the clock, and runs the whole steps that are then due.
  Advance advance(double elapsed, const AdvanceOptions& options = {});
  /// As state(), with each pose and the time blended between the last two steps by what advance() has left over.
  [[nodiscard]] State blended_state() const;

  /// Frees the memory that only a step uses, which is over half of a pile's. The next step takes it again.
  void release_scratch();

  /// Writes a checkpoint. Whenever the process dies, `file` is the old one or the new one, and whole.
  /// Without `overwrite` it replaces only an equal checkpoint, or one that this world saved or was made from.
  /// Throws RunError if it cannot be written, and InputError if it is refused, as on the reference back end.
  void save(const std::filesystem::path& file, const RunNotes& notes = {}, bool overwrite = false) const;

  [[nodiscard]] std::uint64_t steps_done() const;
  [[nodiscard]] State state() const;
  /// As state(), reusing the arrays of `state`.
  void read_state(State& state) const;
  /// As read_state(), but `state` is whole only once the result has been called. On cuda the copy meanwhile runs beside
  /// later steps. Call it once, on any thread; the world need not exist any more.
  [[nodiscard]] std::function<void()> begin_read_state(State& state) const;
  /// Its rows, with no copy to the host. Throws InputError on the reference back end.
  [[nodiscard]] DeviceState device_state() const;
  [[nodiscard]] DeviceLiquid device_liquid() const;
  [[nodiscard]] DeviceNodes device_nodes() const;
  /// Of each cloth, and then of each soft body.
  [[nodiscard]] std::vector<NodeRange> node_ranges() const;
  /// The contact points of the last step, ordered by a, then b. There are none before the first step.
  [[nodiscard]] std::vector<ContactPoint> contacts() const;
  [[nodiscard]] Summary summary() const;
  /// The same, from this step's state() and contacts(), for a caller who has them.
  [[nodiscard]] Summary summary(const State& state, const std::vector<ContactPoint>& contacts) const;
  [[nodiscard]] Flows flows() const;
  [[nodiscard]] Measures measures() const;
  [[nodiscard]] Measures measures(const State& state, const std::vector<ContactPoint>& contacts) const;
  [[nodiscard]] const WorldInfo& info() const;
  [[nodiscard]] Profile profile() const;

  // A body's handle is its id. One that was removed, was taken by a sink or was never given is an InputError, as is a
  // bad value. A call that throws one has changed nothing, whatever its length. Each change wakes what it bears on. The
  // reference back end refuses all from here up to events().

  [[nodiscard]] bool has_body(std::uint32_t id) const;
  [[nodiscard]] std::optional<std::uint32_t> find_body(std::string_view name) const;
  [[nodiscard]] BodyState body(std::uint32_t id) const;
  /// It takes one of the scene's shapes and materials. Returns its id, which no other body will ever have.
  std::uint32_t add_body(const Body& body) { return add_bodies({&body, 1}); }
  /// Returns the first of their consecutive ids.
  std::uint32_t add_bodies(std::span<const Body> bodies);
  /// All that have been added, by rising id, whether they still exist or not.
  [[nodiscard]] const std::vector<BodyRange>& added_bodies() const;
  void remove_body(std::uint32_t id) { remove_bodies({&id, 1}); }
  void remove_bodies(std::span<const std::uint32_t> ids);
  /// These five end a body's path. Between dynamic and kinematic only; the body keeps its velocity.
  void set_type(std::uint32_t id, BodyType type);
  /// Moves it at once, with no push on anything.
  void set_pose(std::uint32_t id, const Pose& pose);
  void set_velocity(std::uint32_t id, const Vec3& velocity, const Vec3& angular_velocity = {});
  void set_poses(std::span<const BodyTarget> poses);
  void set_velocities(std::span<const BodyVelocity> velocities);

  /// Forces add up, act throughout the next step, and are then cleared.
  void apply_forces(std::span<const Load> loads);
  void apply_force(std::uint32_t id, const Vec3& force, const std::optional<Vec3>& point = {});
  void apply_torque(std::uint32_t id, const Vec3& torque);
  /// Impulses change velocities at once.
  void apply_impulses(std::span<const Load> loads);
  void apply_impulse(std::uint32_t id, const Vec3& impulse, const std::optional<Vec3>& point = {});
  void apply_angular_impulse(std::uint32_t id, const Vec3& impulse);
  void blast(const Blast& blast);

  /// The kinematic body goes there in the next step, and then stays. This replaces its path.
  void set_target(std::uint32_t id, const Pose& pose);
  void set_targets(std::span<const BodyTarget> targets);
  /// The path starts now, from where the kinematic body is.
  void set_path(std::uint32_t id, const Path& path);
  /// For a body whose path is a spring. Its velocity and its sines go on.
  void set_spring_target(std::uint32_t id, const SpringTarget& target);
  /// The body then keeps its velocity.
  void clear_path(std::uint32_t id);
  /// Where its path has the body at a time, counted as State::time is. An earlier time gives the path's start.
  [[nodiscard]] Pose path_pose(std::uint32_t id, double time) const;

  /// Returns its id, which no other sensor will ever have.
  std::uint32_t add_sensor(const Sensor& sensor);
  /// The bodies in it exit in the next step.
  void remove_sensor(std::uint32_t id);
  void move_sensor(std::uint32_t id, const Pose& pose);
  [[nodiscard]] Sensor sensor(std::uint32_t id) const;
  [[nodiscard]] std::optional<std::uint32_t> find_sensor(std::string_view name) const;
  /// The bodies that were in it at the end of the last step, by rising id.
  [[nodiscard]] std::vector<std::uint32_t> bodies_in(std::uint32_t sensor) const;
  /// Replaces the scene's `contact_events`.
  void set_contact_events(const std::optional<ContactFilter>& filter);

  /// Of all the steps in the last call of step(), step_phase() or advance().
  [[nodiscard]] Events events() const;

  /// Each change wakes the joint's bodies. A bad value, or an id that was removed or never given, is an InputError.
  /// Returns its id, which no other joint will ever have.
  std::uint32_t add_joint(const Joint& joint);
  void remove_joint(std::uint32_t id);
  void set_joint(std::uint32_t id, const JointSettings& settings);
  void set_motor(std::uint32_t id, const std::optional<Motor>& motor);
  void set_motors(std::span<const JointMotor> motors);
  /// As it was given, with its present settings.
  [[nodiscard]] Joint joint(std::uint32_t id) const;
  [[nodiscard]] std::optional<std::uint32_t> find_joint(std::string_view name) const;
  /// Every joint that has not been removed, by rising id.
  [[nodiscard]] std::vector<JointState> joint_states() const;
  /// Those of them that broke in a later step than this one, by step and then by id.
  [[nodiscard]] std::vector<JointState> joint_breaks(std::uint64_t after_step = 0) const;
  /// One of the scene's robots, by its index. The reference back end has none.
  [[nodiscard]] Robots robot(std::uint32_t index = 0) const;
  /// Casts and overlap queries; include scree/queries.h. Throws InputError on the reference back end.
  [[nodiscard]] Queries queries() const;

 private:
  [[nodiscard]] QueryLink& query_link() const;

  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// The bytes that a run on cpu or cuda is likely to need, with the bodies in a dense pile if they can form one.
/// It counts every body that an emitter will add, and none that a sink will take.
std::size_t estimate_memory(const Scene& scene);
/// Those that fill the bounds of its regions, and all that are poured within its steps.
std::size_t estimate_liquid_particles(const Scene& scene);
/// The rows of its NodeState. The scene must be valid.
std::size_t estimate_nodes(const Scene& scene);

}  // namespace scree
