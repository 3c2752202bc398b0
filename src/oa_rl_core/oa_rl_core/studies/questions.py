"""The thesis's five research questions (section 2.14), as findings that a test can decide.

Its own rule (section 6.1) is used: an algorithm speeds learning up if it is better initially or
finally. A source's episodes are charged. Two of the thesis's answers, both with six actions, are
inferred from its data, having no table: that pt speeds learning up, and that pt_pr beats pt.
"""

from typing import NamedTuple

from oa_rl_core.studies.comparisons import PHASES, Phase


class Finding(NamedTuple):
    """A claim that `better` beats all of `worse` in a phase, or declines if `worse` is empty."""

    actions: int
    better: str
    worse: tuple[str, ...]
    in_thesis: bool
    phases: tuple[Phase, ...] = PHASES

    @property
    def statement(self) -> str:
        if not self.worse:
            return f"{self.better} ends below its own start"
        verbs: dict[object, str] = {("initial",): "starts above", ("final",): "ends above"}
        verb = verbs.get(self.phases, "speeds learning up over")
        return f"{self.better} {verb} {' and '.join(self.worse)}"


def _ends_above(actions: int, better: str, worse: str, in_thesis: bool = True) -> Finding:
    return Finding(actions, better, (worse,), in_thesis, ("final",))


QUESTIONS = {
    "Does replay speed up learning?": [
        *(Finding(actions, "r", ("base",), True) for actions in (2, 3, 6)),
        *(_ends_above(actions, "r", "base") for actions in (2, 3)),
        _ends_above(6, "base", "r"),
    ],
    "Does policy transfer speed up learning?": [
        *(Finding(actions, "pt", ("base",), True) for actions in (3, 6)),
        Finding(6, "pt", (), True),
    ],
    "Does policy reuse speed up learning?": [
        Finding(actions, "pr", ("base",), True) for actions in (3, 6)
    ],
    "Are transfer and reuse together faster than either alone?": [
        Finding(3, "pt_pr", ("pt", "pr"), False),
        Finding(6, "pt_pr", ("pt", "pr"), True),
    ],
    "Are transfer or reuse with replay faster than either alone?": [
        *(
            Finding(actions, f"r_{alone}", (alone, "r"), False)
            for actions in (3, 6)
            for alone in ("pt", "pr", "pt_pr")
        ),
        *(_ends_above(3, alone, f"r_{alone}", alone != "pr") for alone in ("pt", "pr", "pt_pr")),
        *(Finding(actions, "r_pr", ("pr",), True, ("initial",)) for actions in (3, 6)),
        *(Finding(6, f"r_{alone}", (), True) for alone in ("pt", "pr", "pt_pr")),
    ],
}
