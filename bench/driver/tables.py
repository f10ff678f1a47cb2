"""A mode's rows as Markdown, and as a plot."""

from pathlib import Path
from statistics import median

from matplotlib.figure import Figure
from workloads import Json

TITLES = {
    "ms_per_step": "ms a step",
    "ms_per_step_on_one": "ms a step on one",
    "speedup_over_jolt": "times faster than Jolt",
    "speedup_over_one": "times faster than one thread",
    "overlap_mean_mm": "mean overlap, mm",
    "overlap_worst_mm": "worst, mm",
    "overlap_p99_mm": "99th percentile, mm",
    "rms_speed_mm_s": "final rms speed, mm/s",
    "floor_mm": "floor depth, mm",
    "gap_mean_mm": "mean gap, mm",
    "gap_worst_mm": "worst gap, mm",
    "rms_speed_m_s": "rms speed, m/s",
    "ns_per_body": "ns a body a step",
    "resident_mb": "peak resident, MB",
    "resident_bytes_per_body": "resident bytes a body",
    "buffer_bytes_per_body": "buffer bytes a body",
    "same_bits": "same bits",
    "seconds": "scree, s",
    "tree_seconds": "of which the tree, s",
    "jolt_seconds": "Jolt, s",
    "speedup_over_bare_jolt": "than Jolt with no normals",
    "agree_percent": "agree, %",
    "error_mm": "scree's worst error, mm",
    "jolt_error_mm": "Jolt's, mm",
    "steps_per_second": "scree, steps a second",
    "mujoco_steps_per_second": "MuJoCo",
    "speedup_over_mujoco": "times faster than MuJoCo",
    "error_mrad": "scree's error, mrad",
    "mujoco_error_mrad": "MuJoCo's",
    "apart_mrad": "scree from MuJoCo's fine run",
    "lammps_seconds": "LAMMPS, s",
    "share_of_lammps": "scree's time over LAMMPS's",
    "height_mm": "mean height, mm",
    "lammps_height_mm": "in LAMMPS",
    "stepping_seconds": "time, s",
    "over_scree": "time over scree's",
    "iterations": "iterations a substep",
    "compression_percent": "compression, %",
    "worst_compression_percent": "in the worst frame",
    "ns_per_particle": "ns a particle a substep",
    "resident_bytes_per_particle": "resident bytes a particle",
    "buffer_bytes_per_particle": "buffer bytes a particle",
    "stretch_percent": "mean stretch, %",
    "worst_stretch_percent": "worst, %",
    "crossings": "edges through triangles",
    "under_ground_mm": "under the ground, mm",
    "us_per_node": "µs a node a step",
    "ns_per_node": "ns a node a substep",
    "buffer_bytes_per_node": "buffer bytes a node",
    "with_frames": "with a frame every second step, times that",
    "checkpoint_mb": "checkpoint, MB",
    "save_seconds": "saving it, s",
    "resume_seconds": "resuming, s",
    "render_seconds": "a picture, s",
    "ready_seconds": "ready to step, s",
    "first_step_seconds": "first step done, s",
}


def cell(value: object) -> str:
    if value is None:
        return "not measured"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)


def markdown(rows: list[Json]) -> str:
    """Nested values are for the JSON alone."""
    keys = [key for key, value in rows[0].items() if not isinstance(value, dict)]
    lines = [[TITLES.get(key, key) for key in keys], ["---"] * len(keys)]
    lines += [[cell(row[key]) for key in keys] for row in rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def plot_time_against_bodies(rows: list[Json], caption: str, file: Path) -> None:
    names = list(dict.fromkeys(row["workload"] for row in rows))
    figure = Figure(figsize=(max(7, 3.2 * len(names)), 3.6), layout="constrained")
    figure.suptitle(caption, fontsize="small")
    for axes, name in zip(figure.subplots(1, len(names), sharey=True, squeeze=False)[0], names, strict=True):
        axes.set(title=name, xscale="log", yscale="log", xlabel="bodies")
        for engine in dict.fromkeys(row["engine"] for row in rows):
            points = [(r["bodies"], r["ms_per_step"]) for r in rows if (r["workload"], r["engine"]) == (name, engine)]
            axes.plot(*zip(*sorted(points), strict=True), "o-", label=engine)
        sizes = sorted({row["bodies"] for row in rows if row["workload"] == name})
        axes.set_xticks(sizes, [cell(size) for size in sizes], fontsize="small")
        axes.set_xticks([], minor=True)
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("ms a step")
    figure.axes[0].legend()
    figure.savefig(file, dpi=100)


def label(mode: str, row: Json) -> str:
    keys = ("workload", "robot", "engine", "from", "bodies", "worlds", "particles", "nodes")
    parts = [cell(row[key]) for key in keys if row.get(key, "scree") != "scree"]
    return f"{mode}: {', '.join(parts)}" + (f", substeps {row['substeps']}" if mode == "dem" else "")


def plot_ratios(modes: dict[str, list[Json]], file: Path) -> None:
    """A panel for each kind of ratio, with each pair of runs and their median. A baseline's own row is left out."""
    panels: dict[str, dict[str, list[float]]] = {}
    for mode, rows in modes.items():
        for row in rows:
            for key, ratios in row.get("rounds", {}).items():
                if set(ratios) != {1}:
                    panels.setdefault(key, {})[label(mode, row)] = ratios
    if not panels:
        return
    heights = [len(panel) + 0.5 for panel in panels.values()]
    figure = Figure(figsize=(9, 0.6 * len(panels) + 0.22 * sum(heights)), layout="constrained")
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
    for axes, (key, panel) in zip(grid.flat, panels.items(), strict=True):
        axes.barh(list(panel), [median(ratios) for ratios in panel.values()], color="lightsteelblue")
        for name, ratios in panel.items():
            axes.plot(ratios, [name] * len(ratios), "k.")
        axes.set_title(TITLES.get(key, key), loc="left", fontsize="medium")
        axes.invert_yaxis()
    figure.savefig(file, dpi=80)
