"""ASan cannot start under a limit on address space, so this is apart."""

import resource


def test_a_run_that_does_not_fit_is_a_row_and_is_tried_again(desk):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (700_000_000, 700_000_000))

    desk.sweep({"fills.0.count": [[2, 1, 1], [1000, 1000, 20], [3, 1, 1]]})
    desk.batch(status=1, preexec_fn=limit)
    assert desk.column("outcome") == ["finished", "failed", "finished"]
    assert "out of memory" in desk.column("cause")[1]
    assert "2 done before, 1 left" in desk.batch(status=1, preexec_fn=limit)
