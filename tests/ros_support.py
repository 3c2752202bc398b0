"""A node in the test's own process, to watch and prod a graph with."""

import collections
import contextlib
import gc
import threading
import time

import rclpy
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from std_srvs.srv import Trigger
from support import wait_until

from oa_rl.processes import start_node
from oa_rl_nodes.middleware import configure_middleware


class Probe:
    def __init__(self, node):
        self.node, self.heard, self._clients = node, collections.defaultdict(list), {}

    def watch(self, topic, qos=qos_profile_sensor_data):
        """Keep (time of arrival, message) pairs."""
        kept = self.heard[topic.name]
        self.node.create_subscription(
            topic.message_type, topic.name, lambda m: kept.append((time.time(), m)), qos
        )
        return kept

    def call(self, name, kind=Trigger, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        for _ in range(4):  # A reply is lost if the server has not yet discovered the client.
            assert self._clients[name].wait_for_service(90)
            answer, deadline = (
                self._clients[name].call_async(kind.Request(**fields)),
                time.time() + 3,
            )
            wait_until(lambda: answer.done() or time.time() > deadline)  # noqa: B023
            if answer.done():
                return answer.result()
        raise TimeoutError(name)

    def set_parameter(self, node, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        assert (
            self.call(f"{node}/set_parameters", SetParameters, parameters=parameters)
            .results[0]
            .successful
        )


@contextlib.contextmanager
def probing(namespace):
    gc.freeze()  # A collection of all that pytest holds would delay the probe, and so its times.
    configure_middleware()
    rclpy.init(context=(context := rclpy.Context()))
    node = rclpy.create_node("probe", namespace=namespace, context=context)
    executor, done = SingleThreadedExecutor(context=context), threading.Event()
    executor.add_node(node)

    def spin():
        while not done.is_set():
            executor.spin_once(0.05)

    (spinner := threading.Thread(target=spin)).start()
    try:
        yield Probe(node)
    finally:
        gc.unfreeze()
        done.set()
        spinner.join()
        executor.shutdown()
        node.destroy_node()
        rclpy.shutdown(context=context)


@contextlib.contextmanager
def processes_of(graph):
    """Each node as a process that nothing supervises, so that a test can end any one of them."""
    processes = {node.name: start_node(node, graph.namespace) for node in graph.nodes}
    try:
        yield processes
    finally:
        for process in processes.values():
            process.kill()
            process.wait()
        graph.close()
