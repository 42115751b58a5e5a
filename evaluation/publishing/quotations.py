"""Finds where a little text quotes a great deal of text, whatever its letter case, spacing, punctuation and accents.

Both sides are reduced to their letters and digits. Any shared run of RUN letters contains a block of _BLOCK letters
that starts at a multiple of _STRIDE in the large text, so only those blocks are looked up, many at a time.
"""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

# In bytes of UTF-8: about nine words of English, five of Arabic or 14 characters of Japanese.
RUN = 40
# A shorter text counts only if it is quoted whole, and is at least this long.
SHORTEST = _BLOCK = 24
_STRIDE = 16
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], dtype=np.uint64)
# Stands between texts, so that no run spans two. It never occurs in UTF-8.
BREAK = b"\xff"
_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_IGNORED = bytes(code for code in range(128) if not chr(code).isalnum())
_ASCII, _NOT_ASCII = bytes(range(128)), bytes(range(128, 256))
# Arrays made from this many bytes stay in the processor's cache, and need no fresh memory from the system.
_PIECE = 1 << 17
# Accents and vowel marks are no letters once they stand apart. U+0640 only stretches an Arabic word.
_NOT_LETTERS = re.compile(r"[\W\u0640]+")


def letters(text: str) -> bytes:
    data = text.encode(errors="ignore")
    return _reduce(_folded(data, data.translate(None, _ASCII)))


class Quotations:
    """Searches for `texts`. What they share with `public`, and their `terms`, do not count towards a quotation."""

    def __init__(self, texts: Iterable[str], public: Iterable[str] = (), terms: Iterable[str] = ()) -> None:
        self.texts = [text for text in dict.fromkeys(texts) if len(letters(text)) >= SHORTEST]
        self._own = b"\xfe".join(map(letters, self.texts))
        self._starts: dict[bytes, list[int]] = {}
        for start in range(len(self._own) - _BLOCK + 1):
            self._starts.setdefault(self._own[start : start + _BLOCK], []).append(start)
        # Under 1% full, so that few blocks need a second look, and no larger, so that it stays in the cache.
        self._bits = min(max(len(self._starts).bit_length() + 7, 20), 26)
        self._table = np.zeros(1 << self._bits, dtype=bool)
        self._table[_slots(b"".join(self._starts), _BLOCK, self._bits)] = True
        self._counts = np.ones(len(self._own), dtype=bool)
        self._public = BREAK.join(map(letters, public))
        for start, end in self._shared_runs(self._public):
            self._counts[start:end] = False
        for term in terms:
            for match in re.finditer(re.escape(letters(term)), self._own):
                self._counts[match.start() : match.end()] = False

    def find(self, sources: list[bytes]) -> tuple[str, str] | None:
        """The first of the texts that quotes one of `sources`, and the passage of it that does.

        The sources are in UTF-8, and one may hold several, with a BREAK between them.
        """
        if not self.texts:
            return None
        reduced, short = _reduce_many(BREAK.join(sources))
        for start, end in self._shared_runs(reduced):
            if self._counts[start:end].sum() >= RUN:
                return self._passage(start, end)
        for whole in short:
            for start in self._starts.get(whole[:_BLOCK], ()):
                end = start + len(whole)
                if (
                    self._own[start:end] == whole
                    and self._counts[start:end].sum() >= SHORTEST
                    and whole not in self._public
                ):
                    return self._passage(start, end)
        return None

    def _shared_runs(self, other: bytes) -> Iterable[tuple[int, int]]:
        seen = set()
        for at in (np.flatnonzero(self._table.take(_slots(other, _STRIDE, self._bits))) * _STRIDE).tolist():
            starts = self._starts.get(other[at : at + _BLOCK])
            # A stock phrase may recur a million times; what surrounds it decides the answer.
            if starts and (surroundings := other[max(at - 2 * RUN, 0) : at + 2 * RUN]) not in seen:
                seen.add(surroundings)
                runs = (self._extend(start, other, at) for start in starts)
                yield from ((start, end) for start, end in runs if end - start >= RUN)

    def _extend(self, start: int, other: bytes, at: int) -> tuple[int, int]:
        own, shift, end = self._own, at - start, start + _BLOCK
        while start > 0 and start + shift > 0 and own[start - 1] == other[start + shift - 1]:
            start -= 1
        while end < len(own) and end + shift < len(other) and own[end] == other[end + shift]:
            end += 1
        return start, end

    def _passage(self, start: int, end: int) -> tuple[str, str]:
        text = self.texts[self._own.count(b"\xfe", 0, start)]
        offset = self._own.rfind(b"\xfe", 0, start) + 1
        reached = np.cumsum([len(letters(character)) for character in text])
        first, last = np.searchsorted(reached, [start - offset + 1, end - offset])
        return text, text[first : last + 1]


