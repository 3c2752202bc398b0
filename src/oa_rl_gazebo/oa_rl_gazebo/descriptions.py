"""Generate the SDF and URDF in `worlds/` and `models/` from the YAML beside them."""

from pathlib import Path

from oa_rl_core.config.files import read_yaml
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world_files.loading import load_world
from oa_rl_core.description.markup import document, leaves, tag
from oa_rl_core.description.urdf import robot_urdf
from oa_rl_gazebo.robot_sdf import robot_model
from oa_rl_gazebo.world_sdf import Timing, sdf_document, world_sdf


def generated_files(root: Path) -> dict[Path, str]:
    files = {}
    for source in sorted(root.glob("worlds/*.yaml")):
        if (world := load_world(source)).is_sampled or world.moving:
            continue
        task = TaskConfig.parse({"world": source})
        sdf = world_sdf(task, Timing.fastest(task), real_time=True, for_gui=True)
        files[source.with_suffix(".sdf")] = sdf
    for source in sorted(root.glob("models/*.yaml")):
        kind = "thesis" if "camera" in read_yaml(source) else "navigate"
        task, folder = TaskConfig.parse({"task": kind, "robot": source}), source.with_suffix("")
        (entry,) = leaves(sdf="model.sdf")
        entry.set("version", "1.10")
        model = robot_model(task.robot, 1 / task.period)
        files[folder / "model.config"] = document(tag("model", *leaves(name=folder.name), entry))
        files[folder / "model.sdf"] = sdf_document(model)
        files[folder / "model.urdf"] = robot_urdf(task.robot)
    return files


if __name__ == "__main__":
    for path, text in generated_files(Path()).items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
