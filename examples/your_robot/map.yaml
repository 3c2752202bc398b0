# A made-up laboratory, in the format that Nav2's map_saver writes.
image: map.pgm
mode: trinary
resolution: 0.05
origin: [-0.5, -0.5, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.25
