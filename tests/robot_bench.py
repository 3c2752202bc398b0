"""A robot's graph against the stand-in driver, with a probe on its topics."""

import contextlib
import time

from support import wait_until

from oa_rl.graph import rehearsal_graph
from oa_rl.processes import start_node


class Bench:
    def __init__(self, graph, processes, probe, driver):
        from oa_rl_nodes import topics
        from oa_rl_nodes.driver_link import bumper_topic, command_topic

        self.graph, self.processes, self.probe = graph, processes, probe
        self.commands = probe.watch(command_topic(driver))
        self.statuses = probe.watch(topics.GATE_STATUS)
        self.episodes = probe.watch(topics.EPISODE_STATUS)
        self.inputs = {
            "scan": probe.watch(topics.SCAN),
            "sectors": probe.watch(topics.SECTORS),
            "camera": probe.watch(topics.GOAL_STRIPS),
            "odometry": probe.watch(topics.ODOMETRY),
            "agent": probe.watch(topics.PROPOSED_COMMAND),
        }
        self.inputs |= {
            bumper.topic: probe.watch(bumper_topic(bumper)) for bumper in driver.bumpers
        }

    def moves(self, since=0):
        from oa_rl_nodes.driver_link import read_command

        return [at for at, command in self.commands if at > since and any(read_command(command))]

    def refusal(self):
        answer = self.probe.call("start")
        assert not answer.success
        return answer.message

    def drive(self):
        """Start until the robot moves: a node that was killed takes a while to come back."""

        def is_driving():
            self.probe.call("stop")
            began, has_started = time.time(), self.probe.call("start").success
            time.sleep(0.3)
            # The probe may find a restarted node later than the gate does.
            watched = [self.episodes, *self.inputs.values()]
            is_watched = all(heard and heard[-1][0] > began for heard in watched)
            return has_started and is_watched and len(self.moves(began)) > 8

        wait_until(is_driving, 60)

    def cause(self):
        return self.statuses[-1][1].status[0].message

    def halted_at(self):
        """When the first zero after the last motion arrived."""
        wait_until(lambda: self.cause() != "driving" and self.commands[-1][0] > self.moves()[-1], 5)
        last_move = self.moves()[-1]
        return next(at for at, _ in self.commands if at > last_move)

    def last_stamp(self, name, before):
        stamps = [message.header.stamp for at, message in self.inputs[name] if at < before]
        return stamps[-1].sec + stamps[-1].nanosec / 1e9

    def restart(self, name):
        self.processes[name].wait()
        self.processes[name] = start_node(
            next(n for n in self.graph.nodes if n.name == name), self.graph.namespace
        )


@contextlib.contextmanager
def bench_for(plan):
    from ros_support import probing, processes_of

    graph = rehearsal_graph(plan, results=None)
    with processes_of(graph) as processes, probing(graph.namespace) as probe:
        yield Bench(graph, processes, probe, plan.driver)
