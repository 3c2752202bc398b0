import pytest

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.playback.sharing import check_sharing


def test_other_turns_share_fixed_starts_but_not_sampled_ones():
    def pair(world):
        spinning = TaskConfig(world=world, actions=[[0.2, 0.2], [0.2, -0.2]])
        return {"usual": TaskConfig(world=world), "spinning": spinning}

    assert check_sharing(pair("thesis")) == []
    with pytest.raises(InputError, match=r"usual and spinning cannot share .* tightest turns"):
        check_sharing(pair("random"))


def test_each_keeps_its_own_limit_with_a_remark():
    tasks = {"a": TaskConfig(), "b": TaskConfig(rules={"max_steps": 50})}
    assert check_sharing(tasks) == ["Each keeps its own limit: 100 steps for a, 50 steps for b."]
