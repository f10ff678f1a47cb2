"""What can be measured. Each mode yields the rows of a table, as they are ready."""

import functools
import statistics
from collections.abc import Iterator
from dataclasses import dataclass

import casting
import crockery
import hanging
import quality
import settling
import workloads
import writing
from engines import Engine, Run, run
from pairing import in_turns, ratio
from workloads import Json, Workload


@dataclass(frozen=True)
class Plan:
    """The options as given. What is None takes each mode's own default."""

    scree: Engine
    backend: str
    jolt: Engine | None
    ray_bench: Engine | None
    rays: int
    only: tuple[str, ...]
    bodies: tuple[int, ...] | None
    listed_bodies: int
    steps: int | None
    substeps: int | None
    threads: int
    repeats: int

    def cases(self, names: tuple[str, ...], *default_bodies: int) -> list[tuple[str, int]]:
        return [(name, bodies) for name in names if name in self.only for bodies in self.bodies or default_bodies]

    def in_turns(self, scenes: list[Workload], steps: int) -> list[tuple[Run, ...]]:
        return in_turns(self.repeats, *(functools.partial(run, self.scree, one, steps, self.threads) for one in scenes))


def times(runs: tuple[Run, ...]) -> list[float]:
    return [one.ms_per_step for one in runs]


def heading(name: str, workload: Workload, result: Run) -> Json:
    return {"workload": name, "bodies": workload.bodies, "steps": result.stats["steps"]}


def race(
    plan: Plan, name: str, workload: Workload, steps: int, frame_every: int, for_jolt: Workload | None = None
) -> Iterator[tuple[Json, Run]]:
    """Each engine's run, with the start of its row. `for_jolt` has small bodies, as compounds."""
    entries = [(plan.scree, workload)]
    if plan.jolt and for_jolt:
        entries.append((Engine(f"{plan.jolt.name}, slop of 1 mm", plan.jolt.program, ("--slop-um", "1000")), for_jolt))
    if plan.jolt:
        entries.append((plan.jolt, for_jolt or workload))
    results = in_turns(
        plan.repeats,
        *(functools.partial(run, engine, own, steps, plan.threads, frame_every) for engine, own in entries),
    )
    for (engine, _), runs in zip(entries, results, strict=True):
        row = heading(name, workload, runs[0]) | {"engine": engine.name, "ms_per_step": statistics.median(times(runs))}
        yield row | (ratio("speedup_over_jolt", times(results[-1]), times(runs)) if plan.jolt else {}), runs[0]


def compare(plan: Plan, *default_bodies: int) -> Iterator[Json]:
    steps = plan.steps or 480
    for name, bodies in plan.cases(workloads.NAMES, *default_bodies):
        workload = workloads.listed(name, bodies)
        for row, result in race(plan, name, workload, steps, steps):
            yield {**row, **quality.judge(workload, *result.frames), "stats": result.stats}


def piles(plan: Plan) -> Iterator[Json]:
    return compare(plan, 20_000)


def scaling(plan: Plan) -> Iterator[Json]:
    return compare(plan, 1000, 2500, 10_000, 40_000)


