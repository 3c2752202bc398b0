"""Run whichever of a study's sources and trials its folder does not hold yet."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, as_completed
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.study import Study
from oa_rl_core.errors import naming
from oa_rl_core.files import write_atomically
from oa_rl_core.learning.policy import Policy, load_policy
from oa_rl_core.learning.transfer import source_config
from oa_rl_core.runs.progress import Countdown
from oa_rl_core.runs.tables import read_rows
from oa_rl_core.studies.comparisons import against_baselines, common_seeds
from oa_rl_core.studies.folder import StudyFolder
from oa_rl_core.studies.results import Results, read_trial
from oa_rl_core.studies.trials import FINGERPRINT, OpenSimulator, on_same_version, run_trial
from oa_rl_core.training.run import checked_source
from oa_rl_core.training.source import candidate_plans, choose_source, train_candidate

Work = Callable[[], Any]


class Finished(NamedTuple):
    results: list[Results]
    sources: list[dict[str, Any]]  # A row for each candidate source.


class StudyRun:
    """Checks the study when made, and writes nothing until `complete`."""

    def __init__(self, study: Study, folder: StudyFolder, say: Callable[[str], object]) -> None:
        self._experiments, self._folder, self._say = study.experiments, folder, say
        _check_can_be_paired(study)
        self._sources: list[Policy | None] = []
        for experiment in study.experiments:
            with naming(experiment.name):
                self._sources.append(checked_source(experiment.config))
        self._manifest = folder.check(study, self._sources)
        # As in the thesis, one source serves all scenarios, and all experiments that it fits.
        self._source_users: dict[RunConfig, list[int]] = {}
        for index, experiment in enumerate(study.experiments):
            if experiment.config.needs_source_trained:
                self._source_users.setdefault(source_config(experiment.config), []).append(index)

    def complete(
        self, workers: AbstractContextManager[Executor], open_simulator: OpenSimulator
    ) -> Finished:
        with workers as executor:
            self._folder.create(self._manifest)
            self._train_sources(executor)
            self._run_trials(executor, open_simulator)
        results = [
            Results(name, config, changes, {s: read_trial(self._folder.trial(i, s)) for s in seeds})
            for i, (name, config, seeds, changes) in enumerate(self._experiments)
        ]
        sources = [
            {"source": number + 1, "actions": len(task.actions), **row}
            for number, task in enumerate(self._source_users)
            for row in read_rows(self._folder.source(number).source_candidates)
        ]
        return Finished(results, sources)

    def _train_sources(self, executor: Executor) -> None:
        pending = {
            number: [
                _submit(executor, train_candidate, *plan)
                for plan in candidate_plans(self._experiments[users[0]].config)
            ]
            for number, users in enumerate(self._source_users.values())
            if not self._folder.source(number).source.exists()
        }
        if pending:
            candidates = sum(map(len, pending.values()))
            self._say(f"Training {candidates} candidates for {len(pending)} source policies")
        for number, users in enumerate(self._source_users.values()):
            folder = self._folder.source(number)
            if number in pending:
                choose_source([future.result() for future in pending[number]], folder)
            source = load_policy(folder.source)
            for index in users:
                self._sources[index] = source

    def _run_trials(self, executor: Executor, open_simulator: OpenSimulator) -> None:
        trials: dict[Path, Work] = {}
        for index, (_, config, seeds, _) in enumerate(self._experiments):
            for seed in seeds:
                seeded = config.model_copy(update={"seed": seed})
                work = partial(run_trial, seeded, self._sources[index], open_simulator)
                trials[self._folder.trial(index, seed)] = work
        for file, (trial, policy) in run_missing(executor, trials, self._say):
            write_atomically(file.with_suffix(".safetensors"), policy.to_bytes())
            write_atomically(file, trial.to_bytes())


def _check_can_be_paired(study: Study) -> None:
    seeds = {experiment.name: experiment.scenarios for experiment in study.experiments}
    planned = [Results(e.name, e.config, e.changes, {}) for e in study.experiments]
    for a, b in against_baselines(planned):
        common_seeds(a.name, seeds[a.name], b.name, seeds[b.name])


def run_missing(
    executor: Executor, trials: dict[Path, Work], say: Callable[[str], object]
) -> Iterator[tuple[Path, Any]]:
    """Run each trial whose file is absent. Yield the file and the result, for it to be stored."""
    pending = {_submit(executor, work): file for file, work in trials.items() if not file.exists()}
    total, countdown = len(trials), Countdown()
    if len(pending) < total:
        say(f"Going on: {total - len(pending)} of {total} trials are already done")
    for future in as_completed(list(pending)):
        yield pending.pop(future), future.result()
        if left := countdown.due(total - len(pending), total):
            say(f"trial {total - len(pending)}/{total}, {left}")


def _submit(executor: Executor, work: Callable[..., Any], *arguments: Any) -> Future[Any]:
    return executor.submit(on_same_version, FINGERPRINT, work, *arguments)
