"""Rehearsals in worlds that are sampled, and what the robot's nodes tell their operator."""

import json

import numpy as np
import pytest
from support import OA_RL, run, wait_until

from oa_rl.deployment import plan_rehearsal
from oa_rl.graph import Graph
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.worlds.sampler import UNTIL_IT_FITS, build_sampler, sample_episode

pytestmark = pytest.mark.ros
ROOM = {
    "obstacles": [
        *({"shape": "box", "at": [3, y], "size": [6.1, 0.1], "height": 2} for y in (0, 5)),
        *({"shape": "box", "at": [x, 2.5], "size": [0.1, 5.1], "height": 2} for x in (0, 6)),
    ],
    "area": [[0, 0], [6, 5]],
    "distance": [3, 4],
}


def plan_in(world):
    options = {"policy": "pioneer3dx", "driver": "rosaria2", "sim": "embedded", "world": world}
    return plan_rehearsal(options)


@pytest.mark.parametrize("world", [ROOM, "random"], ids=["room", "random"])
def test_the_stand_in_plays_the_episodes_of_an_evaluation(world):
    from ros_support import probing, processes_of
    from std_msgs.msg import UInt32

    from oa_rl_nodes import topics
    from oa_rl_nodes.stand_in_driver import NEXT_EPISODE, TRUE_EPISODE

    plan = plan_in(world)
    config, graph = plan.config, Graph(plan)
    simulator, sampler = EmbeddedSimulator(config), build_sampler(config, config.seed)
    graph.add("stand_in_driver", "oa_rl.stand_in")
    with processes_of(graph), probing(graph.namespace) as probe:
        scans, placed = probe.watch(topics.SCAN), probe.watch(TRUE_EPISODE)
        request = probe.node.create_publisher(UInt32, NEXT_EPISODE.name, 1)

        def scan_in(episode):
            def is_placed():
                return placed and placed[-1][1].data == episode

            wait_until(lambda: is_placed() or request.publish(UInt32(data=episode)))
            scans.clear()
            wait_until(lambda: len(scans) > 1)
            return np.minimum(scans[-1][1].ranges, 8)

        for episode in (3, 0, 1):
            start = sample_episode(sampler, episode, UNTIL_IT_FITS)
            expected = np.minimum(simulator.reset(start, Episode(config.seed, episode)).ranges, 8)
            # The laser's noise differs, and at the end of its range so may a beam or two.
            assert np.sum(np.abs(scan_in(episode) - expected) > 0.15) <= 2


@pytest.mark.realtime
def test_a_rehearsal_reaches_a_sampled_goal(tmp_path):
    (world := tmp_path / "room.yaml").write_text(json.dumps(ROOM | {"distance": [1.5, 2]}))
    options = ["--driver", "rosaria2", "--sim", "embedded", "--world", world, "--episodes", 1]
    done = run([*OA_RL, "rehearse", "pioneer3dx", *options, "--json"])
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["goals"], result["contacts"]) == (1, 0), result


@pytest.mark.realtime
def test_a_rehearsal_that_cannot_start_gives_the_gate_s_reason(tmp_path, capfd):
    from ros_support import processes_of

    graph = Graph(plan_in("thesis"))
    graph.add("stand_in_driver", "oa_rl.stand_in")
    graph.add("safety_gate")
    graph.add("rehearser", results=tmp_path / "results.json", seconds_to_start=8.0)
    with processes_of(graph) as processes:
        assert processes["rehearser"].wait(60) == 1
    error = next(line for line in capfd.readouterr().err.splitlines() if line.startswith("error"))
    assert "could not start rehearsal 1: the gate refused" in error
    assert "no agent is running" in error


def test_the_lens_s_width_is_logged_with_its_source(capfd):
    from ros_support import probing, processes_of
    from sensor_msgs.msg import CameraInfo

    graph, log = Graph(plan_in("thesis")), []
    graph.add("goal_detector")
    with processes_of(graph), probing(graph.namespace) as probe:
        camera = probe.node.create_publisher(CameraInfo, "camera_info", 1)

        def wait_for_line(fx, fy, line):
            def is_logged():
                camera.publish(CameraInfo(width=640, k=[fx, 0, 320, 0, fy, 240, 0, 0, 1]))
                log.append(capfd.readouterr().err)
                return line in "".join(log)

            wait_until(is_logged)

        profile = "58.0 degrees wide, from the robot's profile: camera_info holds"
        wait_for_line(0, 0, f"{profile} no calibration")
        wait_for_line(320, 320, "90.0 degrees wide, from camera_info")
        wait_for_line(438.783367, 437.302876, f"{profile} usb_cam's sample")
