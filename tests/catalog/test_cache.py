from tftrt_board.catalog.cache import Cache


def test_a_model_its_original_and_its_analysis_stay_however_large():
    cache, built = Cache(capacity=100), []
    for key in ["model", "original", "analysis"] * 2:
        cache.get(key, lambda key=key: built.append(key), lambda _: 1000)
    assert built == ["model", "original", "analysis"]


def test_the_cache_drops_what_was_used_longest_ago():
    cache, built = Cache(capacity=100), []
    for key in [*range(10), 0, *range(10, 15), 0, 1]:
        cache.get(key, lambda key=key: built.append(key), lambda _: 10)
        assert cache.weight <= 100
    assert built == [*range(15), 1]
