"""Fuzzy policies that are learned by trial and error, on Gymnasium's environments."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._hooks import ProgressBar
from ._keywords import names
from ._rules import RuleBase
from .errors import InputError, InputTypeError

# Gymnasium's own classes are not imported, as anything that has their methods will do.
Environment: TypeAlias = Any
Space: TypeAlias = Any

_MOST_ACTIONS = 1000
_MOST_SENSES = 16
# For an environment that sets no limit.
_USUAL_STEPS = 1000
# Random episodes show the range of a number whose space has no bounds.
_TRIAL_EPISODES = 30
# A bound beyond this stands for none.
_FAR = 1e30


class Policy:
    """Fuzzy rules that choose an action. Call it on an observation to get one."""

    def __init__(
        self, native: _native.Policy, observations: "_Senses", actions: "_Actions"
    ) -> None:
        self._native, self._observations, self._actions = native, observations, actions

    def __call__(self, observation: object) -> Any:  # noqa: ANN401
        """The action that the rules prefer."""
        return self._actions.of(self._native.act(self._observations.numbers(observation)))

    def rules(self) -> RuleBase:
        """The policy in words, as a rule base whose classes or outputs are the actions."""
        return RuleBase(self._native.rules())

    def mean_return(self, env: Environment, *, episodes: int = 100, seed: int = 0) -> float:
        """The mean sum of rewards, over episodes whose seeds count up from this one."""
        total = 0.0
        for episode in range(int(episodes)):
            observation, _ = env.reset(seed=int(seed) + episode)
            for _ in range(_step_limit(env)):
                observation, reward, terminated, truncated, _ = env.step(self(observation))
                total += float(reward)
                if terminated or truncated:
                    break
        return total / episodes

    def __repr__(self) -> str:
        return f"<fcmkit.Policy: {self._observations.count} senses, {self._actions}>"


def learn_policy(
    env: Environment,
    method: str = "actor-critic",
    *,
    terms: int | None = None,
    senses: Sequence[str] | Mapping[str, tuple[float, float]] | None = None,
    actions: Sequence[str] | None = None,
    levels: int = 3,
    rules: RuleBase | None = None,
    seed: int = 0,
    **settings: object,
) -> Policy:
    """Learn a fuzzy policy on a Gymnasium environment. The same seed gives the same one.

    Most methods have a rule for each combination of the senses' terms, so it suits observations of
    up to about ten numbers. A discrete one is spelt in digits, so that each value has its own rule.

    Parameters
    ----------
    method
        "actor-critic", "q-learning", "swarm" and "ant-colony" choose among listed actions. "aric",
        "garic", "rfalcon", "facrln" and "ifrl" are controllers, which set each number of an action.
        They round a discrete one.
    terms
        Of each sense, from 2 to 7. By default 3, or 2 for "swarm", "ant-colony" and "garic". The
        other controllers take none.
    senses
        A name for each number of an observation, or each name with the range over which its terms
        are spread. By default that is the space's, or else what random episodes show.
    actions
        A name for each action or, for a controller, for each number of an action.
    levels
        To list a continuous action, it has so many even levels in each of its dimensions.
    rules
        For "aric" and "garic", rules to tune. Their inputs are `senses`, and outputs `actions`.
    **settings
        `episodes`; for "actor-critic", `actor_rate`, `critic_rate` and `discount`; for
        "q-learning", `rate`, `discount` and `exploration`; for "swarm", `generations`. The
        manual's page on control lists those of the others.
    """
    if not all(hasattr(env, name) for name in ("reset", "step", "observation_space")):
        raise InputTypeError(f"env: give a Gymnasium environment, not a {type(env).__name__}")
    is_continuous, usual_terms = _native.policy_learner(method)
    terms = usual_terms if terms is None else int(terms)
    observations = _Senses(env.observation_space, max(terms or 2, 2))
    space = env.action_space
    choices = _Controls(space) if is_continuous else _Listed(space, int(levels))
    if isinstance(senses, Mapping):
        spans = [(float(low), float(high)) for low, high in senses.values()]
    else:
        spans = observations.ranges(env, choices, int(seed))
    episodes = _Episodes(env, observations, choices)
    episodes.senses = list(zip(_named(senses, observations.count, "sense"), spans, strict=True))
    if isinstance(choices, _Controls):
        labels = _named(actions, len(choices.bounds), "action")
        episodes.controls = list(zip(labels, choices.bounds, strict=True))
    else:
        episodes.actions = _named(actions, len(choices.all), "action")
    options = {"terms": terms, "seed": seed, **settings}
    try:
        native = _native.train(episodes, method, None if rules is None else str(rules), options)
    finally:
        episodes.bar.close()
    return Policy(native, observations, choices)


class _Senses:
    """How an observation becomes a list of numbers."""

    def __init__(self, space: Space, base: int) -> None:
        self._space, self._base = space, base
        self._bounds = self._bounds_of(space)
        self.count = len(self._bounds)
        if self.count > _MOST_SENSES:
            raise InputError(
                f"env: an observation has {self.count} numbers, and a policy takes at most "
                f"{_MOST_SENSES}; wrap the environment so that it gives a few features"
            )

    def numbers(self, observation: object) -> list[float]:
        numbers = self._numbers_of(self._space, observation)
        if len(numbers) != self.count or not all(map(math.isfinite, numbers)):
            raise InputError(
                f"expected an observation of {self.count} finite numbers: {observation}"
            )
        return numbers

    def ranges(self, env: Environment, choices: "_Actions", seed: int) -> list[tuple[float, float]]:
        if all(high - low < _FAR for low, high in self._bounds):
            return [(low, max(high, low + 1e-9)) for low, high in self._bounds]
        random, seen = np.random.default_rng(seed), []
        for episode in range(_TRIAL_EPISODES):
            env.reset(seed=seed + episode)
            for _ in range(_step_limit(env)):
                observation, _, *is_over, _ = env.step(choices.draw(random))
                seen.append(self.numbers(observation))
                if any(is_over):
                    break
        sizes = np.maximum(np.abs(seen).max(axis=0), 1e-9).tolist()
        return [
            (low if low > -_FAR else -size, high if high < _FAR else size)
            for (low, high), size in zip(self._bounds, sizes, strict=True)
        ]

    def _digits(self, count: int) -> int:
        return next(digits for digits in itertools.count(1) if self._base**digits >= count)

    def _bounds_of(self, space: Space) -> list[tuple[float, float]]:
        if hasattr(space, "spaces"):
            return [bounds for _, part in _parts(space) for bounds in self._bounds_of(part)]
        if hasattr(space, "low"):
            return _box_bounds(space)
        counts = _counts(space)[0]
        return [(0.0, self._base - 1.0)] * sum(map(self._digits, counts))

    def _numbers_of(self, space: Space, value: Any) -> list[float]:  # noqa: ANN401
        if hasattr(space, "low"):
            return list(np.asarray(value, dtype=np.float64).ravel().tolist())
        if hasattr(space, "spaces"):
            return [x for key, part in _parts(space) for x in self._numbers_of(part, value[key])]
        counts, firsts = _counts(space)
        return [
            float((int(number) - first) // self._base**digit % self._base)
            for number, count, first in zip(np.ravel(value), counts, firsts, strict=True)
            for digit in reversed(range(self._digits(count)))
        ]


class _Listed:
    """The actions of a policy, which gives one's index."""

    def __init__(self, space: Space, levels: int) -> None:
        self.all = _choices(space, levels)

    def of(self, numbers: Sequence[float]) -> Any:  # noqa: ANN401
        return self.all[int(numbers[0])]

    def draw(self, random: np.random.Generator) -> Any:  # noqa: ANN401
        return self.all[random.integers(len(self.all))]

    def __str__(self) -> str:
        return f"{len(self.all)} actions"


