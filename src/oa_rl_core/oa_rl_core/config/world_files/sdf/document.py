"""An SDF file as one tree of elements, with each local include replaced by its model."""

from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from oa_rl_core.config.world_files.sdf.addresses import NOT_FOUND, candidates
from oa_rl_core.errors import InputError, naming

MAX_BYTES = 30_000_000  # With each include counted as often as it is used, as are the elements.
MAX_ELEMENTS = 500_000
MAX_DEPTH = 64
MAX_INCLUDES = 10_000
# Elements that hold no shape, so that it does not matter what xacro or an include does to them.
_SHAPELESS = ("plugin", "gui", "physics", "scene", "light", "sensor", "material")
_STOCK_SCENERY = ("sun", "ground_plane", "ground plane")  # Both simulators bring their own.


def text_of(parent: Element, tag: str) -> str:
    return parent.findtext(tag, "").strip()


def is_true(text: str) -> bool:
    return text.lower() in ("true", "1")


def _check_needs_no_xacro(root: Element) -> None:
    for element in root.iter():
        prefix, _, command = element.tag.partition(":")
        if prefix != "xacro" or command in ("arg", "property"):
            continue
        if command not in ("if", "unless") or any(c.tag not in _SHAPELESS for c in element):
            raise InputError(f"<{element.tag:.60}> may add shapes; run xacro, and give its output")


def _apply_changes(include: Element, model: Element) -> None:
    """An include may remove parts of its model."""
    for change in (c for block in include if block.tag == "experimental:params" for c in block):
        if change.tag in _SHAPELESS:
            continue
        if change.get("action") != "remove":
            raise InputError("experimental:params can only remove; edit a copy of the model")
        parents = [model]
        *path, last = change.get("element_id", "").split("::")
        for name in path:
            parents = [child for parent in parents for child in parent if child.get("name") == name]
        for parent in parents:
            parent[:] = [c for c in parent if (c.tag, c.get("name")) != (change.tag, last)]


class Reader:
    """Keeps one world's files within the limits. It leaves out the models named in `ignored`."""

    def __init__(self, ignored: frozenset[str]) -> None:
        self._ignored = ignored
        self.left_out: set[str] = set()
        self._chains: dict[Element, tuple[Path, ...]] = {}  # The files that lead to each mesh.
        self._bytes = self._elements = self._includes = 0

    def read_world(self, path: Path) -> Element:
        """A file that holds models and no world is taken as their world."""
        chain = (path.resolve(),)
        root = self._read_sdf(chain)
        if len(worlds := root.findall("world")) > 1:
            raise InputError("it holds several worlds; keep one")
        world = worlds[0] if worlds else root
        self._expand(world, chain, 0)
        return world

    def find_mesh(self, mesh: Element) -> Path:
        for path in candidates(text_of(mesh, "uri"), self._chains[mesh]):
            if path.is_file():
                return path
        raise InputError(NOT_FOUND)

    def _read_sdf(self, chain: tuple[Path, ...]) -> Element:
        if (root := self._parse(chain[-1])).tag != "sdf":
            raise InputError(f"expected <sdf> at the top; got <{root.tag:.60}>")
        _check_needs_no_xacro(root)
        self._chains |= dict.fromkeys(root.iter("mesh"), chain)
        return root

    def _parse(self, path: Path) -> Element:
        self._bytes += path.stat().st_size
        if self._bytes > MAX_BYTES:
            raise InputError(f"larger than the limit of {MAX_BYTES:,} bytes, includes counted")
        # Without namespaces: Gazebo's own files use prefixes that they never declare.
        parser, builder, depth = expat.ParserCreate(), TreeBuilder(), 0

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal depth
            depth, self._elements = depth + 1, self._elements + 1
            if depth > MAX_DEPTH:
                raise InputError(f"nested deeper than the limit of {MAX_DEPTH}")
            if self._elements > MAX_ELEMENTS:
                raise InputError(f"more than the limit of {MAX_ELEMENTS:,} elements")
            builder.start(tag.lower(), {key.lower(): v.strip() for key, v in attributes.items()})

        def end(tag: str) -> None:
            nonlocal depth
            depth -= 1
            builder.end(tag.lower())

        def refuse_entity(name: str, *_: object) -> None:
            raise InputError(f"it declares the entity {name!r:.60}; write its text out instead")

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
        try:
            parser.Parse(path.read_bytes(), True)
        except InputError:
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise InputError(f"not well-formed XML: {error}") from None
        return builder.close()

    def _expand(self, parent: Element, chain: tuple[Path, ...], depth: int) -> None:
        """`chain` holds the files that lead to `parent`, its own last."""
        if depth > MAX_DEPTH:
            raise InputError(f"models are nested deeper than the limit of {MAX_DEPTH}")
        kept = []
        for child in parent:
            name = text_of(child, "name") if child.tag == "include" else child.get("name", "")
            if child.tag == "include":
                name = name or _last_part(text_of(child, "uri"))
            if name in self._ignored and child.tag in ("include", "model", "actor", "population"):
                self.left_out.add(name)
            elif child.tag == "include":
                with naming(f"include {text_of(child, 'uri')!r:.200}"):
                    kept += self._included(child, chain, depth)
            else:
                if child.tag == "model":
                    self._expand(child, chain, depth + 1)
                kept.append(child)
        parent[:] = kept

    def _included(self, include: Element, chain: tuple[Path, ...], depth: int) -> list[Element]:
        uri, self._includes = text_of(include, "uri"), self._includes + 1
        if self._includes > MAX_INCLUDES:
            raise InputError(f"more than the limit of {MAX_INCLUDES:,} includes")
        path = self._locate(uri, chain)
        if not path and _last_part(uri).lower() in _STOCK_SCENERY:
            return []
        if not path:
            raise InputError(NOT_FOUND)
        if path in chain:
            raise InputError("it includes itself; remove that include")
        if text_of(include, "placement_frame"):
            raise InputError("placement_frame is not supported; give the model's own pose")
        chain = (*chain, path)
        found = [c for c in self._read_sdf(chain) if c.tag in ("model", "actor", "light")]
        if len(found) != 1:
            raise InputError(f"expected one model in {path.name}; found {len(found)}")
        (model,) = found
        model.set("name", text_of(include, "name") or model.get("name", ""))
        if (pose := include.find("pose")) is not None:
            model[:] = [pose, *(child for child in model if child.tag != "pose")]
        self._expand(model, chain, depth + 1)
        _apply_changes(include, model)
        return found

    def _locate(self, uri: str, chain: tuple[Path, ...]) -> Path | None:
        for path in candidates(uri, chain):
            if (manifest := path / "model.config").is_file():
                versions = self._parse(manifest).findall("sdf")
                path /= (versions[-1].text or "").strip() if versions else "model.sdf"
            elif path.is_dir():
                path /= "model.sdf"
            if path.is_file():
                return path.resolve()
        return None


def _last_part(uri: str) -> str:
    return unquote(uri.rstrip("/").rpartition("/")[2])
