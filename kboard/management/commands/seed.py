from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from office.commands import KboardCommand
from user_input.errors import InputError


class Command(KboardCommand):
    help = "Check the secret seed, or start afresh with a new one, or with the one that is there now (adopt)."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["check", "new", "adopt"], nargs="?", default="check")
        parser.add_argument("--yes", action="store_true", help="confirm a change of seed")

    def handle(self, *args: Any, action: str, yes: bool, **options: Any) -> None:
        if settings.KBOARD_PUBLIC_ONLY:
            raise InputError("There is no secret seed while KBOARD_PUBLIC_ONLY is set.")
        from evaluation.library import seed

        lines = []
        if action != "check":
            if not yes:
                raise InputError(
                    "Another seed gives another protected cohort. Stored runs and releases stay, but new protected "
                    f"runs will not compare with them. To go ahead, run `kboard seed {action} --yes`."
                )
            if action == "adopt":
                seed.adopt_seed()
            elif earlier := seed.start_with_new_seed():
                lines.append(f"The earlier seed is kept in {earlier}.")
            lines.append(
                "This seed is now the one in use. Start kboard's servers and workers again, and take a backup."
            )
        if fault := seed.seed_fault():
            raise CommandError(fault)
        found = seed.fingerprint(settings.KBOARD_SEED)
        self.report({"fingerprint": found}, "\n".join([*lines, f"The secret seed is in order ({found[:12]})."]))
