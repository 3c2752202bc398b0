"""image -> goal_strips, goal_image; and on a robot, goal_position"""

import posixpath

import cv2
import numpy as np
from sensor_msgs.msg import CameraInfo, Image

from oa_rl_core.arrays import Pixels
from oa_rl_core.errors import InputError
from oa_rl_core.perception import NOT_SEEN, goal_strip
from oa_rl_core.perception.blob import goal_blob, sight
from oa_rl_core.perception.goal import colour_mask, count_columns
from oa_rl_core.perception.images import as_seen_by, calibrated_field_of_view, decode
from oa_rl_nodes import topics
from oa_rl_nodes.base_node import BaseNode, run_node
from oa_rl_nodes.messages import image_message, sighting_message, strips_message


class GoalDetector(BaseNode):
    def __init__(self) -> None:
        super().__init__("goal_detector")
        cv2.setNumThreads(0)  # Its idle threads spin, and take a core from the other nodes.
        self._config, self._driver = self.run_config(), self.driver()
        self._send_strips = self.sender(topics.GOAL_STRIPS)
        self._send_position = self.sender(topics.GOAL_POSITION) if self._driver else None
        self._annotated = self.publisher_of(topics.GOAL_IMAGE)
        self._field_of_view, self._logged_lens = self._config.robot.camera.field_of_view, ""
        if self._driver and (lens := self._driver.camera.field_of_view):
            self._use_lens(lens, "the preset's camera.field_of_view")
        elif self._driver:
            name = posixpath.join(posixpath.dirname(self._driver.camera.topic), "camera_info")
            self._use_trained_lens(f"nothing has come on {name} yet")
            calibration = topics.Topic(name, CameraInfo)
            self.listen(calibration, lambda info: self._note_calibration(name, info))
        self.listen(topics.IMAGE, self.detect)

    def _note_calibration(self, topic: str, info: CameraInfo) -> None:
        try:
            self._use_lens(calibrated_field_of_view(info.width, info.k), topic)
        except InputError as error:
            self._use_trained_lens(f"{topic} {error}; set camera.field_of_view in the preset")

    def _use_trained_lens(self, reason: str) -> None:
        self._use_lens(self._config.robot.camera.field_of_view, f"the robot's profile: {reason}")

    def _use_lens(self, degrees: float, source: str) -> None:
        self._field_of_view = degrees
        line = f"the lens is taken to be {degrees:.1f} degrees wide, from {source}"
        if line != self._logged_lens:
            self._logged_lens = line
            self.say(line)

    def detect(self, image: Image) -> None:
        config, perception = self._config, self._config.perception
        try:
            rgb = decode(image.data, image.width, image.height, image.step, image.encoding)
        except InputError as error:
            self.get_logger().error(str(error), throttle_duration_sec=5)
            return
        camera, driver = config.robot.camera, self._driver
        view = as_seen_by(camera, rgb, self._field_of_view)
        if driver:
            mask = goal_blob(view, driver.goal.hsv_low, driver.goal.hsv_high, config)
        else:
            mask = colour_mask(view, perception.goal_hsv_low, perception.goal_hsv_high)
        counts = count_columns(mask)
        strip = goal_strip(counts, perception.strips, perception.min_goal_pixels)
        self._send_strips(strips_message(image.header, strip, perception.strips))
        if self._send_position:
            sighting = sight(counts, camera, config.world.goal.radius)
            self._send_position(sighting_message(image.header.stamp, sighting))
        if self._annotated.get_subscription_count():
            self._annotated.publish(image_message(image.header, self._annotate(view, mask, strip)))

    def _annotate(self, view: Pixels, mask: Pixels, strip: int) -> Pixels:
        """Tint what counts as the goal, rule the strips, and mark the chosen one."""
        strips = self._config.perception.strips
        edges = np.arange(strips + 1) * view.shape[1] // strips
        view[mask > 0] = view[mask > 0] // 2 + np.array((127, 0, 127), np.uint8)
        view[:, edges[1:-1]] = 255
        if strip != NOT_SEEN:
            view[:12, edges[strip] : edges[strip + 1]] = (0, 200, 90)
        return view


def main() -> None:
    run_node(GoalDetector, carries_images=True)


if __name__ == "__main__":
    main()
