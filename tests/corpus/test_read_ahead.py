import threading

import pytest

from ctxopt.corpus.read_ahead import MAX_ITEMS_IN_MEMORY, chain_on_threads, one_ahead


def test_a_later_source_runs_to_its_end_and_what_does_not_fit_waits_on_disk(workspace):
    second_is_done = threading.Event()

    def first():
        assert second_is_done.wait(60)
        yield len(list(workspace.glob("*/*")))

    def second():
        yield from range(100)
        second_is_done.set()

    items = list(chain_on_threads([first(), second()], 2, workspace))
    assert items == [100 - MAX_ITEMS_IN_MEMORY, *range(100)]
    assert not list(workspace.iterdir())


def test_the_source_whose_turn_it_is_waits_for_a_slow_consumer(workspace):
    has_turn = threading.Event()

    def source():
        yield "first"
        assert has_turn.wait(60)
        yield from range(50)

    items = chain_on_threads([source()], 1, workspace)
    assert next(items) == "first"
    has_turn.set()
    assert [list(workspace.glob("*/*")) for _ in items] == [[]] * 50


def test_the_first_error_in_order_is_raised_and_not_the_first_in_time(workspace):
    second_has_failed = threading.Event()

    def first():
        yield "item"
        assert second_has_failed.wait(60)
        raise ValueError("first")

    def second():
        yield "later item"
        second_has_failed.set()
        raise ValueError("second")

    items = chain_on_threads([first(), second()], 2, workspace)
    assert next(items) == "item"
    with pytest.raises(ValueError, match="first"):
        next(items)


def test_closing_ends_every_thread(workspace):
    before = set(threading.enumerate())
    sources = [one_ahead(iter(range(10**12))) for _ in range(5)]
    items = chain_on_threads(sources, 2, workspace)
    assert [next(items), next(items)] == [0, 1]
    items.close()
    assert set(threading.enumerate()) <= before
    assert not list(workspace.iterdir())
