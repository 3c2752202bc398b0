"""Set a study's results beside those that Miriti (2014) published."""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np

from oa_rl_core.config.study import Study
from oa_rl_core.errors import InputError
from oa_rl_core.runs.measures import INITIAL_EPISODES
from oa_rl_core.runs.tables import read_rows
from oa_rl_core.studies.analysis import Tables
from oa_rl_core.studies.comparisons import Phase, Row, compare, compare_at, correct, paired_trials
from oa_rl_core.studies.questions import QUESTIONS, Finding
from oa_rl_core.studies.results import Results
from oa_rl_core.studies.statistics import TOO_FEW

_PUBLISHED = Path(__file__).parent / "published"
_FRAMEWORK = {"source_episodes": 700, "source_pct": 75.6, "final_pct": 80.2}  # Table 6.27.

Key = tuple[int, str]  # Actions and algorithm.


def published_summary() -> dict[Key, dict[str, str]]:
    rows = read_rows(_PUBLISHED / "summary.csv")
    return {(int(row["actions"]), row["algorithm"]): row for row in rows}


def published_tables() -> list[dict[str, Any]]:
    return list(json.loads((_PUBLISHED / "paired_tables.json").read_bytes()))


def check_is_reproduction(study: Study) -> None:
    configs = [experiment.config for experiment in study.experiments]
    ours = [(len(c.actions), c.algorithm, c.episodes) for c in configs if c.transfer != "adaptive"]
    theirs = [(*key, int(row["final_episode"])) for key, row in published_summary().items()]
    if sorted(ours) != sorted(theirs):
        raise InputError("published: needs the thesis's 18 experiments, once each and in full")


def _beside_published(summary: list[Row]) -> list[Row]:
    published = published_summary()
    return [
        row | {f"published_{name}": float(theirs[name]) for name in ("initial_pct", "final_pct")}
        for row in summary
        if (theirs := published.get((row["actions"], row["algorithm"])))
    ]


def distance(summary: list[Row]) -> float:
    """The mean absolute distance from the published percentages, in points."""
    names = ("initial_pct", "final_pct")
    return float(np.mean([abs(row[n] - row[f"published_{n}"]) for row in summary for n in names]))


def _retest(table: dict[str, Any], results: dict[Key, Results]) -> Row:
    sides = [table["a"], table["b"]][:: 1 if table["alternative"] == "a>b" else -1]
    a, b = (results[table["actions"], side["algorithm"]] for side in sides)
    episodes = [(sides[0]["episode"], sides[1]["episode"])] * len(paired_trials(a, b))
    return {
        "table": table["table"],
        **compare_at(a, b, episodes),
        "published_difference": float(np.subtract(*(side["values"] for side in sides)).mean()),
        "published_significant": table["reported"]["significant"],
    }


def _tests_for(finding: Finding, phase: Phase, results: dict[Key, Results]) -> list[Row]:
    better = results[finding.actions, finding.better]
    if not finding.worse:
        episodes = [(INITIAL_EPISODES, better.config.episodes)] * len(better.trials)
        return [compare_at(better, better, episodes)]
    rows = [compare(better, results[finding.actions, name], phase, True) for name in finding.worse]
    # Without a test, because a source outlasts the run, nothing is shown to be better.
    return [row for row in rows if row] if all(rows) else []


def _verdict(findings: list[Row]) -> tuple[str, int | None]:
    """The verdict on one question, and how many of its findings agree with the thesis."""
    if any(row["here"] is None for row in findings):
        return TOO_FEW, None
    agreeing = sum(row["in_thesis"] == row["here"] for row in findings)
    # Agreeing only on negative findings does not count as reproducing the thesis.
    if not any(row["in_thesis"] and row["here"] for row in findings):
        return "not reproduced", agreeing
    return "reproduced" if agreeing == len(findings) else "partly reproduced", agreeing


def _judge(results: dict[Key, Results]) -> Tables:
    evidence: dict[Finding, list[list[Row]]] = {}
    for finding in itertools.chain(*QUESTIONS.values()):
        phases = finding.phases if finding.worse else finding.phases[:1]
        evidence[finding] = [_tests_for(finding, phase, results) for phase in phases]
    tests = [row for phases in evidence.values() for rows in phases for row in rows]
    correct(tests)

    def holds(finding: Finding, column: str) -> bool | None:
        """None if it depends on a test that has too few scenarios."""
        phases = [{row[column] for row in rows} for rows in evidence[finding] if rows]
        if {True} in phases:
            return True
        return None if any(False not in answers for answers in phases) else False

    findings, verdicts = [], []
    for number, (question, its_findings) in enumerate(QUESTIONS.items(), 1):
        rows = [
            {
                "question": number,
                "actions": finding.actions,
                "finding": finding.statement,
                "in_thesis": finding.in_thesis,
                "here": holds(finding, "significant"),
                "here_holm": holds(finding, "significant_holm"),
            }
            for finding in its_findings
        ]
        verdict, agreeing = _verdict(rows)
        counts = {"findings": len(rows), "agreeing": agreeing}
        verdicts.append({"question": number, "text": question, "verdict": verdict} | counts)
        findings += rows
    return {"verdicts": verdicts, "findings": findings, "finding_tests": tests}


def _framework(trials: list[Row]) -> list[Row]:
    adaptive = [row for row in trials if row["algorithm"] == "adaptive"]
    if not adaptive:
        return []
    means = {name: float(np.mean([row[name] for row in adaptive])) for name in _FRAMEWORK}
    return [{"measure": name, "here": means[name], "published": _FRAMEWORK[name]} for name in means]


def add_reproduction(tables: Tables, results: list[Results]) -> Tables:
    by_key = {(result.actions, result.config.algorithm): result for result in results}
    retests = [_retest(table, by_key) for table in published_tables()]
    correct(retests)
    return tables | {
        "summary": _beside_published(tables["summary"]),
        "framework": _framework(tables["trials"]),
        "thesis_tables": retests,
        **_judge(by_key),
    }
