"""A route planner on a thread of its own, so that a command never waits for a search."""

import functools
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from oa_rl_core.geometry import Pose
from oa_rl_core.navigation.floor_plan import FloorPlan
from oa_rl_core.navigation.route_planner import RoutePlanner, Sighting
from oa_rl_core.planning.occupancy import Occupancy
from oa_rl_core.planning.route import RouteMap

PLANNING = "the route is being planned"


class BackgroundPlanner:
    """It answers with the last finished result. A scan that comes while it is busy is skipped."""

    def __init__(self, planner: RoutePlanner) -> None:
        self._planner, self._thread = planner, ThreadPoolExecutor(1)
        self._changes: list[Callable[[], None]] = []
        self._running: Future[tuple[str, RouteMap]] | None = None
        self._is_result_wanted, self._failure = False, PLANNING
        self.routes = self._copy = self._searched = planner.routes

    @property
    def grid(self) -> Occupancy:
        """For display only: the thread may be changing it."""
        return self._planner.grid

    def forget(self) -> None:
        self._changes.append(self._planner.forget)

    def set_floor_plan(self, plan: FloorPlan) -> None:
        # Only the newest matters, and a robot may stand idle for hours while its map grows.
        setter = self._planner.set_floor_plan
        self._changes = [c for c in self._changes if getattr(c, "func", None) != setter]
        self._changes.append(functools.partial(setter, plan))

    def set_goal(self, goal: tuple[float, float]) -> None:
        self._changes.append(functools.partial(self._planner.set_goal, goal))
        self._is_result_wanted, self._failure = False, PLANNING

    def update(self, sighting: Sighting | None, pose: Pose, now: float) -> str:
        if self._running and not self._running.done():
            return self._failure
        if self._running and self._is_result_wanted:
            self._failure, self.routes = self._running.result()
        changes, self._changes, self._is_result_wanted = self._changes, [], True
        self._running = self._thread.submit(self._work, changes, sighting, pose, now)
        return self._failure

    def _work(
        self, changes: list[Callable[[], None]], sighting: Sighting | None, pose: Pose, now: float
    ) -> tuple[str, RouteMap]:
        for change in changes:
            change()
        failure, routes = self._planner.update(sighting, pose, now), self._planner.routes
        if routes is not self._searched:  # The next search will overwrite its arrays.
            self._searched = routes
            self._copy = routes._replace(
                distances=routes.distances.copy(), moves=routes.moves.copy()
            )
        return failure, self._copy
