"""Grows clusters of acceptable nodes from the outputs backwards, as TF-TRT's segmenter does.

TF-TRT searches the whole graph for a cycle at every edge. This gets the same clusters in close to
linear time. A merge that was refused stays refused unless a control edge was in its way, so a node
mostly need look only at its own followers. And each cluster has a height above all that follow it,
which bounds the search. The time is quadratic only where thousands of edges span the graph's depth.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from typing import Dict, Hashable, Iterable, List, Optional, Sequence, Set

from tftrt_board.converter.segmenter.network import Network

Batch = Optional[Hashable]  # a batch size: two nodes merge only if theirs are equal, or one is None

_STEP = 1 << 24  # room between heights, so that raising one seldom disturbs another
_SHORT_LIST = 8  # of neighbours: a shorter one is not worth ridding of repeats
_FIRST_BUDGET = 128  # steps of search, for each follower


class Merger:
    def __init__(self, network: Network, accepted: Sequence[bool], batches: Sequence[Batch]) -> None:
        count = len(network.ops)
        self._network = network
        self._accepted = accepted
        self._parent = list(range(count))
        self._in_loop: Dict[int, int] = {}  # the root of each acceptable node on a cycle
        # The rest are indexed by the node that `_find` gives for a cluster. The lists hold neighbouring
        # clusters, each by any of its nodes.
        self._is_open = list(accepted)  # whether more nodes may join it
        self._batch = list(batches)
        self._root = list(range(count))  # the node added last, which names the segment
        self._height = [0] * count
        self._below: Dict[int, List[int]] = defaultdict(list)
        self._above: Dict[int, List[int]] = defaultdict(list)  # only the clusters visited so far
        self._readers: Dict[int, List[int]] = defaultdict(list)  # acceptable ones that have not joined it
        self._awaited: Set[int] = set()  # clusters with a control edge to an acceptable node

    def clusters(self) -> Dict[int, List[int]]:
        """The nodes of each cluster, by its root."""
        (order, cycles), followers, find = self._network.walk, self._network.followers, self._find
        for node in order:
            if node in cycles:
                self._add_cycle(cycles[node])
            elif len(followers[node]) != 1 or not self._absorb(node, find(followers[node][0])):
                self._add_node(node)
        clusters: Dict[int, List[int]] = defaultdict(list)
        in_loop, root = self._in_loop, self._root
        for node, is_accepted in enumerate(self._accepted):
            if is_accepted:
                clusters[in_loop[node] if node in in_loop else root[find(node)]].append(node)
        return clusters

    def _find(self, node: int) -> int:
        parent = self._parent
        while parent[node] != node:
            grandparent = parent[node] = parent[parent[node]]
            node = grandparent
        return node

    def _neighbours(self, lists: Dict[int, List[int]], cluster: int) -> List[int]:
        """A cluster's list in `lists`, with each merged neighbour named once."""
        found = dict.fromkeys(map(self._find, lists[cluster]))
        found.pop(cluster, None)
        lists[cluster] = list(found)
        return lists[cluster]

    def _absorb(self, node: int, cluster: int) -> bool:
        """Adds a node to the only cluster that follows it, if it may join. That cannot close a cycle."""
        batch, theirs = self._batch[node], self._batch[cluster]
        if not (self._is_open[node] and self._is_open[cluster] and self._network.readers[node]):
            return False
        if theirs is None:
            self._batch[cluster] = batch
        elif batch is not None and batch != theirs:
            return False
        self._parent[node], self._root[cluster] = cluster, node
        return True

    def _add_node(self, node: int) -> None:
        network, is_open = self._network, self._is_open
        followers = set(map(self._find, network.followers[node]))
        if not is_open[node]:
            self._link(node, followers)
        elif len(followers) != 1 or not self._absorb(node, min(followers)):
            self._link(node, followers)
            self._readers[node] = readers = [r for r in map(self._find, network.readers[node]) if is_open[r]]
            if any(is_open[follower] for follower in followers.difference(readers)):
                self._awaited.add(node)
            cluster = node
            while targets := self._targets(cluster):
                cluster = self._join(cluster, targets)
                self._root[cluster] = node
                if cluster not in self._awaited:
                    break

    def _link(self, cluster: int, followers: Iterable[int]) -> None:
        self._below[cluster] = list(followers)
        height = self._height
        for follower in followers:
            self._above[follower].append(cluster)
            if height[cluster] < height[follower] + _STEP:
                height[cluster] = height[follower] + _STEP

    def _targets(self, cluster: int) -> List[int]:
        """The clusters that this one can join without closing a cycle or mixing batch sizes."""
        readers = [reader for reader in self._neighbours(self._readers, cluster) if self._is_open[reader]]
        shadowed = self._shadowed(cluster, readers)
        targets = []
        for reader in readers:
            if reader not in shadowed and self._agree(cluster, reader):
                targets.append(reader)
                if self._batch[cluster] is None:
                    self._batch[cluster] = self._batch[reader]
        return targets

    def _agree(self, first: int, second: int) -> bool:
        batches = self._batch[first], self._batch[second]
        return None in batches or batches[0] == batches[1]

    def _shadowed(self, cluster: int, readers: Sequence[int]) -> Set[int]:
        """Those of a cluster's readers that it also reaches through another: to join one would close a cycle.

        Either the search down or the search up is often long, so they take turns with a growing budget.
        """
        if not readers:
            return set()
        height, followers = self._height, set(self._neighbours(self._below, cluster))
        budget = len(followers) * _FIRST_BUDGET
        shadowed: Set[int] = set()
        while readers:
            below = self._search_down(followers, min(map(height.__getitem__, readers)), budget)
            if below is not None:
                return shadowed | below.intersection(readers)
            ceiling, share = max(map(height.__getitem__, followers)), budget // len(readers)
            verdicts = {each: self._search_up(each, followers, ceiling, share) for each in readers}
            shadowed.update(reader for reader in readers if verdicts[reader])
            readers = [reader for reader in readers if verdicts[reader] is None]
            budget *= 4
        return shadowed

    def _search_down(self, starts: Set[int], floor: int, budget: int) -> Optional[Set[int]]:
        """What lies below `starts`, through heights above `floor`. None if that takes too many steps."""
        height, parent, below = self._height, self._parent, self._below
        reached: Set[int] = set()
        pending = [start for start in starts if height[start] > floor]
        for cluster in pending:
            others = below[cluster]
            budget -= len(others)
            if budget < 0:
                return None
            for other in others if len(others) < _SHORT_LIST else self._neighbours(below, cluster):
                other = other if parent[other] == other else self._find(other)
                if other not in reached and other != cluster:
                    reached.add(other)
                    if height[other] > floor and other not in starts:
                        pending.append(other)
        return reached

    def _search_up(self, reader: int, followers: Set[int], ceiling: int, budget: int) -> Optional[bool]:
        """Whether another of `followers` leads to `reader`. None if that takes too many steps."""
        height = self._height
        reached, pending = {reader}, [reader] if height[reader] < ceiling else []
        for cluster in pending:
            budget -= len(self._above[cluster])
            if budget < 0:
                return None
            for upper in self._neighbours(self._above, cluster):
                if upper in followers:
                    return True
                if upper not in reached and height[upper] < ceiling:
                    reached.add(upper)
                    pending.append(upper)
        return False

    def _join(self, source: int, targets: List[int]) -> int:
        height, parts = self._height, [source, *targets]
        others = set(self._below[source]).difference(targets)
        new_height = max([height[target] for target in targets] + [height[other] + 1 for other in others])
        must_raise = new_height > min(height[target] for target in targets)
        whole = max(parts, key=lambda part: len(self._below[part]) + len(self._above[part]))
        self._batch[whole], height[whole] = self._batch[source], new_height
        for part in parts:
            if part != whole:
                self._parent[part] = whole
                for lists in (self._below, self._above, self._readers):
                    lists[whole] += lists.pop(part, ())
        if not self._awaited.isdisjoint(parts):
            self._awaited.add(whole)
        if must_raise:
            self._raise_above(whole)
        return whole

    def _raise_above(self, cluster: int) -> None:
        height = self._height
        pending, queued = [(0, cluster)], {cluster}
        while pending:
            _, lower = heapq.heappop(pending)
            for upper in self._neighbours(self._above, lower):
                if height[upper] <= height[lower]:
                    if upper not in queued:
                        queued.add(upper)
                        heapq.heappush(pending, (height[upper], upper))
                    height[upper] = height[lower] + 1

    def _add_cycle(self, nodes: List[int]) -> None:
        """On a cycle every node follows every other, so one joins only the sole cluster that feeds it."""
        network, members = self._network, set(nodes)
        fed_by: Dict[int, Set[Optional[int]]] = defaultdict(set)  # the roots that feed each outside cluster
        read: Set[int] = set()
        for node in sorted(nodes, key=lambda node: network.flow_position[network.ops[node].id]):
            if self._accepted[node]:
                feeders = {self._in_loop.get(source) for source in network.sources(node) if source in members}
                root = self._sole_feeder(node, feeders) if node in read else None
                self._in_loop[node] = node if root is None else root
            for follower in network.followers[node]:
                if follower not in members:
                    fed_by[self._find(follower)].add(self._in_loop.get(node))
            read.update(map(self._find, network.readers[node]))
        whole = nodes[0]
        for node in nodes:
            self._parent[node] = whole
        self._is_open[whole] = False
        self._link(whole, fed_by)
        readers = [cluster for cluster in fed_by if self._is_open[cluster] and cluster in read]
        for cluster in set(readers) - self._shadowed(whole, readers):
            root = self._sole_feeder(cluster, fed_by[cluster])
            if root is not None:
                self._root[cluster], self._is_open[cluster] = root, False

    def _sole_feeder(self, cluster: int, roots: Set[Optional[int]]) -> Optional[int]:
        root = next(iter(roots)) if len(roots) == 1 else None
        return root if root is not None and self._agree(root, cluster) else None
