# Gazebo and the compiled dependencies. `make gazebo` creates it in .gazebo and adds the rest with pip.
name: oa_rl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - gz-sim=10.1
  - gz-transport-python
  - gz-msgs-python
  - gz-math-python
  - sdformat-python
  - mesalib
  - pytorch=2.10=cpu*
  - py-opencv=4.13
  - numba=0.68
  - scipy=1.17
  - pip
