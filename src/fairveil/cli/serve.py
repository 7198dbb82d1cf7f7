"""The ``fairveil serve`` command."""

import fairveil
from fairveil.cli import options as cli
from fairveil.cli.datasets import with_settings
from fairveil.run.config import Config
from fairveil.service.api import ServeOptions


@cli.with_options(ServeOptions, Config)
def serve(options: cli.Given, config: cli.SettingsFile = None) -> None:
    """Serve Presidio's routes, and a proxy for LLM calls.

    \b
    Example: fairveil serve --upstream https://api.openai.com/v1 --key-file key
    """
    settings = with_settings(config, options, "-")
    fairveil.serve(**ServeOptions.own(settings), **Config.own(settings))
