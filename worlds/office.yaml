# An office of 300 m², with eight rooms, in which ten people walk about and yield to the robot.
name: office
distance: [6, 20]
moving:
  - {kind: person, count: 10, speed: [0.5, 1.4]}
obstacles:
  # The outer walls.
  - {shape: box, at: [10, 0], size: [20.1, 0.1], height: 2}
  - {shape: box, at: [10, 15], size: [20.1, 0.1], height: 2}
  - {shape: box, at: [0, 7.5], size: [0.1, 15.1], height: 2}
  - {shape: box, at: [20, 7.5], size: [0.1, 15.1], height: 2}
  # Two corridors, 2 m wide, and their doors of 1 m.
  - {shape: box, at: [1.225, 6.45], size: [2.55, 0.1], height: 2}
  - {shape: box, at: [4.5, 6.45], size: [2, 0.1], height: 2}
  - {shape: box, at: [7.75, 6.45], size: [2.5, 0.1], height: 2}
  - {shape: box, at: [11, 6.45], size: [2, 0.1], height: 2}
  - {shape: box, at: [0.725, 8.55], size: [1.55, 0.1], height: 2}
  - {shape: box, at: [5.5, 8.55], size: [6, 0.1], height: 2}
  - {shape: box, at: [10.75, 8.55], size: [2.5, 0.1], height: 2}
  - {shape: box, at: [15.25, 6.45], size: [2.5, 0.1], height: 2}
  - {shape: box, at: [18.775, 6.45], size: [2.55, 0.1], height: 2}
  - {shape: box, at: [15.75, 8.55], size: [3.5, 0.1], height: 2}
  - {shape: box, at: [19.275, 8.55], size: [1.55, 0.1], height: 2}
  - {shape: box, at: [11.95, 0.725], size: [0.1, 1.55], height: 2}
  - {shape: box, at: [11.95, 4.5], size: [0.1, 4], height: 2}
  - {shape: box, at: [14.05, 3.225], size: [0.1, 6.55], height: 2}
  - {shape: box, at: [11.95, 10.5], size: [0.1, 4], height: 2}
  - {shape: box, at: [11.95, 14.275], size: [0.1, 1.55], height: 2}
  - {shape: box, at: [14.05, 9.5], size: [0.1, 2], height: 2}
  - {shape: box, at: [14.05, 13.275], size: [0.1, 3.55], height: 2}
  # Between the rooms.
  - {shape: box, at: [4, 3.225], size: [0.1, 6.55], height: 2}
  - {shape: box, at: [8, 1.225], size: [0.1, 2.55], height: 2}
  - {shape: box, at: [8, 5], size: [0.1, 3], height: 2}
  - {shape: box, at: [5, 9.75], size: [0.1, 2.5], height: 2}
  - {shape: box, at: [5, 13.525], size: [0.1, 3.05], height: 2}
  # Desks, cabinets and a meeting table.
  - {shape: box, at: [1, 1.5], size: [1.6, 0.8], height: 0.75}
  - {shape: box, at: [0.55, 4], size: [0.8, 1.6], height: 0.75}
  - {shape: box, at: [6, 0.55], size: [1.6, 0.8], height: 0.75}
  - {shape: box, at: [4.55, 3], size: [0.8, 1.6], height: 0.75}
  - {shape: box, at: [10, 0.4], size: [2, 0.5], height: 0.75}
  - {shape: box, at: [17, 3], size: [2.8, 1.2], height: 0.75}
  - {shape: box, at: [19.6, 5.5], size: [0.5, 1.2], height: 0.75}
  - {shape: box, at: [2.5, 14.4], size: [3, 0.8], height: 0.75}
  - {shape: box, at: [0.55, 11], size: [0.8, 1.6], height: 0.75}
  - {shape: box, at: [7.8, 12.6], size: [1.6, 1.6], height: 0.75}
  - {shape: box, at: [10.8, 10.4], size: [0.8, 1.6], height: 0.75}
  - {shape: box, at: [17, 14.4], size: [2.4, 0.8], height: 0.75}
  - {shape: box, at: [19.4, 11.5], size: [0.8, 1.6], height: 0.75}
