#pragma once

#include "kernels/core/device/scratch.h"
#include "kernels/solve/coupling/clusters.h"
#include "kernels/solve/coupling/links.h"
#include "kernels/solve/solver_view.h"

// The solver's rows stand for a whole step, and get two passes in a substep. A few need more: impacts, light bodies
// under heavy ones, and those of bodies that turn. They are seen to between the substeps, at no cost to the rest.
namespace scree::kernels {

inline constexpr Index kFewContacts = 4;
inline constexpr Index kFurtherPatch = 1U << 14U;  // a body's notes count these in their upper bits

// Of the speed from which the passes would make an inelastic impact rebound by a thousandth of a width.
SCREE_INLINE float least_blow_squared(const StepParams& params, float width) {
  return 0.1F * length(params.gravity) * width;
}

// A row in a solve of its own.
struct alignas(32) BlowRow {
  Twist changes[2];  // of its bodies' velocities
  Index row;
  Index next[2];  // in their lists, each as twice a place plus a side
  float restitution;
  float time;       // s, into the substep
  float tolerance;  // m/s
  float biases[kMaxPoints];
  float least[kMaxPoints];  // normal impulses
  Wide3<float> applied[kMaxPoints];
  Wide3<float> solved[kMaxPoints];
  Local<float> settled;  // what it applies besides
  float earlier_loads[kMaxPoints];
  Index has_changed = 1;  // in the last pass, or is new
  Index passes_left = kNoIndex;
  float heaviest =
      0;  // kg, the greatest share of a body that listed rows lead to; below 0 if that is not to be passed on
  float serves = 0;  // the restitution of the impact that it supports
  Index spare[4] = {};
};

// A body of such rows.
struct BlowBody {
  Vec3 linear{0};  // the change of its velocity
  float time = kHuge;
  Vec3 angular{0};
  float tolerance = 0;
  float restitution = 0;  // this and the tolerance are the highest of its rows'
  Index has_changed = 0;
  float heaviest = 0;
  float yield = 1;      // the share of its mobility that its rows are shown
  Index is_astray = 0;  // its rows' impulses would throw it far from the velocity that it had reached when pinched
};

// Lists by body, in no fixed order.
enum BodyList : Index {
  kIncident,  // all its rows
  kListed,    // those in the solve
  kPlace,     // among the listed bodies
  kListedCount,
  kLastStruck,  // one more than the substep
  kBodyLists
};

struct alignas(8) Burden {
  Index row;
  float most_load;  // that the passes can bear
};

// A row whose geometry follows its bodies.
struct alignas(16) TrackedRow {
  // As they were when it was last written.
  Float4 orientations[2];
  Vec3 shift;  // of b against a, since the step began
  Index row;
  Vec3 shift_of_a;
  float moved;  // m, at most, since it was last collided; along `parting` while it is parked
  float gaps[kMaxPoints];
  float clearance;  // m: while it is parked, how far it may move
  float swing_radii[2];
  Index weight;     // of its claim to its bodies' masses; 0 while it is parked
  float splits[2];  // that its response was made with; 0 once that is out of date
  float width;
  Index is_steady;
  Vec3 parting{};  // the normal along which it has its clearance
  Index role = 0;  // with a solid, a PatchRole. Then `clearance` is how far the pair may move on its patches.
};

template <Index kTile>
struct SparseView {
  WorldView world;
  SolverView<kTile> solver;

  [[nodiscard]] SCREE_INLINE bool is_dynamic(Index body) const { return world.bodies.traits[body].has(kDynamicBody); }
  [[nodiscard]] SCREE_INLINE bool is_piece(Index body) const {
    return world.exclusions.cluster.size() > 0 && world.exclusions.cluster[body] != kNoIndex;
  }

  // Its rows, of which all those with one solid count as one.
  [[nodiscard]] SCREE_INLINE Index contacts_of(Index body) const {
    return solver.slots.contacts[body] - world.notes[body] / kFurtherPatch;
  }
  [[nodiscard]] SCREE_INLINE bool is_in_the_open(Index body) const { return contacts_of(body) <= kFewContacts; }
  [[nodiscard]] SCREE_INLINE bool has_solid(Sides sides) const {
    return world.shape_of(sides.a).kind == ShapeKind::kSolid || world.shape_of(sides.b).kind == ShapeKind::kSolid;
  }

  [[nodiscard]] SCREE_INLINE bool is_padding(Index row) const {
    return solver.rows.is_padding(row, solver.rows.bin_of(row));
  }
  [[nodiscard]] SCREE_INLINE bool is_of_link(Sides sides) const {
    return world.links.owns(world.bodies, sides.a, sides.b) || world.links.owns(world.bodies, sides.b, sides.a);
  }
  // By the passes.
  [[nodiscard]] SCREE_INLINE bool is_solved(Index row) const {
    return !is_padding(row) && !is_of_link(solver.rows.sides[row]);
  }
};

template <Index kTile>
struct SparseWork : SparseView<kTile> {
  Clusters clusters;
  LinkContacts of_links;
  Span<StruckLink> struck;
  Span<Borne> borne;
  Span<const Index> body_of_solver_body;
  Span<Twist> phases;  // of particles, if an integrator moves them
  float lag;           // substeps, by which their velocities are behind their positions
  // By body.
  Span<Index> lists;  // kBodyLists for each
  Span<Index> weights;
  Span<Twist> owed;  // by link: the change of velocity that its joints are to hear of as the step ends
  // By row.
  Span<Index> next_incident;  // two for each
  Span<Index> place_of_row;   // in `blows`, or kNoIndex
  // Lists.
  Span<BlowRow> blows;
  Span<Index> listed_bodies;
  Span<BlowBody> blown;  // these two are by place in that list
  Span<Twist> pinches;   // a pinched body's change so far, and then what a burden keeps
  Span<Index> struck_bodies;
  Span<Burden> burdens;
  Span<Index> arrivals;
  Span<TrackedRow> tracked;

