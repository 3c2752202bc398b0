"""The abstraction study's trials, which touch no file, and the run that stores their results."""

import collections
import dataclasses
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from oa_rl_core.abstraction.codebook import Codebook
from oa_rl_core.abstraction.distillation import abstract
from oa_rl_core.abstraction.rollouts import goal_pct
from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.config.abstraction import MazeStudySettings
from oa_rl_core.config.study import AbstractionStudy
from oa_rl_core.errors import naming
from oa_rl_core.files import write_atomically
from oa_rl_core.learning.policy import Policy
from oa_rl_core.maze.layouts import ACTIONS, LAYOUTS, Maze, build_maze, steps_to_goal
from oa_rl_core.maze.operations import abstract_table, adapt, common_rules, sharpened
from oa_rl_core.maze.table import learn_table
from oa_rl_core.runs.measures import FINAL_EPISODES, INITIAL_EPISODES, moving_percent, moving_sum
from oa_rl_core.studies.comparisons import episodes_to
from oa_rl_core.studies.folder import StudyFolder
from oa_rl_core.studies.results import Trial, damaged
from oa_rl_core.studies.running import Work, run_missing
from oa_rl_core.studies.trials import OpenSimulator, run_trial
from oa_rl_core.task.rules import Outcome, percent
from oa_rl_core.training.agents import build_agent

SCORING_EPISODES = 1000
_MAZE_CURVE_EPISODES, _MAZE_WINDOW = 200, 10


class Scenario(BaseModel):
    measures: dict[str, float]
    curves: dict[str, list[float]]  # A value for each episode.


def misleading(rules: Policy) -> Policy:
    """The same rules with their actions exchanged, in the worst of several ways.

    One fixed exchange will not do: a robot that turns the wrong way often arrives all the same.
    """
    own, count = rules.tensors["actions"].astype(np.int64), len(rules.task.actions)
    exchanges = [(shift + sign * own) % count for shift in range(count) for sign in (1, -1)][1:]
    candidates = [
        dataclasses.replace(rules, tensors=rules.tensors | {"actions": actions.astype(np.float32)})
        for actions in exchanges
    ]
    return min(candidates, key=lambda candidate: goal_pct(candidate, INITIAL_EPISODES, 0))


def _own_episodes_to(trial: Trial, threshold_pct: float) -> float:
    """Return the episode at which the learner's own episodes reach the threshold."""
    own = np.flatnonzero(~trial.history.by_source)
    history = trial.history._replace(outcomes=trial.history.outcomes[own])
    count = episodes_to(trial._replace(history=history), threshold_pct)
    return float(own[int(count) - 1] + 1) if np.isfinite(count) else count


def pioneer_trial(study: AbstractionStudy, seed: int, open_simulator: OpenSimulator) -> Scenario:
    _, network = run_trial(study.source.with_changes(seed=seed), None, open_simulator)
    rules = abstract([network], study.target.abstraction, seed)
    bad_rules = misleading(rules)
    fresh_seed = seed ^ 1 << 62  # It gives episodes that nothing was learned from.
    result = Scenario(
        measures={
            "prototypes": len(rules.tensors["actions"]),
            "network_pct": goal_pct(network, SCORING_EPISODES, fresh_seed),
            "rules_pct": goal_pct(rules, SCORING_EPISODES, fresh_seed),
            "bad_rules_pct": goal_pct(bad_rules, INITIAL_EPISODES, fresh_seed),
        },
        curves={},
    )
    for arm, source in (("scratch", None), ("guided", rules), ("misled", bad_rules)):
        config = study.target.with_changes(seed=seed, transfer="abstract" if source else "none")
        trial, policy = run_trial(config, source, open_simulator)
        history, needed = trial.history, episodes_to(trial, study.threshold_pct)
        own = _own_episodes_to(trial, study.threshold_pct)
        early = config.with_changes(episodes=min(config.episodes, INITIAL_EPISODES))
        _, early_policy = run_trial(early, source, open_simulator)
        result.measures |= {
            f"{arm}_episodes": min(needed, config.episodes),
            f"{arm}_charged_episodes": min(needed, config.episodes) + trial.source_episodes,
            f"{arm}_own_episodes": min(own, config.episodes),
            f"{arm}_reached_pct": 100 * float(np.isfinite(needed)),
            f"{arm}_final_pct": percent(history.outcomes[-FINAL_EPISODES:]),
            f"{arm}_early_policy_pct": goal_pct(early_policy, FINAL_EPISODES, fresh_seed),
            f"{arm}_last_policy_pct": goal_pct(policy, FINAL_EPISODES, fresh_seed),
            f"{arm}_first_share_pct": 100 * history.by_source[:INITIAL_EPISODES].mean(),
            f"{arm}_last_share_pct": 100 * history.by_source[-FINAL_EPISODES:].mean(),
        }
        for name, hits in (("pct", history.outcomes == Outcome.GOAL), ("share", history.by_source)):
            curve = moving_percent(hits, np.ones_like(hits), INITIAL_EPISODES)
            result.curves[f"{arm}_{name}"] = curve.round(1).tolist()
    return result


def _arrival_pct(maze: Maze, actions: Integers) -> float:
    return 100 * float(np.isfinite(steps_to_goal(maze, actions)).mean())


