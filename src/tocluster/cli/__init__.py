"""The command line: parse, call, show. A command's module loads only when it is used."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from cyclopts import App, CycloptsError, Parameter

from tocluster._core.errors import InputError, options_as_flags
from tocluster._core.text import printable
from tocluster._core.version import __version__

COMMANDS = {
    "analyze": "From a file to clusters: whether there are any, how many, and who is in which.",
    "check": "Are there clusters at all?",
    "classes": "Latent class and profile analysis, beside the best single continuous group.",
    "predict": "Assign new rows to the clusters of a saved model.",
    "replicate": "Do a saved model's clusters turn up again in another cohort?",
    "plan": "The sample size, separation or number of features that a study needs.",
    "power": "How often a pipeline finds the groups, and how often it invents them.",
    "effect": "The separation that per-feature effect sizes add up to.",
    "simulate": "Write a sample from a population.",
    "reproduce": "The two papers' tables and figures, computed afresh.",
    "app": "All of it in a browser, on this computer only.",
}


def _load(name: str) -> Any:
    match name:
        case "analyze":
            import tocluster.cli.analyze

            return tocluster.cli.analyze.command
        case "check":
            import tocluster.cli.check

            return tocluster.cli.check.command
        case "classes":
            import tocluster.cli.classes

            return tocluster.cli.classes.command
        case "predict":
            import tocluster.cli.predict

            return tocluster.cli.predict.command
        case "replicate":
            import tocluster.cli.replicate

            return tocluster.cli.replicate.command
        case "plan":
            import tocluster.cli.plan

            return tocluster.cli.plan.command
        case "power":
            import tocluster.cli.power

            return tocluster.cli.power.command
        case "effect":
            import tocluster.cli.effect

            return tocluster.cli.effect.command
        case "simulate":
            import tocluster.cli.simulate

            return tocluster.cli.simulate.command
        case "reproduce":
            import tocluster.cli.reproduce

            return tocluster.cli.reproduce.command
        case "app":
            import tocluster.cli.app

            return tocluster.cli.app.command
    raise LookupError(name)


def build_app(arguments: Sequence[str]) -> App:
    """The commands that `arguments` do not name are only listed, which spares loading them."""
    app = App(
        name="tocluster",
        help="Plan a cluster analysis, test whether there are clusters, and judge them.",
        help_format="plaintext",
        version=__version__,
        default_parameter=Parameter(negative_iterable=(), show_env_var=False),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for order, (name, summary) in enumerate(COMMANDS.items()):
        command = _load(name) if name in arguments else App(name=name)
        if not isinstance(command, App):
            command = App(name=name, default_command=command)
        command.help, command.sort_key = summary, order
        app.command(command)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status: 0, or 2 for bad input."""
    try:
        with options_as_flags():
            build_app(arguments)(list(arguments), exit_on_error=False, print_error=False)
    except BrokenPipeError:
        raise
    except (InputError, CycloptsError, OSError) as error:  # a full disk, or too long a name
        message = "\n".join(map(printable, str(error).splitlines()))
        print(f"tocluster: {message}", file=sys.stderr)
        return 2
    return 0


def main() -> NoReturn:
    gc.set_threshold(500_000)  # imports make many objects, and no garbage
    # Our threads fill the cores. Those of OpenBLAS would only spin beside them, waiting for work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # Windows pipes default to a code page without Δ
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("tocluster: stopped.", file=sys.stderr, flush=True)
        os._exit(130)  # a kernel cannot be interrupted, so do not wait for it
    except BrokenPipeError:
        os._exit(141)
    gc.freeze()  # nor need they be searched on the way out
    sys.exit(status)
