"""The service's options and its entry point."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairveil.errors import require_extra
from fairveil.options import Count, Options, Rate, option, takes
from fairveil.run.config import Config

_ACCESS, _LIMITS = "Access", "Limits"


@dataclass(frozen=True, kw_only=True)
class ServeOptions(Options):
    host: str = option("127.0.0.1", "The address to listen on. All but loopback need a token.")
    port: int = option(3000, "The port, or 0 for any that is free.")
    upstream: str | None = option(None, "Be a proxy for this OpenAI base URL.", metavar="URL")
    token_file: Path | None = option(
        None, "The secret that callers must give; else FAIRVEIL_TOKEN.", group=_ACCESS
    )
    no_token: bool = option(False, "Let anyone call, on any address.", group=_ACCESS)
    max_body: Count = option(4_000_000, "Bytes in a request; more get 413.", group=_LIMITS)
    max_requests: Count = option(256, "Requests at once; more get 429.", group=_LIMITS)
    timeout: Rate = option(600.0, "Seconds for each wait; longer ones get 504.", group=_LIMITS)


@takes(ServeOptions, Config)
def serve(**options: Any) -> None:
    """Answer HTTP requests until SIGTERM or Ctrl-C. The other options are `Deidentifier`'s."""
    require_extra("serve", "The service", "starlette", "uvicorn", "httpx2")
    from fairveil.service.server import run_server

    own = ServeOptions.own(options)
    run_server(ServeOptions.parse(own), {name: options[name] for name in options.keys() - own})
