"""Flags from declared options."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeVar

from cyclopts import Parameter

from tocluster._core.errors import flag_for
from tocluster._core.options import Option


class Flags:
    """A group of flags. Each holds what was typed, or None."""

    options: ClassVar[Sequence[Option]]

    def given(self) -> dict[str, Any]:
        """What was typed, as the library's keywords."""
        typed = ((option, getattr(self, option.flag or option.name)) for option in self.options)
        return {
            option.name: x if option.is_checkbox else option.read(option.flag or option.name, x)
            for option, x in typed
            if x is not None
        }


F = TypeVar("F", bound=Flags)


def flags(group: str, options: Sequence[Option]) -> Callable[[type[F]], type[F]]:
    """Give a class a flag for each option, under the heading `group`."""

    def decorate(holder: type[F]) -> type[F]:
        holder.options, annotations = options, {}
        for option in options:
            name = option.flag or option.name
            switch_off = option.is_checkbox and option.default
            parameter = Parameter(
                name=flag_for(name),
                help=option.hint,
                negative=None if switch_off else (),
                allow_leading_hyphen=option.signed,
            )
            kind = bool | None if option.is_checkbox else str | None
            annotations[name] = Annotated[kind, parameter]
            setattr(holder, name, None)
        holder.__annotations__ = annotations
        return Parameter(name="*", group=group)(dataclass(frozen=True, kw_only=True)(holder))

    return decorate
