"""Everything in this installation that must stay out of a release, read in pieces so that memory stays flat."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import BinaryField, Func

from evaluation.batches import in_batches
from evaluation.instrument import DATA
from evaluation.instruments.loading import SHIPPED
from evaluation.library.instruments import available_instruments, instrument_named
from evaluation.manifest.manifest import FILE as MANIFEST_FILE
from evaluation.models import (
    AddedVignette,
    Configuration,
    Endpoint,
    Judge,
    Judgement,
    Patient,
    Run,
    StoredScenario,
    StoredVignette,
    Turn,
)
from evaluation.providers.keys import SHORTEST_KEY, bindings
from evaluation.publishing.quotations import BREAK, RUN
from evaluation.results.public_names import private_spellings
from evaluation.rubric.rubric import FILE as RUBRIC_FILE
from user_input.errors import InputError
from user_input.files import decode_text, read_file

# Local servers ask for a key and take any, so people use these.
_PLACEHOLDER_KEYS = {"lm-studio", "llama.cpp", "llamacpp", "not-needed", "placeholder", "anything", "required"}
_WORDING = ("title", "question", "guidance", "applicability", "anchors", "by_domain", "mistake")
# A column's texts as bytes, with a BREAK between them. No turn holds a NUL, at which an old SQLite would stop.
_JOINED = {
    "sqlite": "CAST(group_concat({}, x'ff') AS BLOB)",
    "postgresql": r"string_agg(convert_to({}, 'UTF8'), '\xff'::bytea)",
}
_JSON_ESCAPE = re.compile(rb"\\(?:u[0-9a-fA-F]{4}|[bfnrt\\])")


def secrets() -> list[tuple[str, str]]:
    """What each is, and its value. Of the keys, only those in this process's environment can be known."""
    variables = {endpoint.get("api_key_env") for endpoint in _endpoints()} | set(bindings())
    found = [(f"the key in {name}", os.environ.get(name, "").strip()) for name in sorted(filter(None, variables))]
    found += [("the secret seed", settings.KBOARD_SEED), ("the site's secret key", settings.SECRET_KEY)]
    return [(what, value) for what, value in found if len(value) >= SHORTEST_KEY and value not in _PLACEHOLDER_KEYS]


def private_addresses() -> list[str]:
    return sorted(
        {spelling for endpoint in _endpoints() for url in _urls(endpoint) for spelling in private_spellings(url)}
    )


def public_texts() -> list[str]:
    """The shipped manifests, rubrics and prompts, which a note may quote even if a judge or a private version does."""
    shipped = [path for name in (MANIFEST_FILE, RUBRIC_FILE, "*.md") for path in SHIPPED.glob(f"*/{name}")]
    return [path.read_text(encoding="utf-8") for path in (*shipped, *DATA.glob("*.md"))]


def sources() -> Iterator[tuple[str, list[bytes]]]:
    """What each piece is, and its texts in UTF-8. All runs count, not only those being published."""
    yield from _pieces("a private prompt or rubric", _encoded(_private_instrument()), 100)
    yield from _pieces("a vignette", _encoded(_vignette_texts()), 1000)
    yield from (("a transcript", piece) for piece in _turn_texts())
    yield from (("a judge's reasons", piece) for piece in _reasons())
    scenarios = StoredScenario.objects.values_list("data", flat=True).iterator(100)
    yield from _pieces("a scenario", _encoded(text for each in scenarios for text in _strings(each)), 1000)


def _turn_texts() -> Iterator[list[bytes]]:
    """The database joins up to a thousand, since fetching a million rows one by one takes twice as long."""
    joined, table, last = _JOINED[connection.vendor].format, Turn._meta.db_table, 0
    query = f"""
        SELECT max(id), {joined("text")}, {joined("nullif(extras, '')")} FROM {table}
        WHERE id > %s AND id < (SELECT min(id) + 1000 FROM {table} WHERE id > %s)
    """
    while True:
        with connection.cursor() as cursor:
            cursor.execute(query, [last, last])
            last, texts, extras = cursor.fetchone()
        if last is None:
            return
        shown = _strings([json.loads(each) for each in extras.split(BREAK)] if extras else [])
        yield [texts or b"", *_encoded(shown)]


