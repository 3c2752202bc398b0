"""The command that writes a policy as ONNX."""

from typing import Annotated

import typer

from oa_rl_core.config.files import user_path


def export(
    policy: Annotated[
        str,
        typer.Argument(
            metavar="POLICY_OR_RUN",
            help="A policy file, a run's folder or a shipped policy's name.",
        ),
    ],
    out: Annotated[str, typer.Option(metavar="FILE.onnx", help="The file to write.")],
) -> None:
    from oa_rl_core.export.onnx_file import export_policy

    export_policy(policy, file := user_path(out))
    print(f"ONNX: {file}")
