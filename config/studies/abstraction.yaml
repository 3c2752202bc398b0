# The four operations of Faudzi (2015), in the maze and on the Pioneer.
name: Policy abstraction
protocol: abstraction
scenarios: 14
pioneer:
  source: {actions: 3, replay: true, episodes: 1500}
  target: {actions: 6, world: yard, episodes: 3000}
maze:
  early_episodes: 50
  adaptation_episodes: 200
