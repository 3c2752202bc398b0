"""scan -> sectors"""

import math

from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.errors import InputError
from oa_rl_core.perception.mounting import mounted, policy_sectors
from oa_rl_nodes import topics
from oa_rl_nodes.base_node import BaseNode, run_node
from oa_rl_nodes.messages import LASER_FRAME, scan_message


class LaserDownsampler(BaseNode):
    def __init__(self) -> None:
        super().__init__("laser_downsampler")
        config, driver = self.run_config(), self.driver()
        self._perception, self._robot = config.perception, config.robot
        self._mounting = driver.laser if driver else LaserMounting()
        self._laser = self._mounting.position_on(self._robot)
        self._send = self.sender(topics.SECTORS)
        self.listen(topics.SCAN, self.downsample)

    def downsample(self, message: LaserScan) -> None:
        count, max_range = self._perception.sectors, self._perception.max_range
        scan = mounted(message, self._mounting)
        try:
            sectors = policy_sectors(scan, self._robot, self._laser, count, max_range)
        except InputError as error:
            self.get_logger().error(str(error), throttle_duration_sec=5)
            return
        # A scan with a beam down the middle of each sector, swept from the left.
        header, width = Header(stamp=message.header.stamp, frame_id=LASER_FRAME), math.pi / count
        self._send(scan_message(header, sectors, (math.pi - width) / 2, -width, (0.0, max_range)))


def main() -> None:
    run_node(LaserDownsampler)


if __name__ == "__main__":
    main()
