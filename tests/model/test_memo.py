import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tftrt_board.model.memo import memoized, memoized_property


class Owner:
    def __init__(self, work):
        self.work = work

    @memoized_property
    def value(self):
        return self.work()

    @memoized
    def times(self, factor):
        return self.work() * factor


def test_twenty_threads_share_one_result():
    calls = []
    owner = Owner(lambda: calls.append(time.sleep(0.05)) or [])
    with ThreadPoolExecutor(20) as pool:
        values = list(pool.map(lambda _: owner.value, range(20)))
    assert (len(calls), len(set(map(id, values)))) == (1, 1)


def test_one_object_does_not_wait_for_another():
    both_have_started = threading.Barrier(2, timeout=30)
    owners = [Owner(both_have_started.wait) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda owner: owner.value, owners)) == [0, 1]


def test_results_are_kept_by_object_and_arguments():
    numbers = iter(range(1, 10))
    first, second = Owner(numbers.__next__), Owner(numbers.__next__)
    assert [first.times(1), first.times(10), second.times(1), first.times(1)] == [1, 20, 3, 1]


def test_a_failure_is_not_kept():
    divisors = iter([0, 2])
    owner = Owner(lambda: 1 / next(divisors))
    with pytest.raises(ZeroDivisionError):
        owner.times(1)
    assert owner.times(1) == 0.5