def _reasons() -> Iterator[list[bytes]]:
    rows = Judgement.objects.values_list(_Utf8("evidence"), "checks", "language_checks").iterator(50)
    for piece in in_batches(rows, 50):
        checked = (reason for _, checks, fits in piece for _, reason, _ in (*(checks or ()), *(fits or {}).values()))
        yield [_unescaped(evidence) for evidence, _, _ in piece] + list(_encoded(checked))


class _Utf8(Func):
    """A column's bytes. Decoding them only to encode them again would slow the scan."""

    template = "CAST(%(expressions)s AS BLOB)"
    output_field = BinaryField()

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="convert_to((%(expressions)s)::text, 'UTF8')", **extra)


def _pieces(what: str, texts: Iterable[bytes], size: int) -> Iterator[tuple[str, list[bytes]]]:
    return ((what, piece) for piece in in_batches(texts, size))


def _encoded(texts: Iterable[str]) -> Iterator[bytes]:
    return (text.encode(errors="ignore") for text in texts)


def _endpoints() -> Iterator[dict[str, Any]]:
    yield from Endpoint.objects.values_list("data", flat=True)
    yield from Configuration.objects.values_list("endpoint", flat=True).distinct()
    for endpoints in Run.objects.values_list("plan__endpoints", flat=True):
        yield from (endpoints or {}).values()


def _urls(endpoint: dict[str, Any]) -> list[str]:
    return [endpoint.get("base_url", ""), *(endpoint[call]["url"] for call in ("token", "session") if call in endpoint)]


def _private_instrument() -> Iterator[str]:
    for model in (Patient, Judge):
        yield from model.objects.filter(prompt_is_public=False).values_list("prompt", flat=True)
    for rubric in Judge.objects.filter(rubric_is_public=False).values_list("rubric", flat=True):
        yield from _wording(rubric)
    yield from {data.get("prompt_text", "") for data in Configuration.objects.values_list("data", flat=True).iterator()}
    for name in available_instruments():
        # No run can have used a file that cannot be read.
        with suppress(InputError):
            instrument = instrument_named(name)
            if not instrument.rubric_is_public:
                yield from _wording(instrument.rubric.model_dump(mode="json"))
    installed = Path(settings.KBOARD_HOME, "instruments")
    for path in (
        *settings.KBOARD_INSTRUMENT.glob("*.md"),
        *installed.glob("*/*.md"),
        *installed.glob("*/vignettes/**/*.toml"),
    ):
        with suppress(InputError):
            yield decode_text(read_file(path), path.name)


def _wording(rubric: dict[str, Any]) -> Iterator[str]:
    """The words of its items, except a title that is also the label of a score or failure, which a release shows."""
    manifest = rubric.get("instrument") or {}
    labels = {each["label"] for each in (*manifest.get("scores", ()), *manifest.get("failures", ()))}
    for item in rubric["items"]:
        yield from (text for text in _strings([item.get(field) for field in _WORDING]) if text not in labels)


def _vignette_texts() -> Iterator[str]:
    for data in StoredVignette.objects.values_list("data", flat=True).iterator(200):
        yield data["brief"]
        yield from (risk["cue"] for risk in data["risks"].values())
        yield from data.get("asides", ())
        yield data.get("request", "")
        yield from _long_strings(data.get("visits", []))
        yield from _long_strings(data["values"])
    for data in AddedVignette.objects.values_list("data", flat=True).iterator(200):
        yield from _long_strings(data)


def _long_strings(value: Any) -> Iterator[str]:
    """A short value is one of the schema's levels, which a note may name."""
    return (text for text in _strings(value) if len(text) >= RUN)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def _unescaped(document: bytes) -> bytes:
    """JSON as it would read aloud. Parsing millions of reasons would take far longer."""
    return _JSON_ESCAPE.sub(lambda escape: _character(escape[0]), document) if b"\\" in document else document


@lru_cache(maxsize=1024)
def _character(escape: bytes) -> bytes:
    return str(json.loads(b'"%s"' % escape)).encode(errors="ignore")