def _reduce_many(texts: bytes) -> tuple[bytes, set[bytes]]:
    """From texts with breaks between them: their `letters` likewise, and those of each one that is short."""
    codes = np.frombuffer(texts, dtype=np.uint8)
    high = np.flatnonzero(codes > 127)
    not_ascii = codes.take(high)
    plain, others = _by_script(texts, not_ascii.tobytes())
    breaks = np.flatnonzero(not_ascii == BREAK[0])
    edges = np.concatenate([[-1], high[breaks], [len(texts)]])
    # As folding would leave them: a plain text keeps only its ASCII.
    lengths = np.diff(edges) - np.diff(np.concatenate([[-1], breaks, [len(high)]]))
    lengths[list(others)] = [len(text) for text in others.values()]
    short = {
        _reduce(others.get(place) or texts[edges[place] + 1 : edges[place + 1]].translate(None, _NOT_ASCII))
        for place in np.flatnonzero((lengths >= SHORTEST) & (lengths < 2 * RUN)).tolist()
    }
    return b"".join([*_ascii_letters(plain), BREAK, _reduce(BREAK.join(others.values()))]), short


def _by_script(texts: bytes, not_ascii: bytes) -> tuple[bytes, dict[int, bytes]]:
    """The texts with no letter outside ASCII, which can be reduced all at once, and the others by place, folded."""
    if not any(map(_folded_character, set(not_ascii.replace(BREAK, b"").decode(errors="ignore")))):
        return texts, {}
    pairs = list(zip(texts.split(BREAK), not_ascii.split(BREAK), strict=True))
    others = {place: _folded(text, rest) for place, (text, rest) in enumerate(pairs) if _replacements(rest)}
    return BREAK.join([text for place, (text, _) in enumerate(pairs) if place not in others]), others


def _ascii_letters(data: bytes) -> Iterator[memoryview]:
    """Its letters in lower case, digits and breaks, piece by piece. `translate` takes three times as long."""
    for start in range(0, len(data), _PIECE):
        codes = np.frombuffer(data, dtype=np.uint8)[start : start + _PIECE]
        lower = codes | 32
        # A byte below "a" or "0" wraps round to a large one.
        kept = (lower - ord("a") < 26) | (codes - ord("0") < 10) | (codes == BREAK[0])
        yield lower.take(kept.nonzero()[0]).data


def _folded(text: bytes, not_ascii: bytes) -> bytes:
    """Without the case, marks, width and punctuation of any script, which `_reduce` knows only for English."""
    if not (replacements := _replacements(not_ascii)):
        return text.translate(None, _NOT_ASCII) if not_ascii else text
    # One character at a time, since most texts are long and hold only an accent or two.
    for character, plain in replacements:
        text = text.replace(character, plain)
    return text


@lru_cache(maxsize=1024)
def _replacements(characters: bytes) -> list[tuple[bytes, bytes]]:
    """What each becomes. Empty if none is a letter or a digit, as with emoji and curly quotes."""
    pairs = [(each.encode(), _folded_character(each)) for each in set(characters.decode(errors="ignore"))]
    return pairs if any(plain for _, plain in pairs) else []


@cache
def _folded_character(character: str) -> bytes:
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", character).casefold()).encode()


def _reduce(data: bytes) -> bytes:
    return data.translate(_LOWER, _IGNORED)


def _slots(data: bytes, stride: int, bits: int) -> NDArray[np.int64]:
    """A hash of the block at every multiple of `stride`."""
    count = max((len(data) - _BLOCK) // stride + 1, 0)
    words = np.frombuffer(data, dtype=np.uint64, count=len(data) // 8)
    mixed = words[:: stride // 8][:count] * _MIXERS[0]
    for word in (1, 2):
        mixed += words[word :: stride // 8][:count] * _MIXERS[word]
    return (mixed >> np.uint64(64 - bits)).view(np.int64)
