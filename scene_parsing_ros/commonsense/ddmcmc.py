"""Data-driven Markov chain Monte Carlo over parse graphs (Yu et al., section 3.3)."""

import itertools
import math
import random
from collections.abc import Callable

from scene_parsing_ros.commonsense.graph import ParseGraph
from scene_parsing_ros.commonsense.nodes import Attribute, Node
from scene_parsing_ros.commonsense.terms import Group, Term

# The search is for the most probable graph. At temperature 1 the chain samples the posterior, where in a hundred
# dimensions it would never come near the mode again.
SEARCH_TEMPERATURE = 0.02
STEP_SIZES = (0.1, 0.4, 1.5)  # in standard deviations of the evidence
LEAST_SCORE = 0.05

Changes = dict[Attribute, float]


class Chain:
    """Leaves exp(-energy / temperature) invariant. A step costs only the terms that it touches."""

    def __init__(self, graph: ParseGraph, seed: int, temperature: float = SEARCH_TEMPERATURE) -> None:
        self._random, self._temperature, self._warmth = random.Random(seed), temperature, math.sqrt(temperature)
        self._free, self._groups = graph.free, graph.groups
        self._alive = [group for group in self._groups if group.active]
        self._readers: dict[Attribute, list[Term]] = {attribute: [] for attribute in self._free}
        for term in graph.terms:
            for attribute in term.reads:
                self._readers[attribute].append(term)
        self._energies = {term: term.energy() for term in graph.terms if term.active}
        self.energy = self.best_energy = sum(self._energies.values())
        # What would restore the best graph: keeping a copy of it instead would cost the whole graph each time.
        self._best_values: Changes = {}
        self._best_groups: dict[Group, bool] = {}
        weights = [_promise(group) for group in self._groups]
        self._cumulative = list(itertools.accumulate(weights))
        self._log_chance = {g: math.log(w / self._cumulative[-1]) for g, w in zip(self._groups, weights, strict=True)}
        # Birth and death are equally likely, so their chances cancel in the ratio.
        self._dynamics: list[Callable[[], None]] = [self.birth, self.death, self.propagate, *[self.change] * 3]

    def step(self) -> None:
        self._random.choice(self._dynamics)()

    def run(self, iterations: int) -> None:
        """Leave the graph at the best state met."""
        for _ in range(iterations):
            self.step()
        self._set(self._best_values)
        for group, active in self._best_groups.items():
            group.active = active

    def birth(self) -> None:
        """Dynamic 1: a group forms, drawn by its promise, and its first member's attributes are drawn to suit it."""
        if self._groups:
            [group] = self._random.choices(self._groups, cum_weights=self._cumulative)
            if not group.active:
                changes, log_ratio = self._redraw(group, leaving=_bottom_up, to=_top_down)
                self._try(changes, log_ratio - math.log(len(self._alive) + 1) - self._log_chance[group], group)

    def death(self) -> None:
        """Dynamic 2: a group, drawn uniformly, dissolves, and that member's attributes are drawn from the image."""
        if self._alive:
            group = self._random.choice(self._alive)
            changes, log_ratio = self._redraw(group, leaving=_top_down, to=_bottom_up)
            self._try(changes, log_ratio + math.log(len(self._alive)) + self._log_chance[group], group)

    def change(self) -> None:
        """Dynamic 3: one attribute takes a symmetric step."""
        if self._free:
            node, index = self._random.choice(self._free)
            std = node.spread[index] * self._warmth * self._random.choice(STEP_SIZES)
            self._try({(node, index): self._random.gauss(node.values[index], std)}, 0.0)

    def propagate(self) -> None:
        """Dynamic 4: a group hands its attributes down to its first member."""
        if self._alive:
            self._try(*self._redraw(self._random.choice(self._alive), leaving=_top_down, to=_top_down))

    def _redraw(self, group: Group, leaving: "Proposal", to: "Proposal") -> tuple[Changes, float]:
        """Values drawn from `to`, and log q(back) - log q(forth) for a way back that draws from `leaving`."""
        node, changes, log_ratio = group.members[0], {}, 0.0
        for index, implied in group.handed_down().items():
            if node.spread[index]:
                mean, std = to(group, node, index, implied)
                changes[node, index] = value = self._random.gauss(mean, std * self._warmth)
                back = self._log_density(node.values[index], *leaving(group, node, index, implied))
                log_ratio += back - self._log_density(value, mean, std)
        return changes, log_ratio

    def _log_density(self, value: float, mean: float, std: float) -> float:
        return -(((value - mean) / std) ** 2) / (2 * self._temperature) - math.log(std)

    def _try(self, changes: Changes, log_proposal_ratio: float, toggled: Group | None = None) -> None:
        """Metropolis-Hastings: accept with probability min(1, p(new) q(back) / (p(old) q(forth)))."""
        previous = self._set(changes)
        touched = dict.fromkeys(term for attribute in changes for term in self._readers[attribute])
        if toggled:
            toggled.active = not toggled.active
            touched[toggled] = None
        energies = {term: term.energy() if term.active else 0.0 for term in touched}
        rise = sum(energy - self._energies.get(term, 0.0) for term, energy in energies.items())
        if -self._random.expovariate(1) > log_proposal_ratio - rise / self._temperature:
            self._set(previous)
            if toggled:
                toggled.active = not toggled.active
            return
        self._energies.update(energies)
        self.energy += rise
        for attribute, value in previous.items():
            self._best_values.setdefault(attribute, value)
        if toggled:
            (self._alive.append if toggled.active else self._alive.remove)(toggled)
            self._best_groups.setdefault(toggled, not toggled.active)
        if self.energy < self.best_energy:
            self.best_energy, self._best_values, self._best_groups = self.energy, {}, {}

    @staticmethod
    def _set(changes: Changes) -> Changes:
        """Returns the changes that undo it."""
        previous = {(node, index): node.values[index] for node, index in changes}
        for (node, index), value in changes.items():
            node.values[index] = value
        return previous


Proposal = Callable[[Group, Node, int, float], tuple[float, float]]  # gives a normal's mean and standard deviation


def _bottom_up(group: Group, node: Node, index: int, implied: float) -> tuple[float, float]:
    return node.observed[index], node.spread[index]


def _top_down(group: Group, node: Node, index: int, implied: float) -> tuple[float, float]:
    """The product of the evidence and what the group implies."""
    own, groups = node.spread[index] ** -2, group.tolerance**-2
    return (own * node.observed[index] + groups * implied) / (own + groups), (own + groups) ** -0.5


def _promise(group: Group) -> float:
    """From the data, once: confident members that already nearly agree are proposed most often."""
    return math.prod(max(node.score, LEAST_SCORE) for node in group.members) / (1 + math.hypot(*group.residuals()))
