#!/usr/bin/env bash
set -e
# The robot's driver brings the bumper types: mount its workspace's install folder at /opt/driver.
for setup in /opt/ros/jazzy/setup.bash /opt/driver/local_setup.bash /opt/oa_rl/install/local_setup.bash; do
  # shellcheck disable=SC1090
  if [[ -f $setup ]]; then source "$setup"; fi
done
exec "$@"
