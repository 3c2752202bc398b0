# The second stage of the shipped Jackal's training. Fewer crowds let it refine its driving indoors.
#   oa-rl train --task navigate --robot jackal --steps 36000000 --out runs/first_stage
#   oa-rl train --config config/navigate-jackal.yaml --source runs/first_stage
task: navigate
robot: jackal
transfer: pt
steps: 7000000
world: {name: generated, generate: [caves, caves, flats, flats, corridors, halls, offices, crowds]}
