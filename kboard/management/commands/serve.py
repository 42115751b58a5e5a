import signal
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connections
from gunicorn.app.base import BaseApplication

from office import processes
from office.commands import KboardCommand


class Server(BaseApplication):
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            if name in self.cfg.settings:
                self.cfg.set(name, value)

    def load(self) -> Any:
        from kboard.wsgi import application

        # The views are imported once, before the workers are forked. A connection must not cross the fork.
        import_module(settings.ROOT_URLCONF)
        connections.close_all()
        return application


def _leave_ctrl_c_to_the_master(worker: object) -> None:
    """The master stops its workers. One that acted on Ctrl-C as well would be interrupted halfway through its exit."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


class Command(KboardCommand):
    help = "Serve the site with gunicorn until it is stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", metavar="HOST:PORT")
        parser.add_argument("--workers", type=int, default=2, help="processes (default 2)")
        parser.add_argument("--threads", type=int, default=4, help="threads in each process (default 4)")

    def handle(self, *args: Any, **options: Any) -> None:
        processes.stop_with_parent()
        self.check(tags=["security"])
        chosen = {name: options[name] for name in ("bind", "workers", "threads")}
        fixed = {
            "worker_class": "gthread",
            "post_worker_init": _leave_ctrl_c_to_the_master,
            "preload_app": True,
            "timeout": 120,
            "graceful_timeout": 5,
            "control_socket_disable": True,
            "loglevel": "warning",
        }
        Server(chosen | fixed).run()
