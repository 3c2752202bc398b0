"""The command that writes a policy as ONNX."""

from typing import Annotated

import typer

from oa_rl.cli.common import Policy
from oa_rl_core.config.files import user_path


def export(
    policy: Policy,
    out: Annotated[str, typer.Option(metavar="FILE.onnx", help="The file to write.")],
) -> None:
    from oa_rl_core.export.onnx_file import export_policy

    export_policy(policy, file := user_path(out))
    print(f"ONNX: {file}")
