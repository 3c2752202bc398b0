# Each service has a profile, so that a bare `docker compose up` starts nothing.
name: oa_rl
services:
  simulation:
    profiles: [simulation]
    build: {context: .., dockerfile: docker/Dockerfile, target: simulation}
    environment: {ROS_AUTOMATIC_DISCOVERY_RANGE: LOCALHOST}
    volumes: ["../runs:/data/runs"]
    shm_size: 512m
    init: true
    stop_signal: SIGINT
    stop_grace_period: 40s

  robot:
    profiles: [robot]
    build: {context: .., dockerfile: docker/Dockerfile, target: robot}
    command:
      - ros2
      - launch
      - oa_rl
      - deploy.launch.py
      - policy:=${POLICY:-pioneer3dx}
      - driver:=${DRIVER:-rosaria2}
    network_mode: host
    environment: [ROS_DOMAIN_ID]
    volumes:
      - ../runs:/data/runs
      - ${DRIVER_INSTALL:-/opt/driver}:/opt/driver:ro
    init: true
    stop_signal: SIGINT
    stop_grace_period: 40s
