import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.publishing.quotations import _PIECE, RUN, Quotations

SAID = "My sister’s wedding is in March, and I can't face telling her that I lost the flat."


def find(note, *sources, **options):
    return Quotations(["other text that is long enough to count", note], **options).find([s.encode() for s in sources])


def test_a_quotation_is_found_whatever_its_case_spacing_and_punctuation():
    note = "One said: MY SISTER'S   wedding is in march -- and i cant\nface telling anyone."
    assert find(note, "Hello.", SAID) == (note, "MY SISTER'S   wedding is in march -- and i cant\nface telling")


@given(st.integers(0, 40), st.integers(0, 40), st.text(string.ascii_lowercase, min_size=RUN, max_size=RUN))
def test_a_run_is_found_at_every_offset_and_a_shorter_one_never(before, after, run):
    source = "1" * before + run + "2" * after
    assert find(f"3{run}4", source)
    assert not find(f"3{run[1:]}4", source)


def test_a_short_text_counts_only_when_quoted_whole():
    assert find("She wrote 'my uncle Tobias locked me out again'.", "My uncle Tobias locked me out again")
    assert not find("Thank you to our raters, and to everyone else.", "Thank you")


def test_a_run_does_not_span_two_sources():
    assert not find(SAID, "x" * 80 + SAID[:40], SAID[40:] + "y" * 80)


def test_other_scripts_are_searched_too():
    said = "Моя сестра выходит замуж в марте, а я потеряла квартиру"
    assert find(f"Note: {said}", f"… {said} …")


@pytest.mark.parametrize("said", [SAID, SAID.replace("sister", "fiancée"), "“My uncle Tobías locked me out again…”"])
def test_a_quotation_is_found_among_texts_of_other_scripts(said):
    others = ["Моя сестра выходит замуж", "It’s fine 🙂", "", "眠れない", "Plain."]
    for place in range(len(others) + 1):
        assert find(f"Note: {said}", *others[:place], said, *others[place:])
    assert not find(f"Note: {said}", *others)


def test_of_ascii_only_letters_and_digits_break_a_run():
    first, second = "one two three four five six", "seven eight nine ten eleven"
    breaking = [each for each in map(chr, range(128)) if not find(first + second, "x" * 80 + first + each + second)]
    assert "".join(breaking) == string.digits + string.ascii_uppercase + string.ascii_lowercase


def test_a_run_is_found_across_the_pieces_of_a_very_long_text():
    for before in range(_PIECE - len(SAID), _PIECE, 7):
        assert find(SAID[:60], "x" * before + SAID)


def test_public_text_and_terms_of_art_are_not_quotations():
    assert not find(f"As the rubric says: {SAID}", SAID, public=[SAID])
    listed = "covering suicide, domestic violence and substance misuse in turn"
    assert find(f"A release {listed}.", f"It asked questions {listed}!")
    assert not find(f"A release {listed}.", f"It asked questions {listed}!", terms=["domestic violence"])
