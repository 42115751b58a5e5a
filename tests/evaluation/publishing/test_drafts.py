import pytest
from django.core.management import CommandError
from django.db import connection

from evaluation.models import Draft, Judge, Judgement
from evaluation.publishing import drafts
from evaluation.publishing.first_release import ensure_kbench_release
from evaluation.publishing.publish import draft_runs
from leaderboard.models import Release, stored_bytes
from tests.evaluation.factories import make_protocol, make_run, validate_judge
from user_input.errors import InputError

pytestmark = pytest.mark.django_db


@pytest.fixture
def run():
    return make_run(protocol=make_protocol(5, cohort="protected", whole=True))


def test_what_is_published_is_what_was_drafted(run):
    draft = draft_runs([run], "release", provisional=True)
    Judgement.objects.first().delete()
    release = drafts.publish_draft(draft, None, draft.sha256)
    assert (release.sha256, stored_bytes(release.sha256)) == (draft.sha256, draft.content)


@pytest.mark.parametrize(("model", "large"), [(Draft, ["draws", "content"]), (Release, ["content"])])
def test_large_columns_come_last_so_that_a_join_never_walks_through_them(model, large):
    with connection.cursor() as cursor:
        columns = connection.introspection.get_table_description(cursor, model._meta.db_table)
    assert [column.name for column in columns[-len(large) :]] == large


def test_a_draft_is_published_once_and_only_under_its_hash(run):
    draft, rival = (draft_runs([run], "release", provisional=True, notes=notes) for notes in ("One.", "Two."))
    with pytest.raises(InputError, match="not the one that you were shown"):
        drafts.publish_draft(draft, None, rival.sha256)
    drafts.publish_draft(draft, None, draft.sha256)
    for each in (draft, rival):
        with pytest.raises(InputError, match=r"already (been )?published"):
            drafts.publish_draft(each, None, each.sha256)
    with pytest.raises(InputError, match="already been published"):
        drafts.discard(draft, None)


def test_a_failure_in_mid_publication_publishes_nothing(run, monkeypatch):
    draft = draft_runs([run], "release", provisional=True)
    monkeypatch.setattr(drafts, "record", lambda *args, **detail: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        drafts.publish_draft(draft, None, draft.sha256)
    assert not Release.objects.exists() and Draft.objects.get().bundle == draft.bundle


def test_a_calibrated_draft_is_refused_once_its_judge_has_lost_its_validation(run):
    validate_judge(run.judge)
    draft = draft_runs([run], "release", provisional=False)
    Judge.objects.update(validity=None)
    with pytest.raises(InputError, match="calibration gate"):
        drafts.publish_draft(draft, None, draft.sha256)


def test_withdrawing_names_the_later_releases_with_the_same_results(run, kboard):
    kboard("publish", "run", "--release", "first", "--provisional")
    kboard("publish", "--carry", "first", "--release", "second", "--provisional")
    assert (drafts.releases_carrying("first"), drafts.releases_carrying("second")) == (["second"], [])
    kboard("withdraw", "second", "--notice", "A mistake.")
    assert Release.objects.get(name="second").withdrawn.notice == "A mistake."
    assert drafts.releases_carrying("first") == []


class TestWhereApprovalIsRequired:
    @pytest.fixture(autouse=True)
    def required(self, settings):
        settings.KBOARD_REQUIRE_APPROVAL = True

    def test_an_author_needs_someone_elses_approval(self, run, make_user):
        author, other = make_user("publisher"), make_user("publisher")
        draft = draft_runs([run], "release", provisional=True, user=author)
        with pytest.raises(InputError, match="second person"):
            drafts.publish_draft(draft, author, draft.sha256)
        with pytest.raises(InputError, match="someone else"):
            drafts.approve(draft, author, draft.sha256)
        drafts.approve(draft, other, draft.sha256)
        assert drafts.publish_draft(draft, author, draft.sha256).name == "release"

    def test_an_approval_lapses_with_its_givers_role(self, run, make_user):
        author, other = make_user("publisher"), make_user("publisher")
        draft = draft_runs([run], "release", provisional=True, user=author)
        drafts.approve(draft, other, draft.sha256)
        other.roles = []
        other.save()
        with pytest.raises(InputError, match="second person"):
            drafts.publish_draft(draft, author, draft.sha256)

    def test_the_terminal_only_makes_drafts(self, run, kboard, tmp_path):
        (table := tmp_path / "a.csv").write_text("model,overall\nmodel-a,90")
        for arguments in (["publish", "run", "--provisional"], ["import_results", table]):
            with pytest.raises(CommandError, match="not published") as error:
                kboard(*arguments, "--release", "release")
            assert error.value.returncode == 3
        assert ensure_kbench_release() is ensure_kbench_release() is None
        assert (Draft.objects.count(), Release.objects.count()) == (3, 0)

    def test_one_person_cannot_draft_at_the_terminal_then_approve_and_publish(self, run, make_user):
        draft, first = draft_runs([run], "release", provisional=True), make_user("publisher")
        drafts.approve(draft, first, draft.sha256)
        for user in (first, None):
            with pytest.raises(InputError, match="made at the terminal"):
                drafts.publish_draft(draft, user, draft.sha256)
        assert drafts.publish_draft(draft, make_user("publisher"), draft.sha256).name == "release"
