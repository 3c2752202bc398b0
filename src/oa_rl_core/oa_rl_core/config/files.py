"""Find and read the YAML files that users write."""

import itertools
import os
from pathlib import Path
from typing import Any, ClassVar

import yaml

from oa_rl_core.config.settings import lower_case
from oa_rl_core.errors import InputError

DATA = Path(__file__).parent.parent / "data"
MAX_FILE_BYTES = 2_000_000
MAX_VALUES = 500_000  # With each alias counted as all that it stands for.
MAX_DEPTH = 32
_TOO_MANY = f"more than the limit of {MAX_VALUES:,} values, aliases counted"
_as_text = yaml.SafeLoader.construct_yaml_str


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the settings to convert: to YAML, `010` is 8 and `no` is false."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [resolver for resolver in resolvers if resolver[0].endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    yaml_constructors: ClassVar[dict[Any, Any]] = {
        tag: _as_text if str(tag).endswith((":bool", ":int", ":float", ":timestamp")) else build
        for tag, build in yaml.SafeLoader.yaml_constructors.items()
    }

    def construct_document(self, node: yaml.Node) -> Any:
        level, values = [node], 0
        for _ in range(MAX_DEPTH):
            below: list[yaml.Node] = []
            for parent in level:
                if isinstance(parent, yaml.MappingNode):
                    below += itertools.chain.from_iterable(parent.value)
                elif isinstance(parent, yaml.SequenceNode):
                    below += parent.value
                if values + len(below) > MAX_VALUES:
                    raise yaml.MarkedYAMLError(problem=_TOO_MANY)
            if not below:
                return super().construct_document(node)
            level, values = below, values + len(below)
        raise RecursionError

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if (name := lower_case(str(key.value))) in seen:
                problem = f"{key.value!r} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(name)
        return node


def user_path(path: str | Path) -> Path:
    """Expand a leading `~`, which no shell has done in a file or after `name:=`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111  Path's own raises for an unknown user.


def _describe(error: yaml.MarkedYAMLError) -> str:
    problem = ", ".join(filter(None, (error.context, error.problem)))
    if not (mark := error.problem_mark):
        return problem
    if "\t" in (mark.get_snippet() or ""):
        problem = "it has a tab; use spaces"
    elif "\N{NO-BREAK SPACE}" in (mark.buffer or ""):  # As pasted from a web page.
        problem += "; replace each no-break space with a plain one"
    return f"line {mark.line + 1}: {problem}"


def read_yaml(path: Path) -> dict[str, Any]:
    """Return the file's top-level mapping, with its keys in lower case."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES:,} bytes")
        if (text := path.read_bytes()).count(b",") > MAX_VALUES:  # Too slow to find by parsing.
            raise InputError(f"{path}: {_TOO_MANY}")
        content = yaml.load(text, _TextLoader) or {}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{path}: {_describe(error)}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: not readable as text; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply; the limit is {MAX_DEPTH} levels") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines of 'key: value'")
    return {lower_case(key): value for key, value in content.items()}


def shipped_policies() -> dict[str, Path]:
    return {path.stem: path for path in sorted((DATA / "policies").glob("*.safetensors"))}


def find_description(name: str | Path, shipped_in: str, relative_to: Path = Path()) -> Path:
    """Resolve the name of a shipped world or robot, or else a path to a user's own."""
    shipped = {path.stem: path for path in sorted((DATA / shipped_in).glob("*.yaml"))}
    path = shipped.get(lower_case(name)) or relative_to / user_path(name)
    if not path.is_file():
        raise InputError(f"no file {str(path)!r}; give a file or one of: {', '.join(shipped)}")
    return path
