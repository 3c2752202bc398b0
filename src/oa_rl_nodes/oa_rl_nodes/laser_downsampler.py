"""scan -> sectors"""

import math

from sensor_msgs.msg import LaserScan

from oa_rl_core.perception import sector_ranges
from oa_rl_nodes import topics
from oa_rl_nodes.messages import scan_message
from oa_rl_nodes.shell import Shell, run_node


class LaserDownsampler(Shell):
    def __init__(self) -> None:
        super().__init__("laser_downsampler")
        self._perception = self.perception("sectors", "max_range")
        self._send = self.sender(topics.SECTORS)
        self.listen(topics.SCAN, self._downsample)

    def _downsample(self, scan: LaserScan) -> None:
        count, max_range = self._perception.sectors, self._perception.max_range
        sectors = sector_ranges(
            scan.ranges,
            scan.angle_min,
            scan.angle_increment,
            scan.range_min,
            scan.range_max,
            sectors=count,
            max_range=max_range,
        )
        # A scan with a beam down the middle of each sector, swept from the left.
        width = math.pi / count
        self._send(
            scan_message(scan.header, sectors, (math.pi - width) / 2, -width, (0.0, max_range))
        )


def main() -> None:
    run_node(LaserDownsampler)


if __name__ == "__main__":
    main()
