"""A study's folder notices an edit to a user's learner."""

import json
import sys
from importlib.metadata import EntryPoint

import pytest

from oa_rl_core.config.run import load_config
from oa_rl_core.errors import InputError
from oa_rl_core.studies.folder import StudyFolder

LEARNER = "from oa_rl_core.learning.agent import Learner\nclass Mine(Learner): ...\n"
LAYOUTS = {  # The last file is the one that is edited.
    "module": {"mine.py": LEARNER},
    "package": {"mine/__init__.py": LEARNER, "mine/network.py": ""},
    "base": {"mine.py": "import base\nclass Mine(base.Mine): ...\n", "base.py": LEARNER},
}


@pytest.fixture(params=LAYOUTS)
def source(request, tmp_path, monkeypatch):
    for name, text in LAYOUTS[request.param].items():
        (file := tmp_path / name).parent.mkdir(exist_ok=True)
        file.write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(
        "oa_rl_core.learning.learners.entry_points",
        lambda group: [EntryPoint("mine", "mine:Mine", group)],
    )
    yield file
    for module in ("mine", "base"):
        sys.modules.pop(module, None)


def test_an_edited_learner_is_refused_unless_no_digest_was_stored(source, tmp_path):
    folder, configs = StudyFolder(tmp_path / "out"), [load_config(), load_config(learner="mine")]
    folder.create(manifest := folder.check_settings({}, configs))
    assert folder.check_settings({}, configs) == manifest

    source.write_text(source.read_text() + "GAMMA = 0.9\n")
    with pytest.raises(InputError, match="the code of the learner 'mine' has changed"):
        folder.check_settings({}, configs)

    stored = json.loads(manifest)
    assert list(stored.pop("learners")) == ["mine"]
    folder.create(json.dumps(stored).encode())
    folder.check_settings({}, configs)
