PYTHON ?= python3
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))

# The ROS wheels and Gazebo's bindings are built for this platform alone.
HAS_BINARIES := $(filter Linux-x86_64,$(shell uname -s)-$(shell uname -m))
# The wheels must never shadow a ROS 2 that has been sourced.
ROS_WHEELS := $(if $(HAS_BINARIES),$(if $(ROS_DISTRO),,ros))
HAS_GAZEBO := $(and $(HAS_BINARIES),$(CONDA))
# Message packages that the wheels lack are built for the tests, given g++ and Python's headers.
HAS_MESSAGES := $(and $(ROS_WHEELS),$(shell command -v g++),$(wildcard $(shell \
	$(or $(wildcard .venv/bin/python),$(PYTHON)) -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h))
HAS_BROWSER := $(and $(shell command -v chromium),$(shell command -v chromedriver))

PIP := .venv/bin/python -m pip install --quiet --constraint constraints.txt
IN_GAZEBO := "$(CONDA)" run $(if $(filter %/conda,$(CONDA)),--no-capture-output) --prefix ./.gazebo
comma := ,

# Only the tests, and the processes that they start, find the built messages.
WITH_MESSAGES := $(if $(HAS_MESSAGES),PYTHONPATH="$(CURDIR)/.messages$${PYTHONPATH:+:$$PYTHONPATH}" \
	LD_LIBRARY_PATH="$(CURDIR)/.messages/lib$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}")
# --require turns a skip into a failure: what has been installed must be tested.
PYTEST := -m pytest $(if $(HAS_BINARIES),--require=ros) $(if $(HAS_MESSAGES),--require=messages)
TEST := $(WITH_MESSAGES) .venv/bin/python $(PYTEST) --require=colcon $(if $(HAS_BROWSER),--require=browser)
TEST_IN_GAZEBO := $(WITH_MESSAGES) $(IN_GAZEBO) python $(PYTEST) --require=gazebo
# In the files' order, the slow tests come first and the workers end together.
SIDE_BY_SIDE := --numprocesses=auto --maxprocesses=4 --dist=loadscope --no-loadscope-reorder

# The tests start hundreds of Pythons, and each would otherwise parse all of the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: train test lint gazebo messages bench bench-navigate bench-thesis scores descriptions

train: .venv/.base
	.venv/bin/oa-rl train --actions 6 --transfer pt_pr

# Tests in real time come last. Those that time a stop, or render, have the machine to themselves.
test: .venv/.test $(if $(HAS_GAZEBO),.gazebo/.ready) $(if $(HAS_MESSAGES),messages)
	$(TEST) $(SIDE_BY_SIDE) -m "not realtime $(if $(HAS_GAZEBO),and not gazebo)"
	$(if $(HAS_GAZEBO),$(TEST_IN_GAZEBO) $(SIDE_BY_SIDE) -m "gazebo and not realtime")
	$(TEST) $(SIDE_BY_SIDE) -m "realtime and not (deadlines or gazebo)"
	$(if $(HAS_GAZEBO),$(TEST_IN_GAZEBO),$(TEST)) -m "deadlines or (realtime and gazebo)"

lint: .venv/.lint
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

gazebo: .gazebo/.ready

# The script keeps what is up to date. One build serves both environments if their Pythons match.
messages: .venv/.test $(if $(HAS_GAZEBO),.gazebo/.ready)
	$(if $(HAS_MESSAGES),,$(error The messages need x86-64 Linux, g++ and Python's headers, and no sourced ROS 2))
	.venv/bin/python tests/messages/build.py .messages
	$(if $(HAS_GAZEBO),.gazebo/bin/python tests/messages/build.py .messages)

BENCH := .venv/bin/python -m benchmarks

bench: bench-navigate bench-thesis

bench-navigate: .venv/.bench .jaxnav/.ready $(if $(HAS_MESSAGES),messages)
	for name in simulators trainers navigator_costs; do $(BENCH).$$name || exit; done
	$(if $(HAS_BINARIES),$(WITH_MESSAGES) $(BENCH).deployed_navigator)

bench-thesis: .venv/.bench $(if $(HAS_GAZEBO),.gazebo/.ready)
	for name in learning irsim_peer worlds commands study qlambda; do $(BENCH).$$name || exit; done
	$(if $(HAS_BINARIES),$(BENCH).latency)
	$(if $(HAS_GAZEBO),$(IN_GAZEBO) python -m benchmarks.gazebo,@echo "Gazebo left out: see make gazebo")

scores: .venv/.base
	for name in navigation people; do $(BENCH).$$name || exit; done

descriptions: .venv/.base
	.venv/bin/python -m oa_rl_gazebo.descriptions

.venv/.base: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv $(if $(ROS_DISTRO),--system-site-packages) .venv
	$(PIP) --editable .
	touch $@

.venv/.test: .venv/.base
	$(PIP) --editable ".[test,colcon$(if $(ROS_WHEELS),$(comma)ros$(comma)messages)]"
	touch $@

.venv/.bench: .venv/.test
	$(PIP) --editable ".[bench]"
	touch $@

# jaxmarl needs an older Gymnasium than the project's, so it has an environment of its own.
.jaxnav/.ready: benchmarks/jaxnav-requirements.txt
	$(PYTHON) -m venv --clear .jaxnav
	.jaxnav/bin/python -I -m pip install --quiet --requirement $<
	touch $@

.venv/.lint: .venv/.base
	$(PIP) --editable ".[lint]"
	touch $@

.gazebo/conda-meta/.solved: environment.yml
	$(if $(HAS_GAZEBO),,$(error Gazebo needs x86-64 Linux, and micromamba, mamba or conda on the PATH))
	rm -rf .gazebo
	"$(CONDA)" env create --yes --quiet --prefix ./.gazebo --file environment.yml
	touch $@

# conda-forge's builds of the compiled libraries stay; pip adds the rest.
# The ROS wheels restart every Python, which would abort the one inside `gz sim`: it has no argv.
.gazebo/.ready: .gazebo/conda-meta/.solved pyproject.toml constraints.txt
	grep -vE '^(numba|numpy|opencv|scipy|torch)' constraints.txt > .gazebo/constraints.txt
	.gazebo/bin/python -m pip install --quiet --constraint .gazebo/constraints.txt \
		--editable ".[test$(if $(ROS_WHEELS),$(comma)ros)]"
	echo 'import os, sys; sys.orig_argv or os.environ.update(_ROS_WHEELS_BOOTSTRAP_COMPLETE="1")' \
		> "$$(.gazebo/bin/python -c 'import site; print(site.getsitepackages()[0])')/inside_gz.pth"
	touch $@
