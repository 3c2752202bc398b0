# What the thesis leaves open, against its six experiments without transfer, on seeds of their own.
name: Calibration
scenarios: [100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113]
grid:
  robot.full_speed: [1.6, 2.0, 2.4, 2.8, 3.2]
  robot.camera.field_of_view: [58, 90]
  actions: [2, 3, 6]
  transfer: [base, r]
