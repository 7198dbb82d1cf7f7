"""Fill the templates of pages that need no other file."""

from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined

from fairveil.run.wording import printable


def render(template: str, /, *filters: Callable[..., object], **values: object) -> str:
    """``template`` is a path within the package. A filter goes by its function's name."""
    environment = Environment(
        loader=PackageLoader("fairveil", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update({each.__name__.lstrip("_"): each for each in (printable, *filters)})
    return environment.get_template(template).render(**values)