class _Controls:
    """The actions of a controller, which gives each of their numbers."""

    def __init__(self, space: Space) -> None:
        self._space, self.bounds = space, self._bounds_of(space)
        if not all(high - low < _FAR for low, high in self.bounds):
            raise InputError("env: a continuous action needs bounds")

    def of(self, numbers: Sequence[float]) -> Any:  # noqa: ANN401
        return self._action_of(self._space, iter(numbers))

    def draw(self, random: np.random.Generator) -> Any:  # noqa: ANN401
        return self.of([random.uniform(low, high) for low, high in self.bounds])

    def __str__(self) -> str:
        return f"{len(self.bounds)} control{'' if len(self.bounds) == 1 else 's'}"

    def _bounds_of(self, space: Space) -> list[tuple[float, float]]:
        if hasattr(space, "spaces"):
            return [bounds for _, part in _parts(space) for bounds in self._bounds_of(part)]
        if hasattr(space, "low"):
            return _box_bounds(space)
        return [(first, first + count - 1.0) for count, first in zip(*_counts(space), strict=True)]

    def _action_of(self, space: Space, numbers: Iterator[float]) -> Any:  # noqa: ANN401
        if hasattr(space, "spaces"):
            parts = {key: self._action_of(part, numbers) for key, part in _parts(space)}
            return parts if isinstance(space.spaces, Mapping) else tuple(parts.values())
        values = np.fromiter(numbers, np.float64, math.prod(space.shape))
        if not np.issubdtype(space.dtype, np.floating):
            values = values.round()
        return values.astype(space.dtype).reshape(space.shape)[()]