  [[nodiscard]] SCREE_INLINE float heft_of(Index body) const {
    return this->is_piece(body) ? clusters.heft_of_body[body] : 1.0F;
  }
};

// A row, for the kernels that take one at a time.
template <Index kTile>
struct OneRow {
  Sides sides;
  RowFields at;
  TiledRow<float, kTile> fields;
  Patch<float> patch;

  SCREE_INLINE OneRow(const SolverView<kTile>& solver, Index row)
      : sides(solver.rows.sides[row]),
        at{solver.rows.bin_of(row)},
        fields(solver.rows.template fields<float>(row, at.bin)),
        patch(Patch<float>::load(fields, at.bin)) {}

  [[nodiscard]] SCREE_INLINE Index body(Index side) const { return side == 0 ? sides.a : sides.b; }
  [[nodiscard]] SCREE_INLINE Offset<float> offset(Index j) const { return load_offset(fields, at, j); }
  [[nodiscard]] SCREE_INLINE Wide3<float> lift_of(Span<const Twist> by_body) const {
    return patch.relative(widen(by_body[sides.a]), widen(by_body[sides.b])).lift;
  }
  [[nodiscard]] SCREE_INLINE float least_gap(const Wide3<float>& moved) const {
    float least = kHuge;
    for (Index j = 0; j < at.points(); ++j)
      least = min(fields.get(at.separation(j)) + offset(j).normal_part(moved), least);
    return least;
  }
  // In the last substep.
  [[nodiscard]] SCREE_INLINE float load() const {
    float sum = 0;
    for (Index j = 0; j < at.points(); ++j) sum += fields.get(at.solved(j));
    return sum;
  }
};

template <class Device>
class SparseSolver {
 public:
  using Work = SparseWork<Device::kTile>;

  SparseSolver(Device& device, WorldBuffers<Device>& world) : device_(device), world_(world) {}

  void ask_for(Scratch<Device>& scratch, const Capacity& capacity, Index rows) {
    constexpr Lifetime kSolve{Stage::kSolve, Stage::kCommit};
    const Layout& layout = world_.layout;
    has_blows_ = layout.any_restitution || capacity.blow_rows > 0;
    const std::size_t bodies = has_blows_ ? layout.bodies : 0;
    if (can_bounce() && world_.bodies.bends.size() != bodies) world_.bodies.bends.reset(device_, bodies);
    scratch.ask(kSolve, bodies * kBodyLists, own_.lists);
    scratch.ask(kSolve, std::min(2 * std::size_t{capacity.blow_rows}, bodies), own_.listed_bodies, own_.blown,
                own_.pinches, own_.struck_bodies);
    scratch.ask(kSolve, has_blows_ ? world_.joints.body_of_link.size() : 0, own_.owed);
    scratch.ask(kSolve, has_blows_ ? 2 * std::size_t{rows} : 0, own_.next_incident);
    scratch.ask(kSolve, has_blows_ ? rows : 0, own_.place_of_row, own_.arrivals);
    scratch.ask(kSolve, has_blows_ && layout.any_burden ? rows : 0, own_.burdens);
    scratch.ask(kSolve, capacity.blow_rows, own_.blows);
    scratch.ask(kSolve, capacity.tracked_rows, own_.tracked);
    scratch.ask(kSolve, capacity.tracked_rows > 0 ? layout.bodies : 0, own_.weights);
  }

  [[nodiscard]] Work work(const SolverView<Device::kTile>& solver, const Clusters& clusters,
                          const MechanismScratch& mechanisms, Span<Twist> phases) const {
    Work work = own_;
    work.world = world_.view();
    work.solver = solver;
    work.clusters = clusters;
    work.of_links = mechanisms.contacts;
    work.struck = mechanisms.struck;
    work.borne = mechanisms.borne;
    work.body_of_solver_body = world_.joints.body_of_solver_body.span();
    work.phases = phases;
    work.lag = world_.layout.scheme == Scheme::kSemiImplicitEuler ? 0.5F : 0.0F;
    return work;
  }

  // Whether it has launches between the substeps.
  [[nodiscard]] bool any() const { return has_blows_ || own_.tracked.size() > 0; }

  // After the warm start.
  void begin(const Work& work, const Collisions& found, const ContactGraph& graph) const;
  // These three come before a substep, when `done` have been.
  void carry_burdens(const Work& work, Index done) const;
  void track(const Work& work, const Collisions& found, Span<const Index> pair_of_row, Index done) const;
  void solve_impacts(const Work& work, Index done) const;
  // After its passes.
  void solve_burdens(const Work& work, Index done) const;
  // After the substeps.
  void finish(const Work& work) const;
  // Before the commit.
  void report(const Work& work) const;

 private:
  [[nodiscard]] bool can_bounce() const { return world_.layout.any_restitution; }
  [[nodiscard]] bool has_burdens() const { return has_blows_ && own_.burdens.size() + own_.tracked.size() > 0; }
  [[nodiscard]] Count count(Counter counter, std::size_t most) const {
    return count_of(world_.counters.span(), counter, most);
  }

  Device& device_;
  WorldBuffers<Device>& world_;
  Work own_{};
  bool has_blows_ = false;
};

}  // namespace scree::kernels
