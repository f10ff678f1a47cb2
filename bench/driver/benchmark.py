"""Times scree, and Jolt beside it. docs/benchmark.md gives each mode's method and sizes."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import tables
import workloads
from engines import Engine
from modes import MODES, Plan
from workloads import Json

CHECKOUT = Path(__file__).resolve().parents[2]


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'expected a whole number from 1, not "{text}"')
    return int(text)


def counts(text: str) -> tuple[int, ...]:
    return tuple(map(count, text.split(",")))


def workload_names(text: str) -> tuple[str, ...]:
    names = tuple(text.split(","))
    if not set(names) <= set(workloads.NAMES):
        raise argparse.ArgumentTypeError(f'expected some of {",".join(workloads.NAMES)}, not "{text}"')
    return names


def mode_name(text: str) -> str:
    if text not in MODES:
        raise argparse.ArgumentTypeError(f'expected one of {", ".join(MODES)}, not "{text}"')
    return text


def program(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not there")
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description=__doc__, epilog="`scripts/bench micro [FLAGS]` runs the micro-benchmarks."
    )
    add = parser.add_argument
    add("modes", nargs="*", type=mode_name, metavar="MODE", help=f"{', '.join(MODES)}; piles by default")
    add("--only", type=workload_names, default=workloads.NAMES, metavar="NAME,...", help=", ".join(workloads.NAMES))
    add("--bodies", type=counts, metavar="N,...", help="the sizes, in place of each mode's own")
    add("--listed-bodies", type=count, default=100_000, metavar="N", help="the size of startup's listed scenes")
    add("--steps", type=count, metavar="N", help="in place of each mode's own")
    add("--substeps", type=count, metavar="N", help="scree's in chains and robots, in place of its default")
    add("--rays", type=count, default=1_000_000, metavar="N", help="in each set of the rays mode")
    add("--threads", type=count, default=2, metavar="N", help="for both engines; 2 by default")
    add("--repeats", type=count, default=1, metavar="N", help="rounds, in which the engines take turns")
    add("--backend", choices=("cpu", "cuda"), default="cpu", help="scree's; cpu by default")
    add("--out", type=Path, default=CHECKOUT / "out/bench", metavar="DIR", help="for MODE.md, MODE.json and the plot")
    add("--scree", type=program, required=True, metavar="FILE", help="the program; scripts/bench gives its own")
    add("--ray-bench", type=program, metavar="FILE", help="scree's side of rays; scripts/bench gives its own")
    add("--jolt", type=program, metavar="FILE", help="the peer; scripts/bench gives its own if it has one")
    add("--no-jolt", action="store_true", help="time scree alone")
    return parser.parse_intermixed_args()


def describe_setup(plan: Plan, backend: str) -> str:
    """Names the device that is about to be timed, by a trial of one step."""
    command = [str(plan.scree.program), "bench", "--steps=1", "--reference-steps=0", "--json=-", *plan.scree.flags]
    trial = subprocess.run(command, capture_output=True, text=True, check=False)
    if trial.returncode != 0:
        raise SystemExit(trial.stderr.strip().rpartition("\n")[2])
    device = json.loads(trial.stdout)["scenes"][0]["rows"][0]["device"]
    text = f"scree's {backend} back end on {device}. Threads: {plan.threads}. Runs of each: {plan.repeats}."
    return text if backend == "cuda" else text + " GPU: not measured."


def report(mode: str, plan: Plan, setup: str, out: Path) -> None:
    rows: list[Json] = []
    page = f"## {mode}\n\nNone of its workloads was chosen.\n"
    # Written after every row, so that a failure late in a long mode loses little.
    for row in MODES[mode](plan):
        rows.append(row)
        page = f"## {mode}\n\n{setup}\n\n{tables.markdown(rows)}"
        (out / f"{mode}.md").write_text(page)
        (out / f"{mode}.json").write_text(json.dumps({"setup": setup, "rows": rows}, indent=2) + "\n")
    if mode == "scaling":
        tables.plot_time_against_bodies(rows, setup, out / "scaling.png")
    print(page, flush=True)


def main() -> None:
    options = parse_arguments()
    plan = Plan(
        scree=Engine("scree", options.scree, ("--backend", options.backend)),
        backend=options.backend,
        jolt=Engine("Jolt 5.5", options.jolt) if options.jolt and not options.no_jolt else None,
        ray_bench=Engine("scree", options.ray_bench, (options.backend,)) if options.ray_bench else None,
        rays=options.rays,
        only=options.only,
        bodies=options.bodies,
        listed_bodies=options.listed_bodies,
        steps=options.steps,
        substeps=options.substeps,
        threads=options.threads,
        repeats=options.repeats,
    )
    setup = describe_setup(plan, options.backend)
    options.out.mkdir(parents=True, exist_ok=True)
    for mode in options.modes or ["piles"]:
        report(mode, plan, setup, options.out)
    files = {mode: options.out / f"{mode}.json" for mode in MODES}
    modes = {mode: json.loads(file.read_text())["rows"] for mode, file in files.items() if file.exists()}
    tables.plot_ratios(modes, options.out / "ratios.png")
    print(f"The tables are in {options.out}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"scripts/bench: {error}")
    except KeyboardInterrupt:
        sys.exit("scripts/bench: stopped by SIGINT")
