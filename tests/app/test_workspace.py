import os
import shutil
import sys
import tomllib

import pytest
from support import ROOT, run

from oa_rl.cli import main


def test_the_version_is_printed(capsys):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"oa-rl {version}\n"


@pytest.mark.colcon
def test_colcon_builds_an_install_that_stands_without_the_sources(tmp_path):
    sources, install = tmp_path / "workspace", tmp_path / "install"
    unwanted = shutil.ignore_patterns(".*", "build", "install", "log", "*.egg-info", "__pycache__")
    for folder in ("src", "launch", "worlds", "models", "config", "policies"):
        shutil.copytree(ROOT / folder, sources / folder, symlinks=True, ignore=unwanted)
    for file in ("colcon.meta", "pyproject.toml"):
        shutil.copy(ROOT / file, sources)
    # The same Python by another path shows which one the programs are tied to.
    (sources / ".venv").symlink_to(sys.prefix)
    done = run([sys.executable, "-m", "colcon", "build", "--install-base", install], cwd=sources)
    assert done.returncode == 0, done.stderr
    for program in ("oa_rl/bin/oa-rl", "oa_rl_nodes/lib/oa_rl_nodes/control_agent"):
        assert f"{sources}/.venv/bin/python" in (install / program).read_text()
    shutil.rmtree(sources)
    sources.mkdir()
    (sources / ".venv").symlink_to(sys.prefix)

    assert (install / "oa_rl/share/oa_rl/launch/train.launch.py").is_file()
    assert os.access(install / "oa_rl_nodes/lib/oa_rl_nodes/control_agent", os.X_OK)
    script = (
        f'source install/setup.bash && "{sys.executable}" -c "import oa_rl_core; print(oa_rl_core)"'
        " && oa-rl train --episodes 20 --out run && oa-rl eval pioneer3dx --episodes 1"
    )
    done = run(["bash", "-c", script], cwd=tmp_path)
    assert str(install) in done.stdout
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "run/report.html").is_file()
