"""ASan cannot start under a limit on address space, so these are apart."""

import resource


def limit():
    resource.setrlimit(resource.RLIMIT_AS, (600_000_000, 600_000_000))


def test_a_run_that_does_not_fit_is_a_row_and_is_tried_again(desk):
    desk.sweep({"fills.0.count": [[2, 1, 1], [1000, 1000, 20], [3, 1, 1]]})
    desk.batch(status=1, preexec_fn=limit)
    assert desk.column("outcome") == ["finished", "failed", "finished"]
    assert "out of memory" in desk.column("cause")[1]
    assert "2 done before, 1 left" in desk.batch(status=1, preexec_fn=limit)


def test_a_run_that_outgrows_memory_spares_the_rest_of_its_pack(desk):
    # Small by its count of bodies, but they lie at one point and make 18 million pairs.
    counts = [[2, 1, 1], [6000, 1, 1], *[[3, 1, 1]] * 10]
    flags = ["--set=settings.max_pairs=1e8", "--set=fills.0.spacing=0"]
    flags.append('--set=fills.0.shape={"type": "sphere", "radius": 0.1}')
    desk.sweep({"fills.0.count": counts})
    desk.batch(*flags, status=1, preexec_fn=limit)
    assert desk.column("outcome") == ["finished", "failed", *["finished"] * 10]
    assert "out of memory" in desk.column("cause")[1]
    for run in [0, 2]:
        assert desk.column("state_hash")[run] == desk.alone({"fills.0.count": counts[run]}, *flags)["state_hash"]
