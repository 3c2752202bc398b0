"""Build the message packages beside this file, which the ROS wheels lack, for the tests.

    python tests/messages/build.py FOLDER

FOLDER then belongs on PYTHONPATH, and FOLDER/lib on LD_LIBRARY_PATH. Whatever is up to date is
kept, so a run with another version of Python only adds that version's extension modules.

ROS's generators are called directly: the wheels' CMake files name folders that do not exist, and
would build C++ types too, which rclpy never loads.
"""

import contextlib
import hashlib
import io
import json
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

HERE, PREFIX = Path(__file__).resolve().parent, Path(sys.prefix)
DEFINITIONS = sorted([*HERE.glob("*/msg/*.msg"), *HERE.glob("*/action/*.action")])
# The packages whose types a definition may use.
USED = [
    "action_msgs",
    "builtin_interfaces",
    "geometry_msgs",
    "service_msgs",
    "std_msgs",
    "unique_identifier_msgs",
]
TYPE_SUPPORTS = ["rosidl_typesupport_fastrtps_c", "rosidl_typesupport_introspection_c"]
RUNTIMES = ["rosidl_runtime_c", "rosidl_typesupport_c", *TYPE_SUPPORTS]


def generate(package, sources):
    """Write the package's C and Python into one folder for each generator."""
    import rosidl_generator_c
    import rosidl_generator_py
    import rosidl_typesupport_c
    import rosidl_typesupport_fastrtps_c
    import rosidl_typesupport_introspection_c
    from rosidl_adapter import convert_to_idl
    from rosidl_generator_type_description import generate_type_hash

    own = [path for path in DEFINITIONS if path.parts[-3] == package]
    with contextlib.redirect_stdout(io.StringIO()):
        idls = [
            convert_to_idl(HERE / package, package, path.relative_to(HERE / package), sources)
            for path in own
        ]
    names = [idl.relative_to(sources) for idl in idls]
    hashes = sources / "rosidl_generator_type_description" / package
    for generator, run, *options in [
        ("rosidl_generator_type_description", generate_type_hash),
        ("rosidl_generator_c", rosidl_generator_c.generate_c),
        (TYPE_SUPPORTS[0], rosidl_typesupport_fastrtps_c.generate_typesupport_fastrtps_c),
        (TYPE_SUPPORTS[1], rosidl_typesupport_introspection_c.generate_c),
        ("rosidl_typesupport_c", rosidl_typesupport_c.generate_c, TYPE_SUPPORTS),
        ("rosidl_generator_py", rosidl_generator_py.generate_py, ["rosidl_typesupport_c"]),
    ]:
        output, templates = sources / generator / package, PREFIX / "share" / generator / "resource"
        (output / "msg").mkdir(parents=True)
        arguments = {
            "package_name": package,
            "output_dir": str(output),
            "template_dir": str(templates),
            "idl_tuples": [f"{sources}:{name}" for name in names],
            "type_description_tuples": [f"{n}:{hashes / n.with_suffix('.json')}" for n in names],
            "include_paths": [f"{used}:{PREFIX / 'share' / used}" for used in USED],
            "ros_interface_files": [str(path) for path in own],
            "target_dependencies": [],
        }
        (arguments_file := sources / f"{generator}.json").write_text(json.dumps(arguments))
        run(str(arguments_file), *options)
        for template in templates.glob("*visibility_control.h.in"):
            text = template.read_text().replace("@PROJECT_NAME@", package)
            text = text.replace("@PROJECT_NAME_UPPER@", package.upper())
            (output / "msg" / template.stem).write_text(text)


def link(target, files, sources, libraries, *options):
    """Compile the files into one shared library, which appears only when it is whole."""
    import numpy as np

    includes = [*sources.glob("rosidl_*/"), PREFIX / "include"]
    for pattern in ("rosidl_*", "rcutils", "rmw", *USED):
        includes += PREFIX.glob(f"include/{pattern}")
    includes += [sysconfig.get_path("include"), np.get_include()]
    command = ["g++", "-shared", "-fPIC", "-O0", "-w", *(f"-I{path}" for path in includes)]
    for file in files:
        command += ["-x", "c" if file.suffix == ".c" else "c++", file]
    command += [f"-L{PREFIX / 'lib'}", f"-L{sources.parents[1] / 'lib'}", "-Wl,--as-needed"]
    command += [f"-l{library}" for library in libraries]
    subprocess.run([*command, *options, "-o", sources / target.name], check=True)
    (sources / target.name).replace(target)


def build(package, folder):
    sources = folder / "sources" / package
    python = sources / "rosidl_generator_py" / package
    library = folder / "lib" / f"lib{package}.so"
    kinds = ["rosidl_generator_c", "rosidl_typesupport_c", *TYPE_SUPPORTS]
    libraries = [*(f"{used}__{kind}" for used in USED for kind in kinds), *RUNTIMES]
    libraries += ["rosidl_typesupport_fastrtps_cpp", "fastcdr", "rmw", "rcutils"]
    if not library.exists():
        shutil.rmtree(sources, ignore_errors=True)
        generate(package, sources)
        skipped = shutil.ignore_patterns("*.c")
        shutil.copytree(python, folder / package, ignore=skipped, dirs_exist_ok=True)
        (folder / package / "__init__.py").touch()
        for name in TYPE_SUPPORTS:  # ROS opens each of them by its own name.
            (alias := library.with_stem(f"lib{package}__{name}")).unlink(missing_ok=True)
            alias.symlink_to(library.name)
        files = [file for kind in kinds for file in sorted((sources / kind).rglob("*.c*"))]
        link(library, files, sources, libraries, "-Wl,--no-undefined")
    suffix = sysconfig.get_config_var("EXT_SUFFIX")
    module = folder / package / f"{package}_s__rosidl_typesupport_c{suffix}"
    if not module.exists():
        converters = [f"{used}__rosidl_generator_py" for used in USED]
        link(module, sorted(python.rglob("*.c")), sources, [package, *converters, *libraries])


def main(folder):
    inputs = {str(p.relative_to(HERE)): p.read_text() for p in [*DEFINITIONS, HERE / "build.py"]}
    digest = hashlib.sha256(json.dumps([inputs, version("ros-rclpy")]).encode()).hexdigest()
    stamp = folder / "inputs.sha256"
    if stamp.exists() and stamp.read_text() != digest:
        shutil.rmtree(folder)
    elif not stamp.exists() and any(folder.glob("*")):
        sys.exit(f"{folder} holds other files, which a rebuild would delete")
    folder.mkdir(parents=True, exist_ok=True)
    stamp.write_text(digest)
    (folder / "lib").mkdir(exist_ok=True)
    # Actions take longest, so they start first.
    packages = dict.fromkeys(p.parts[-3] for p in sorted(DEFINITIONS, key=lambda p: p.suffix))
    with ProcessPoolExecutor(len(packages)) as pool:
        list(pool.map(build, packages, [folder] * len(packages)))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
