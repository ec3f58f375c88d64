"""Command-line options made from `Settings`."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from scene_parsing_ros.settings import Settings
from scene_parsing_ros.typed_yaml import validated

Fov = Annotated[float | None, typer.Option(help="The horizontal field of view, in degrees.")]
Topic = Annotated[str | None, typer.Option(help="The image topic, if there are several cameras.")]


def with_settings(**defaults: Any) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Replace a command's `settings` parameter by an option for each of its fields, with `defaults` of its own."""
    return functools.partial(_with_options, defaults=defaults)


def _with_options(command: Callable[..., None], defaults: dict[str, Any]) -> Callable[..., None]:
    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        values = {name: arguments.pop(name) for name in Settings.model_fields}
        command(**arguments, settings=validated(Settings, values, "the options"))

    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "settings"]
    made = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=defaults.get(name, field.default),
            annotation=Annotated[field.annotation, typer.Option(help=field.description)],
        )
        for name, field in Settings.model_fields.items()
    ]
    wrapper.__signature__ = inspect.Signature(own + made)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in own + made}
    return wrapper
