"""Input past a stated limit is refused, with the limit."""

import pytest

from oa_rl_core.config.world import World
from oa_rl_core.config.world_files.loading import load_world
from oa_rl_core.errors import InputError


def test_a_yaml_alias_bomb_is_refused(tmp_path):
    lines = ["a0: &a0 [1]", *(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]" for n in range(1, 20))]
    (file := tmp_path / "bomb.yaml").write_text("\n".join(lines))
    with pytest.raises(InputError, match="aliases counted"):
        load_world(file)


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("long.yaml", "#" * 2_000_001, "2,000,000 bytes"),
        ("wide.yaml", "starts: [" + "1," * 500_001 + "]", "500,000 values"),
        ("long.sdf", " " * 30_000_001, "30,000,000 bytes"),
        ("wide.sdf", "<sdf>" + "<a/>" * 500_000 + "</sdf>", "500,000 elements"),
    ],
    ids=lambda value: value[:10],
)
def test_a_file_past_a_limit_is_refused(name, content, limit, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}: .*{limit}"):
        load_world(tmp_path / name)


def test_a_world_has_at_most_5000_obstacles():
    with pytest.raises(InputError, match=r"obstacles: .*5000"):
        World.parse({"obstacles": [{"shape": "cylinder", "at": [0, 0], "radius": 1}] * 5001})
