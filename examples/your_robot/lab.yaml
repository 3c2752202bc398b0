map: map.yaml
distance: [4, 10]  # The shortest and longest route, in metres.
moving:
  - {count: 3}     # People, who walk about and give way to the robot.