_Actions: TypeAlias = _Listed | _Controls


class _Episodes:
    """An environment as the native learners call it."""

    senses: list[tuple[str, tuple[float, float]]]
    actions: Sequence[str] = ()
    controls: Sequence[tuple[str, tuple[float, float]]] = ()

    def __init__(self, env: Environment, observations: _Senses, choices: _Actions) -> None:
        self._env, self._observations, self._choices = env, observations, choices
        self.max_steps, self.bar = _step_limit(env), ProgressBar(unit=" episodes")
        self._episodes = self._steps = 0

    def start(self, seed: int) -> list[float]:
        self._episodes, self._steps = self._episodes + 1, 0
        self.bar.show(self._episodes)
        return self._observations.numbers(self._env.reset(seed=seed)[0])

    def step(self, action: Sequence[float]) -> tuple[list[float], float, bool]:
        observation, reward, terminated, truncated, _ = self._env.step(self._choices.of(action))
        self._steps += 1
        # At the limit of steps the learner stops by itself, and knows that more could have come.
        is_over = terminated or (truncated and self._steps < self.max_steps)
        return self._observations.numbers(observation), float(reward), bool(is_over)


def _step_limit(env: Environment) -> int:
    return getattr(getattr(env, "spec", None), "max_episode_steps", None) or _USUAL_STEPS


def _parts(space: Space) -> list[tuple[Any, Space]]:
    parts = space.spaces
    return list(parts.items() if isinstance(parts, Mapping) else enumerate(parts))


def _box_bounds(space: Space) -> list[tuple[float, float]]:
    return list(zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True))


def _counts(space: Space) -> tuple[list[int], list[int]]:
    """How many values each number of a discrete space has, and its first."""
    if hasattr(space, "nvec"):
        return space.nvec.ravel().tolist(), space.start.ravel().tolist()
    if hasattr(space, "n") and hasattr(space, "start"):
        return [int(space.n)], [int(space.start)]
    if hasattr(space, "n"):
        return [2] * math.prod(space.shape), [0] * math.prod(space.shape)
    raise InputTypeError(f"env: a {type(space).__name__} space has no fixed list of numbers")


def _choices(space: Space, levels: int) -> list[Any]:
    """Every action that the policy may take."""
    join: Callable[[tuple[Any, ...]], Any]
    each: list[Sequence[Any]]
    if hasattr(space, "spaces"):
        keys, each = [key for key, _ in _parts(space)], []
        each += [_choices(part, levels) for _, part in _parts(space)]
        is_named = isinstance(space.spaces, Mapping)
        join = (lambda parts: dict(zip(keys, parts, strict=True))) if is_named else tuple
    else:
        if hasattr(space, "low"):
            if not (np.isfinite(space.low).all() and np.isfinite(space.high).all() and levels > 1):
                raise InputError("env: a continuous action needs bounds, and two levels or more")
            ends = zip(space.low.ravel(), space.high.ravel(), strict=True)
            each = [np.linspace(low, high, levels).tolist() for low, high in ends]
        else:
            each = [
                range(first, first + count) for count, first in zip(*_counts(space), strict=True)
            ]
        join = lambda parts: np.array(parts, space.dtype).reshape(space.shape)[()]
    if math.prod(map(len, each)) > _MOST_ACTIONS:
        raise InputError(f"env: there are more than {_MOST_ACTIONS} actions, which is the limit")
    return [join(parts) for parts in itertools.product(*each)]


def _named(given: object, count: int, kind: str) -> list[str]:
    labels = [f"{kind}{at}" for at in range(count)] if given is None else names(given)
    if len(set(labels)) != count or len(labels) != count:
        raise InputError(f"{kind}s: expected {count} different names, found {labels}")
    return labels
