"""The fast segmenter against the plain statement of TF-TRT's rule, on made-up graphs."""

import random

import pytest

from tests.converter.deep_graphs import REFUSED, SHAPES
from tests.graph_builder import Builder
from tftrt_board.converter.segmenter import merge
from tftrt_board.converter.segmenter.merge import Merger
from tftrt_board.converter.segmenter.network import Network


def random_network(rng, with_loop):
    made = Builder()
    names = [f"n{number}" for number in rng.sample(range(1000), rng.randint(4, 40))]
    for position, name in enumerate(names):
        recent = names[max(0, position - rng.choice([3, 40])) : position]
        made.add("Op", *rng.sample(recent, min(len(recent), rng.choice([0, 1, 1, 2, 2, 3]))), name=name)
        made.ops[name].control_inputs = rng.sample(recent, min(len(recent), rng.choice([0] * 7 + [1])))
    if with_loop:
        start, end = sorted(rng.sample(range(len(names)), 2))
        made.ops[names[end]].type = "NextIteration"
        made.add("Merge", *made.ops[names[start]].inputs, names[end], name=names[start])
    return Network(made.graph())


def post_order(network):
    order, seen = [], set()

    def visit(node):
        if node not in seen:
            seen.add(node)
            for follower in sorted(network.followers[node], reverse=True):
                visit(follower)
            order.append(node)

    nodes = range(len(network.ops))
    for node in sorted(nodes, key=lambda node: (bool(network.sources(node)), -node)):
        visit(node)
    return order


def plain_clusters(network, accepted, batches):
    """Contract each edge unless its source reaches another input of its target, until nothing changes."""
    nodes = range(len(network.ops))
    cluster_of = list(nodes)

    def next_to(cluster, edges):
        return {cluster_of[to] for node in nodes if cluster_of[node] == cluster for to in edges[node]} - {
            cluster
        }

    def closes_cycle(source, target):
        reached, pending = set(), [source]
        while pending:
            fresh = next_to(pending.pop(), network.followers) - reached
            reached |= fresh
            pending += fresh
        return any(target in next_to(other, network.followers) for other in reached - {source})

    for node in post_order(network):
        while accepted[node] and cluster_of[node] == node:
            targets = {
                target
                for target in next_to(node, network.readers)
                if accepted[target] and batches[target] == batches[node] and not closes_cycle(node, target)
            }
            if not targets:
                break
            cluster_of[:] = [node if cluster in targets else cluster for cluster in cluster_of]
    return {
        root: [node for node in nodes if cluster_of[node] == root]
        for root in set(cluster_of)
        if accepted[root]
    }


FIRST_BUDGETS = {"downwards": 1000, "both-ways": 1}


def force(search, monkeypatch):
    """Graphs this small would otherwise all be settled by the first search downwards."""
    monkeypatch.setattr(merge, "_FIRST_BUDGET", FIRST_BUDGETS[search])


@pytest.mark.parametrize("search", FIRST_BUDGETS)
@pytest.mark.parametrize("batch_sizes", [1, 2])
def test_clusters_and_their_roots_are_those_of_the_plain_rule(batch_sizes, search, monkeypatch):
    force(search, monkeypatch)
    for seed in range(400):
        rng = random.Random(seed)
        network = random_network(rng, with_loop=False)
        accepted = [rng.random() < 0.8 for _ in network.ops]
        batches = [rng.randrange(batch_sizes) for _ in network.ops]
        assert Merger(network, accepted, batches).clusters() == plain_clusters(network, accepted, batches), (
            seed
        )


def test_around_a_loop_the_clusters_nearly_always_agree():
    agreed = 0
    for seed in range(400):
        rng = random.Random(seed)
        network = random_network(rng, with_loop=True)
        accepted = [op.type == "Op" and rng.random() < 0.8 for op in network.ops]
        batches = [None] * len(accepted)
        fast, plain = (
            Merger(network, accepted, batches).clusters(),
            plain_clusters(network, accepted, batches),
        )
        agreed += sorted(fast.values()) == sorted(plain.values())
    assert agreed >= 390


def test_around_a_loop_both_searches_give_the_same_clusters(monkeypatch):
    for seed in range(400):
        rng = random.Random(seed)
        network = random_network(rng, with_loop=True)
        accepted = [op.type == "Op" and rng.random() < 0.8 for op in network.ops]
        found = []
        for search in FIRST_BUDGETS:
            force(search, monkeypatch)
            found.append(Merger(network, accepted, [None] * len(accepted)).clusters())
        assert found[0] == found[1], seed


def deep_graph(shape, layers):
    """The arguments of a `Merger`."""
    made = Builder()
    for name, (op_type, inputs) in SHAPES[shape](layers).items():
        made.add(op_type, *inputs, name=name)
    network = Network(made.graph())
    return network, [op.type != REFUSED for op in network.ops], [None] * len(network.ops)


@pytest.mark.parametrize("shape", SHAPES)
def test_edges_over_the_whole_depth_give_the_clusters_of_the_plain_rule(shape, monkeypatch):
    force("both-ways", monkeypatch)
    graph = deep_graph(shape, 96)
    assert Merger(*graph).clusters() == plain_clusters(*graph)


class CountedList(list):
    reads = 0

    def __getitem__(self, index):
        self.reads += 1
        return super().__getitem__(index)


def test_the_skip_edges_of_a_deep_u_net_take_close_to_linear_work():
    def steps(layers):
        merger = Merger(*deep_graph("nested skip edges", layers))
        merger._parent = parents = CountedList(merger._parent)  # every step of a search reads it
        merger.clusters()
        return parents.reads

    assert steps(4000) < 5 * steps(1000)
