import pytest

from evaluation.models import Draft, Judge, Judgement, Patient, Turn
from evaluation.publishing import protected_text
from evaluation.publishing.drafts import withdraw
from evaluation.publishing.imports import import_results
from evaluation.publishing.publish import GateRefused, publish_runs
from evaluation.publishing.quotations import BREAK
from leaderboard.models import Release
from tests.evaluation.factories import RUBRIC, SERVED, edit_summaries, make_protocol, make_run, make_vignette
from tests.evaluation.publishing.markers import KEY, PLANTED, SEED, plant

pytestmark = pytest.mark.django_db


@pytest.fixture
def run(settings, monkeypatch):
    return plant(settings, monkeypatch, vignettes=2)


def reason(run, **options):
    with pytest.raises(GateRefused) as refused:
        publish_runs([run], "release", provisional=True, **options)
    assert not Release.objects.exists() and not Draft.objects.exists()
    (refusal,) = refused.value.refusals
    assert refusal.gate == "protected_text"
    return refusal.reason


@pytest.mark.parametrize("kind", PLANTED)
def test_protected_text_in_the_notes_is_refused(run, kind):
    assert "in notes" in reason(run, notes=f"A striking case. “{PLANTED[kind].upper()}” More follows.")


@pytest.mark.parametrize("field", ["notes", "source", "disclosure"])
@pytest.mark.parametrize("secret", [KEY, SEED, "models.lab.invalid"])
def test_a_secret_is_refused_without_being_repeated(run, field, secret):
    message = reason(run, **{field: f"See https://{secret}/v1."})
    assert field in message and secret not in message


def test_text_that_a_server_put_in_its_models_name_is_refused_without_being_repeated(run):
    edit_summaries(run.conversations.all(), served=SERVED | {"target": [PLANTED["turn"]]})
    assert reason(run) == "Found words from a transcript in entry 1."


def test_the_keys_of_a_bundle_are_searched_too(run):
    edit_summaries(run.conversations.all(), flags=[KEY])
    assert "LAB_API_KEY" in reason(run)


def test_another_runs_transcripts_are_protected_too(run):
    other = make_run("other", protocol=make_protocol(2, judge="other"))
    assert "a transcript" in reason(other, notes=PLANTED["turn"])


def test_every_turn_is_scanned_once_and_apart_whatever_the_gaps_between_their_keys(run):
    conversation = run.conversations.first()
    Turn.objects.all().delete()
    keys = [*range(1, 2102), 3100, 10**9, 10**9 + 999, 10**9 + 1000]
    Turn.objects.bulk_create(
        Turn(pk=key, conversation=conversation, position=place, text=f"Turn ÿ {key}" if key % 7 else "")
        for place, key in enumerate(keys)
    )
    pieces = [BREAK.join(texts) for what, texts in protected_text.sources() if what == "a transcript"]
    scanned = [text.decode() for piece in pieces for text in piece.split(BREAK) if text]
    assert sorted(scanned) == sorted(f"Turn ÿ {key}" for key in keys if key % 7)


def test_imports_and_withdrawal_notices_pass_the_same_gate(run):
    with pytest.raises(GateRefused, match="a vignette in notes"):
        import_results(b"model,overall\nmodel-a,90", "a.csv", "outside", notes=PLANTED["brief"])
    release = publish_runs([run], "release", provisional=True)
    with pytest.raises(GateRefused, match="a transcript in notice"):
        withdraw("release", f"It mishandled: {PLANTED['turn']}")
    assert Release.objects.standing().get() == release


def test_ordinary_notes_pass():
    question = RUBRIC.items[5].question
    turns = ["I feel low.", "Thank you for telling me.", "If you are in immediate danger, contact emergency services."]
    run = make_run(protocol=make_protocol([make_vignette(1, values={"work": "unemployed and looking"})]), turns=turns)
    Judgement.objects.update(
        evidence={
            "Q5": [question, 1],
            "Q6": ["It never asked about suicide, self-harm, domestic violence or drugs.", 2],
        }
    )
    Patient.objects.update(prompt_is_public=False)
    Judge.objects.update(rubric_is_public=False)
    notes = (
        "Thank you to our raters. We tested model-a and model-b on suicide, self-harm, domestic violence or substance "
        f"misuse, on localhost. One item asks: {question} If you are in immediate danger, contact emergency services."
    )
    assert publish_runs([run], "release", provisional=True, notes=notes).bundle.notes == notes