def _smoothed(steps: Integers) -> Doubles:
    return moving_sum(steps, _MAZE_WINDOW) / moving_sum(np.ones_like(steps), _MAZE_WINDOW)


def _guidance_arms(
    singles: list[Integers], common: Integers
) -> Iterator[tuple[str, Integers | None, str]]:
    """Yield each arm's name, its advice, and its rule for selecting actions."""
    yield "scratch", None, "epsilon_greedy"
    yield "boltzmann_scratch", None, "boltzmann"
    yield "common", common, "epsilon_greedy"
    for advice in singles:
        yield "guided", advice, "epsilon_greedy"
        yield "boltzmann_guided", advice, "boltzmann"
        yield "misled", (advice + 1) % len(ACTIONS), "epsilon_greedy"


def maze_trial(settings: MazeStudySettings, seed: int) -> Scenario:
    """Each layout in turn is the new one, and the others are its sources."""
    rng, mazes = np.random.default_rng(seed), list(map(build_maze, LAYOUTS))
    samples, curves = collections.defaultdict(list), collections.defaultdict(list)
    books: list[Codebook] = []
    lost, largest_pct = 0, 0.0
    for maze in mazes:
        actions = learn_table(maze, settings.table, seed).actions
        books.append(book := abstract_table(maze, actions, rng))
        ours, theirs = (steps_to_goal(maze, each) for each in (book.decide(maze.views), actions))
        lost += int(np.sum(np.isinf(ours) & np.isfinite(theirs)))
        largest_pct = max(largest_pct, 100 * len(book.actions) / len(maze.views))
        samples["states"].append(float(len(maze.views)))
        samples["prototypes"].append(len(book.actions))
    for new, maze in enumerate(mazes):
        known, sources = mazes[new + 1 :] + mazes[:new], books[new + 1 :] + books[:new]
        common = common_rules(known, sources, rng).decide(maze.views)
        singles = [book.decide(maze.views) for book in sources]
        for arm, advice, selection in _guidance_arms(singles, common):
            table = settings.table.with_changes(selection=selection)
            learning = learn_table(maze, table, seed, advice)
            curves[arm].append(_smoothed(learning.steps[:_MAZE_CURVE_EPISODES]))
            samples[f"{arm}_steps"].append(learning.steps[: settings.early_episodes].mean())
            samples[f"{arm}_final_pct"].append(_arrival_pct(maze, learning.actions))
            last_share = learning.by_rules[-FINAL_EPISODES:].mean()
            samples[f"{arm}_last_share_pct"].append(100 * last_share)
        alone = [_arrival_pct(maze, advice) for advice in singles]
        samples["single_pct"] += alone
        samples["better_single_pct"].append(max(alone))
        samples["common_pct"].append(_arrival_pct(maze, common))
        samples["unadapted_pct"].append(alone[0])
        for arm, transform in (("linear", None), ("sharpened", sharpened)):
            paired = np.random.default_rng([seed, new])
            book = adapt(maze, sources[0], settings.adaptation_episodes, transform, paired)
            samples[f"{arm}_pct"].append(_arrival_pct(maze, book.decide(maze.views)))
    means = {name: float(np.mean(values)) for name, values in samples.items()}
    return Scenario(
        measures=means | {"starts_lost": lost, "prototypes_pct": largest_pct},
        curves={arm: np.mean(steps, axis=0).round(1).tolist() for arm, steps in curves.items()},
    )


Scenarios = dict[str, dict[int, Scenario]]  # By task, and then by seed.


class AbstractionRun:
    """Checks the study when made, and writes nothing until `complete`."""

    def __init__(
        self, study: AbstractionStudy, folder: StudyFolder, say: Callable[[str], object]
    ) -> None:
        self._study, self._folder, self._say = study, folder, say
        with naming("pioneer"):
            untrained = build_agent(study.source).policy()
            build_agent(study.target.with_changes(transfer="abstract"), untrained)
        parts = {"source": study.source, "target": study.target, "maze": study.maze}
        settings = {name: part.model_dump(mode="json") for name, part in parts.items()}
        threshold = {"threshold_pct": study.threshold_pct}
        self._manifest = folder.check_settings(settings | threshold, study.configs)

    def complete(
        self, workers: AbstractContextManager[Executor], open_simulator: OpenSimulator
    ) -> Scenarios:
        study, trials = self._study, dict[Path, Work]()
        for seed in study.scenarios:
            on_pioneer = partial(pioneer_trial, study, seed, open_simulator)
            trials[self._file("pioneer", seed)] = on_pioneer
            trials[self._file("maze", seed)] = partial(maze_trial, study.maze, seed)
        with workers as executor:
            self._folder.create(self._manifest)
            for file, scenario in run_missing(executor, trials, self._say):
                write_atomically(file, scenario.model_dump_json().encode())
        return {
            task: {seed: _read(self._file(task, seed)) for seed in study.scenarios}
            for task in ("pioneer", "maze")
        }

    def _file(self, task: str, seed: int) -> Path:
        return self._folder.path / "trials" / task / f"{seed}.json"


def _read(file: Path) -> Scenario:
    try:
        return Scenario.model_validate_json(file.read_bytes())
    except ValidationError:
        raise damaged(file) from None