def chains(plan: Plan) -> Iterator[Json]:
    steps = plan.steps or 480
    for bodies in plan.bodies or (100_000,):
        hung = hanging.Chains.of(bodies)
        name = f"chains, {plan.substeps} substeps" if plan.substeps else "chains"
        for row, result in race(plan, name, hung.workload(plan.substeps), steps, max(1, steps // hanging.SAMPLES)):
            yield {**row, **hung.judge(result.frames), "stats": result.stats}


def concave(plan: Plan) -> Iterator[Json]:
    steps = plan.steps or 480
    for bodies in plan.bodies or (300,):
        pile = crockery.Crockery.of(bodies)
        for row, result in race(plan, "crockery", pile.as_meshes, steps, steps, pile.as_hulls):
            yield {**row, **pile.judge(result.frames[-1]), "stats": result.stats}


def mugs(plan: Plan) -> Iterator[Json]:
    piles = [crockery.Crockery.of(bodies, ("mug",)).as_meshes for bodies in plan.bodies or (1000, 10_000)]
    results = plan.in_turns(piles, plan.steps or 120)
    for pile, runs in zip(piles, results, strict=True):
        row = heading("mugs", pile, runs[0]) | {"ms_per_step": statistics.median(times(runs))}
        yield row | ratio("growth", times(runs), times(results[0])) | {"stats": runs[0].stats}


def vase(plan: Plan) -> Iterator[Json]:
    for workload in map(crockery.dense_vase, plan.bodies or (1000, 100_000)):
        (runs,) = plan.in_turns([workload], 1)
        yield {
            "triangles": len(workload.shapes[0]["triangles"]),
            "first_step_seconds": statistics.median(one.wall_seconds for one in runs),
            "resident_mb": runs[0].peak_resident_bytes / 1e6,
        }


@functools.cache
def large_runs(plan: Plan, name: str) -> list[tuple[Workload, tuple[Run, ...]]]:
    """Of each size. These take minutes, so growth and memory share them."""
    sizes = [workloads.filled(name, bodies) for _, bodies in plan.cases((name,), 100_000, 1_000_000)]
    return list(zip(sizes, plan.in_turns(sizes, plan.steps or 240), strict=True))


def growth(plan: Plan) -> Iterator[Json]:
    for name in workloads.FILLED_NAMES:
        sizes = large_runs(plan, name)
        costs = [[1e6 * time / workload.bodies for time in times(runs)] for workload, runs in sizes]
        for (workload, runs), own in zip(sizes, costs, strict=True):
            yield {
                **heading(name, workload, runs[0]),
                "ms_per_step": statistics.median(times(runs)),
                "ns_per_body": statistics.median(own),
                **ratio("growth", own, costs[0]),
                "stats": runs[0].stats,
            }


def memory(plan: Plan) -> Iterator[Json]:
    for name in workloads.FILLED_NAMES:
        for workload, (result, *_) in large_runs(plan, name):
            yield {
                **heading(name, workload, result),
                "resident_mb": result.peak_resident_bytes / 1e6,
                "resident_bytes_per_body": result.peak_resident_bytes / workload.bodies,
                "buffer_bytes_per_body": result.stats["memory_bytes"] / workload.bodies,
            }


def threads(plan: Plan) -> Iterator[Json]:
    for name, bodies in plan.cases(workloads.NAMES, 20_000):
        workload = workloads.listed(name, bodies)
        attempts = (functools.partial(run, plan.scree, workload, plan.steps or 480, n) for n in (1, plan.threads))
        one, many = in_turns(plan.repeats, *attempts)
        yield {
            **heading(name, workload, one[0]),
            "threads": plan.threads,
            "ms_per_step_on_one": statistics.median(times(one)),
            "ms_per_step": statistics.median(times(many)),
            **ratio("speedup_over_one", times(one), times(many)),
            "same_bits": one[0].stats["state_hash"] == many[0].stats["state_hash"],
        }


def startup(plan: Plan) -> Iterator[Json]:
    cases = [(workloads.filled, name, bodies) for name, bodies in plan.cases(workloads.FILLED_NAMES, 1_000_000)]
    cases += [(workloads.packed, name, bodies) for name, bodies in plan.cases(("spheres",), 1_000_000)]
    cases += [(workloads.listed, name, plan.listed_bodies) for name in workloads.NAMES if name in plan.only]
    for make, name, bodies in cases:
        workload = make(name, bodies)
        ready, stepped = in_turns(
            plan.repeats, *(functools.partial(run, plan.scree, workload, steps, plan.threads) for steps in (0, 1))
        )
        yield {
            "workload": name,
            "bodies": workload.bodies,
            "made": make.__name__,
            "ready_seconds": statistics.median(one.wall_seconds for one in ready),
            "first_step_seconds": statistics.median(one.wall_seconds for one in stepped),
        }


def outputs(plan: Plan) -> Iterator[Json]:
    for name, bodies in plan.cases(workloads.FILLED_NAMES, 100_000):
        workload = workloads.filled(name, bodies)
        steps = plan.steps or 120
        costs = writing.costs(plan.scree, workload, steps, plan.threads, plan.repeats)
        yield {"workload": name, "bodies": workload.bodies, "steps": steps, **costs}


def rays(plan: Plan) -> Iterator[Json]:
    if not plan.ray_bench:
        raise SystemExit("the rays mode needs --ray-bench")
    engines = [plan.ray_bench, plan.jolt] if plan.jolt else [plan.ray_bench]
    for name, bodies in plan.cases(tuple(workloads.SPACING), 100_000):
        workload = workloads.listed(name, bodies)
        steps = plan.steps or 240
        pile = casting.Pile(workload, run(plan.scree, workload, steps, plan.threads, steps).frames[-1])
        for start, batch in pile.ray_sets(plan.rays).items():
            own_casts, *peer_casts = casting.race(engines, pile, batch, plan.threads, plan.repeats)
            ours, peer = own_casts[0], [casts[0] for casts in peer_casts]
            seconds = casting.times(own_casts, "seconds")
            row = {
                "workload": name,
                "bodies": workload.bodies,
                "rays": plan.rays,
                "from": start,
                "seconds": statistics.median(seconds),
                "tree_seconds": statistics.median(casting.times(own_casts, "tree_seconds")),
            }
            for casts in peer_casts:
                row["jolt_seconds"] = statistics.median(casting.times(casts, "seconds"))
                row |= ratio("speedup_over_jolt", casting.times(casts, "seconds"), seconds)
                bare = ratio("speedup_over_bare_jolt", casting.times(casts, "bare_seconds"), seconds)
                row["speedup_over_bare_jolt"] = bare["speedup_over_bare_jolt"]
            yield row | {
                "agree_percent": f"{100 * casting.agreement(ours, peer[0]):.3f}" if peer else None,
                "error_mm": pile.worst_error_mm(batch, ours),
                "jolt_error_mm": pile.worst_error_mm(batch, peer[0]) if peer else None,
            }


def robots(plan: Plan) -> Iterator[Json]:
    import training  # the other modes need neither MuJoCo nor the Python package

    options = {"backend": plan.backend, "threads": plan.threads}
    for case in training.CASES:
        for worlds in plan.bodies or (256, 4096):
            yield training.race(case, worlds, plan.steps or 60, plan.substeps, options, plan.repeats)


def dem(plan: Plan) -> Iterator[Json]:
    for count in plan.bodies or (10_000,):
        yield from settling.race(plan.scree, count, -(-(plan.steps or 8000) // 500) * 500, plan.repeats)


def liquids(plan: Plan) -> Iterator[Json]:
    import flooding  # the other modes do not need SciPy

    for count in plan.bodies or (20_000, 200_000):
        yield from flooding.race(plan.scree, count, plan.steps or 60, plan.threads, plan.repeats)


def pool(plan: Plan) -> Iterator[Json]:
    import flooding

    pools = [flooding.Tank.pool(count).workload() for count in plan.bodies or (100_000, 1_000_000)]
    costs = []
    for runs in plan.in_turns(pools, plan.steps or 12):
        result = runs[0]
        particles, substeps = result.stats["liquid_particles"], result.stats["liquid_substeps"]
        costs.append([1e9 * one.stats["step_seconds"] / (particles * substeps) for one in runs])
        yield {
            "particles": particles,
            "substeps": substeps,
            "iterations": result.stats["liquid_iterations"] / substeps,
            "ns_per_particle": statistics.median(costs[-1]),
            **ratio("growth", costs[-1], costs[0]),
            "resident_bytes_per_particle": result.peak_resident_bytes / particles,
            "buffer_bytes_per_particle": result.stats["memory_bytes"] / particles,
        }


def cloth(plan: Plan) -> Iterator[Json]:
    import draping  # it needs SciPy, and its peer MuJoCo

    for nodes in plan.bodies or (32**2, 100**2):
        steps = plan.steps or (60 if nodes < 5000 else 30)
        yield from draping.race(plan.scree, nodes, steps, plan.threads, plan.repeats)


def cloth_growth(plan: Plan) -> Iterator[Json]:
    import draping

    cloths = [draping.wide_cloth(nodes) for nodes in plan.bodies or (25_000, 250_000)]
    costs = []
    for runs in plan.in_turns(cloths, plan.steps or 4):
        result = runs[0]
        nodes, substeps = result.stats["nodes"], result.stats["soft_substeps"]
        costs.append([1e3 * time / nodes for time in times(runs)])
        yield {
            "nodes": nodes,
            "steps": result.stats["steps"],
            "substeps": substeps,
            "us_per_node": statistics.median(costs[-1]),
            **ratio("growth", costs[-1], costs[0]),
            "ns_per_node": 1e9 * result.stats["step_seconds"] / (nodes * substeps),
            "buffer_bytes_per_node": result.stats["memory_bytes"] / nodes,
        }


MODES = {
    mode.__name__: mode
    for mode in (
        piles,
        scaling,
        chains,
        concave,
        mugs,
        vase,
        growth,
        memory,
        threads,
        startup,
        outputs,
        rays,
        robots,
        dem,
        liquids,
        pool,
        cloth,
        cloth_growth,
    )
}
