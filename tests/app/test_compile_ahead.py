import psutil

from oa_rl.compile_ahead import navigator_compiled_meanwhile
from oa_rl_core import compile_cache
from oa_rl_core.jit import compiled


def test_a_helper_starts_only_when_something_is_compiled_and_ends_with_the_block(
    monkeypatch, tmp_path
):
    monkeypatch.setattr(compile_cache, "_FOLDERS", [tmp_path])
    children = psutil.Process().children
    before = set(children())
    with navigator_compiled_meanwhile():
        assert set(children()) == before
    assert not compile_cache.on_first_miss
    with navigator_compiled_meanwhile():
        assert compiled(lambda number: number + 1)(1) == 2
        (helper,) = set(children()) - before
    assert not helper.is_running()
