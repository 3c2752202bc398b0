"""Once a navigator has a goal, the compiler never holds up a command."""

import sys

from support import ROOT, run

# In a new process, which asks the cache for each function when it first needs it.
DRIVE = """
import sys, numpy as np
from navigation_support import TWO_ROOMS, Robot
from oa_rl_core import compile_cache
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.navigation import Navigator

needed, load = [], compile_cache.CompileCache.load_overload
compile_cache.CompileCache.load_overload = lambda self, *rest: (
    needed.append(self._function.__name__), load(self, *rest)
)[1]
person = {"kind": "person", "count": 1, "waypoints": [[-1, 1], [-1, -1]]}
for controller in "navigate-jackal", "dwa", "mppi":
    navigator = Navigator(controller, "jackal")
    robot = Robot(navigator, TWO_ROOMS["obstacles"], (-2.0, -1.0, 0.0), [person])
    robot.simulator.step(0.0, 0.0)
    navigator.set_goal(2, -1, heading=1)
    assert needed
    needed.clear()
    for change in (
        lambda: None,
        lambda: navigator.set_goal(60, 0),
        lambda: navigator.set_keep_out(np.eye(5), 0.1, (-3, 1)),
        lambda: navigator.set_map(np.full((90, 90), -1), 0.1, (-4.5, -4.5), explores=True),
        lambda: navigator.set_map(TaskConfig(world={"obstacles": TWO_ROOMS["obstacles"]}).world),
        lambda: navigator.set_goal(2, -1, heading=1),
    ):
        change()
        robot.drive(0.5)
    robot.drive(30)
    navigator.route()
    print(controller, navigator.has_arrived, *needed)
"""


def test_nothing_is_compiled_or_loaded_after_the_first_goal():
    done = run([sys.executable, "-c", DRIVE], cwd=ROOT / "tests")
    assert done.stdout == "navigate-jackal True\ndwa True\nmppi True\n", done.stderr
