"""Run whichever trials of the abstraction study its folder does not hold yet."""

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from oa_rl_core.config.study import AbstractionStudy
from oa_rl_core.errors import naming
from oa_rl_core.files import write_atomically
from oa_rl_core.studies.abstraction.trials import Scenario, maze_trial, pioneer_trial
from oa_rl_core.studies.folder import StudyFolder
from oa_rl_core.studies.results import damaged
from oa_rl_core.studies.running import Work, run_missing
from oa_rl_core.studies.trials import OpenSimulator
from oa_rl_core.training.agents import build_agent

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
        self._manifest = folder.check_settings(settings | {"threshold_pct": study.threshold_pct})

    def complete(
        self, workers: AbstractContextManager[Executor], open_simulator: OpenSimulator
    ) -> Scenarios:
        study, trials = self._study, dict[Path, Work]()
        for seed in study.scenarios:
            trials[self._file("pioneer", seed)] = partial(
                pioneer_trial, study, seed, open_simulator
            )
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
