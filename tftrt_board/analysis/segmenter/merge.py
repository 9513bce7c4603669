"""Grows clusters of acceptable nodes from the outputs backwards, as TF-TRT's segmenter does.

TF-TRT searches the whole graph for a cycle at every edge. This gets the same clusters in close to
linear time. A merge that is refused once stays refused, so a node need only look at its own
followers; and each cluster has a height above all that follow it, which bounds the search.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from typing import Dict, Hashable, List, Optional, Sequence, Set

from tftrt_board.analysis.segmenter.network import Network

_STEP = 1 << 24  # room between heights, so that raising one seldom disturbs another


class Merger:
    def __init__(
        self, network: Network, accepted: Sequence[bool], batches: Sequence[Optional[Hashable]]
    ) -> None:
        """Nodes merge only if their `batches` are equal, or one is None."""
        count = len(network.ops)
        self._network = network
        self._accepted = accepted
        self._parent = list(range(count))
        # These are kept for the node that stands for a cluster.
        self._is_open = list(accepted)
        self._batch = list(batches)
        self._root = list(range(count))  # the node added last, which names the segment
        self._height = [0] * count
        self._below: Dict[int, List[int]] = defaultdict(list)
        self._above: Dict[int, List[int]] = defaultdict(list)  # as far as they have been visited
        self._in_loop: Dict[int, int] = {}  # the root of each acceptable node on a cycle

    def clusters(self) -> Dict[int, List[int]]:
        """The nodes of each cluster, by its root."""
        order, cycles = self._network.walk
        followers, readers = self._network.followers, self._network.readers
        for step, node in enumerate(order):
            if node in cycles:
                self._add_cycle(cycles[node], step * _STEP)
            elif len(followers[node]) == 1:
                self._add_link(node, self._find(followers[node][0]), bool(readers[node]), step * _STEP)
            else:
                self._add_node(node, step * _STEP)
        clusters: Dict[int, List[int]] = defaultdict(list)
        in_loop, root, find = self._in_loop, self._root, self._find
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

    def _add_link(self, node: int, cluster: int, is_read: bool, height: int) -> None:
        """Most nodes have one follower, and so cannot close a cycle."""
        batch, theirs = self._batch[node], self._batch[cluster]
        if is_read and self._is_open[node] and self._is_open[cluster] and _compatible(batch, theirs):
            self._parent[node], self._root[cluster] = cluster, node
            if theirs is None:
                self._batch[cluster] = batch
        else:
            self._height[node] = height
            self._below[node] = [cluster]
            self._above[cluster].append(node)

    def _add_node(self, node: int, height: int) -> None:
        followers = set(map(self._find, self._network.followers[node]))
        followers.discard(node)
        targets = self._targets(node, followers) if self._is_open[node] else None
        if not targets:
            self._height[node] = height
            self._link(node, followers)
            return
        cluster = targets[0] if len(targets) == 1 else self._join(targets)
        self._parent[node] = cluster
        self._root[cluster] = node
        if len(followers) > 1:
            others = followers.difference(targets)
            self._link(cluster, others)
            heights = [self._height[target] for target in targets] + [
                self._height[other] + 1 for other in others
            ]
            if max(heights) > min(heights[: len(targets)]):
                self._raise(cluster, max(heights))

    def _link(self, cluster: int, followers: Set[int]) -> None:
        self._below[cluster] += followers
        for follower in followers:
            self._above[follower].append(cluster)

    def _targets(self, node: int, followers: Set[int]) -> List[int]:
        """The clusters that a node can join without closing a cycle or mixing batch sizes."""
        readers = [c for c in map(self._find, self._network.readers[node]) if self._is_open[c] and c != node]
        if len(followers) > 1 and readers:
            shadowed = self._reached(followers, min(map(self._height.__getitem__, readers)))
            readers = [cluster for cluster in dict.fromkeys(readers) if cluster not in shadowed]
        else:
            del readers[1:]
        batch, targets = self._batch[node], []
        for cluster in readers:
            theirs = self._batch[cluster]
            if _compatible(batch, theirs):
                batch = theirs if batch is None else batch
                targets.append(cluster)
        for cluster in targets:
            self._batch[cluster] = batch
        return targets

    def _reached(self, starts: Set[int], floor: int) -> Set[int]:
        """What lies strictly below any of `starts`, down to the height `floor`."""
        height, below, find = self._height, self._below, self._find
        reached: Set[int] = set()
        pending = [start for start in starts if height[start] > floor]
        while pending:
            cluster = pending.pop()
            for follower in map(find, below[cluster]):
                if follower not in reached and follower != cluster:
                    reached.add(follower)
                    if height[follower] > floor and follower not in starts:
                        pending.append(follower)
        return reached

    def _join(self, clusters: List[int]) -> int:
        largest = max(clusters, key=lambda cluster: len(self._below[cluster]) + len(self._above[cluster]))
        for cluster in clusters:
            if cluster != largest:
                self._parent[cluster] = largest
                self._below[largest] += self._below.pop(cluster, ())
                self._above[largest] += self._above.pop(cluster, ())
        return largest

    def _raise(self, cluster: int, new_height: int) -> None:
        height = self._height
        height[cluster] = new_height
        pending, queued = [(0, cluster)], {cluster}
        while pending:
            _, lower = heapq.heappop(pending)
            self._above[lower] = uppers = list(set(map(self._find, self._above[lower])) - {lower})
            for upper in uppers:
                if height[upper] <= height[lower]:
                    if upper not in queued:
                        queued.add(upper)
                        heapq.heappush(pending, (height[upper], upper))
                    height[upper] = height[lower] + 1

    def _add_cycle(self, nodes: List[int], height: int) -> None:
        """On a cycle every node follows every other, so one joins only the sole cluster that feeds it."""
        network, members = self._network, set(nodes)
        fed_by: Dict[int, Set[Optional[int]]] = defaultdict(set)  # the roots that feed each outside cluster
        read_by: Set[int] = set()
        for node in sorted(nodes, key=lambda node: network.flow_position[network.ops[node].id]):
            if self._accepted[node]:
                feeders = {self._in_loop.get(source) for source in network.sources(node) if source in members}
                reads = any(network.node_of[tensor.op] in members for tensor in network.ops[node].inputs)
                root = self._sole_feeder(node, feeders) if reads else None
                self._in_loop[node] = node if root is None else root
            for follower in network.followers[node]:
                if follower not in members:
                    fed_by[self._find(follower)].add(self._in_loop.get(node))
            read_by.update(map(self._find, network.readers[node]))
        readers = [cluster for cluster in fed_by if self._is_open[cluster] and cluster in read_by]
        if readers:
            shadowed = self._reached(set(fed_by), min(map(self._height.__getitem__, readers)))
            for cluster in readers:
                root = None if cluster in shadowed else self._sole_feeder(cluster, fed_by[cluster])
                if root is not None:
                    self._root[cluster], self._is_open[cluster] = root, False
        for node in nodes:
            self._parent[node] = nodes[0]
        self._is_open[nodes[0]], self._height[nodes[0]] = False, height
        self._link(nodes[0], set(fed_by))

    def _sole_feeder(self, cluster: int, roots: Set[Optional[int]]) -> Optional[int]:
        root = next(iter(roots)) if len(roots) == 1 else None
        return root if root is not None and _compatible(self._batch[root], self._batch[cluster]) else None


def _compatible(first: Optional[Hashable], second: Optional[Hashable]) -> bool:
    return first is None or second is None or first == second
