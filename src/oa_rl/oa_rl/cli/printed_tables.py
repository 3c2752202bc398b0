"""A study's or a comparison's tables, as they are printed."""

import math
from typing import Any

from oa_rl_core.studies.analysis import Tables, too_few_note


def for_json(tables: Tables, *names: str) -> dict[str, Any]:
    """Return the named tables with None for NaN, which JSON lacks."""
    result: dict[str, Any] = {
        name: [
            {key: None if isinstance(v, float) and math.isnan(v) else v for key, v in row.items()}
            for row in tables[name]
        ]
        for name in names
        if name in tables
    }
    return result | ({"note": note} if (note := too_few_note(tables)) else {})


def describe_too_few(tables: Tables) -> list[str]:
    return [note] if (note := too_few_note(tables)) else []


def describe_summary(tables: Tables) -> list[str]:
    width = max(len(row["experiment"]) for row in tables["summary"])
    rows = [
        f"{row['experiment']:<{width}}{row['initial_pct']:8.1f}%{row['final_pct']:7.1f}%"
        f"{row['scenarios']:11}"
        for row in tables["summary"]
    ]
    return [f"{'':<{width}}  initial   final  scenarios", *rows, *describe_too_few(tables)]
