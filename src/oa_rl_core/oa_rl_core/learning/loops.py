"""Play an agent: as a controller in the Python loop, or in its own compiled loop."""

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.agent import Agent, BatchLearner
from oa_rl_core.simulation.interface import Episode, Simulator
from oa_rl_core.task.compiled_step import build_simulation
from oa_rl_core.task.controller import Command, Controller, Step, play_episode, table_commands
from oa_rl_core.task.environment import OaRlEnv
from oa_rl_core.task.episodes import Episodes, empty_episodes, record
from oa_rl_core.task.physics import EpisodeSetup
from oa_rl_core.task.rules import Outcome
from oa_rl_core.task.shaping import RewardShaping
from oa_rl_core.worlds.checks import check_world

_STEPS_PER_CHUNK = 100_000


class AgentController(Controller):
    """Turns an agent's actions into commands, and shapes the rewards that it observes."""

    def __init__(self, config: RunConfig, agent: Agent) -> None:
        self._agent, self._commands = agent, table_commands(config)
        self._shaping = RewardShaping(config)

    def begin_episode(self, number: int, start: Step) -> None:
        self._agent.abandon_episode()
        self._shaping.begin_episode(number, start.pose)

    def command(self, readings: Singles) -> Command:
        return self._commands[self._agent.act(readings)]

    def observe(self, step: Step) -> None:
        self._agent.observe(self._shaping.reward(step), step.readings)

    def end_episode(self, outcome: Outcome) -> None:
        self._agent.end_episode(outcome)


class PythonLoop:
    """Plays any agent on any simulator, `chunk` episodes between chances to save a job."""

    def __init__(self, config: RunConfig, agent: Agent, simulator: Simulator | None = None) -> None:
        self._config, self._agent = config, agent
        self._environment = OaRlEnv(config, simulator)
        self._controller = AgentController(config, agent)
        self.chunk = 1 if simulator else 20

    def play(self, count: int, first: int = 0) -> Episodes:
        episodes = empty_episodes(count, self._config.rules.max_steps)
        for row in range(count):
            episode = Episode(self._config.seed, first + row)
            for step in play_episode(self._environment, self._controller, episode):
                record(episodes, row, step)
                episodes.by_source[row] = self._agent.follows_source
        return episodes


class CompiledLoop:
    """A compiled agent on the embedded simulator. It plays the same episodes, much faster."""

    def __init__(self, config: RunConfig, agent: Agent) -> None:
        check_world(config)
        setup = EpisodeSetup(config, config.seed)
        self._agent, self._task = agent, (build_simulation(config), setup.robot, setup.sampler)
        self._max_steps = config.rules.max_steps
        self.chunk = _STEPS_PER_CHUNK // self._max_steps
        self.play(0)  # It compiles now, while Ctrl-C still works.

    def play(self, count: int, first: int = 0) -> Episodes:
        episodes = empty_episodes(count, self._max_steps)
        self._agent.play_compiled(self._task, int(first), episodes)
        return episodes


def fastest_loop(
    config: RunConfig, agent: Agent, simulator: Simulator | None = None
) -> CompiledLoop | PythonLoop | BatchLearner:
    if isinstance(agent, BatchLearner):
        return agent
    if agent.is_compiled and not simulator:
        return CompiledLoop(config, agent)
    return PythonLoop(config, agent, simulator)
