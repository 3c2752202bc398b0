"""image -> goal_strips"""

from sensor_msgs.msg import Image

from oa_rl_core.perception import count_goal_pixels, goal_strip
from oa_rl_nodes import topics
from oa_rl_nodes.messages import read_rgb, strips_message
from oa_rl_nodes.shell import Shell, run_node


class GoalDetector(Shell):
    def __init__(self) -> None:
        super().__init__("goal_detector")
        self._perception = self.perception(
            "strips", "min_goal_pixels", "goal_hsv_low", "goal_hsv_high"
        )
        self._send = self.sender(topics.GOAL_STRIPS)
        self.listen(topics.IMAGE, self._detect)

    def _detect(self, image: Image) -> None:
        settings = self._perception
        counts = count_goal_pixels(read_rgb(image), settings.goal_hsv_low, settings.goal_hsv_high)
        strip = goal_strip(counts, settings.strips, settings.min_goal_pixels)
        self._send(strips_message(image.header, strip, settings.strips))


def main() -> None:
    run_node(GoalDetector)


if __name__ == "__main__":
    main()
