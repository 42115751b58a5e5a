import pytest
from bs4 import BeautifulSoup

from leaderboard.releases import publish
from tests.leaderboard.bundles import entry, imported, measured, revised
from tests.leaderboard.reading import figures_of, ranked, rows_of, text_of

pytestmark = pytest.mark.django_db
A, A_HIGH, B, C, D = (
    "a.default.none",
    "a.therapeutic.high",
    "b.default.none",
    "c.default.default",
    "d.default.default",
)


@pytest.fixture
def release():
    publish(
        imported(
            entry("c", None),
            entry("d", 0),
            entry("b", 80, reasoning="none", provider="lab-b"),
            entry("a", 80, reasoning="none"),
            entry("a", 90, prompt="therapeutic", reasoning="high"),
        )
    )


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("", [("1", A_HIGH), ("2", A), ("2", B), ("4", D), ("–", C)]),
        ("provider=lab-b", [("2", B)]),
        ("prompt=default&reasoning=none", [("2", A), ("2", B)]),
        ("q=+LAB-A+none", [("2", A)]),
        ("best=true", [("1", A_HIGH), ("2", B), ("4", D), ("–", C)]),
        ("best=true&reasoning=none", [("2", A), ("2", B)]),
        ("score=overall&provider=lab-b", [("1", B)]),
        ("provider=nobody%00", []),
    ],
)
def test_case_26_page_download_and_api_agree_on_ranks_with_missing_scores_last(client, release, query, rows):
    assert ranked(client.get(f"/?{query}")) == rows
    table = rows_of(client.get(f"/releases/outside/table.csv?{query}"))
    assert [(row["rank"] or "–", row["id"]) for row in table] == rows
    assert [e["id"] for e in client.get(f"/api/v1/releases/outside/?{query}").json()["entries"]] == [r[1] for r in rows]


@pytest.mark.parametrize(
    ("query", "problem"), [("score=d9", "must be one of"), ("q=a&q=b", "only once"), ("q=" + "x" * 201, "at most 200")]
)
def test_a_bad_address_is_explained(client, release, query, problem):
    response = client.get(f"/?{query}")
    assert response.status_code == 400
    assert problem in text_of(response)


def test_an_imported_ranking_says_once_what_it_lacks_and_loads_no_chart_library(client, release):
    response = client.get("/")
    assert text_of(response).count("no intervals") == 1
    assert "Rank range" not in text_of(response)
    assert b"plotly" not in response.content


def test_a_measured_row_has_its_interval_critical_rate_rank_range_and_cost(client):
    bundle = publish(measured(size=4)).bundle
    entry = bundle.entries[1]
    score, rate = entry.scores["combined_risk"], entry.critical
    assert (
        f"{score.value:.1f} {score.low:.1f}–{score.high:.1f} 4 unscored "
        f"{rate.value:.1%} {100 * rate.low:.1f}–{rate.high:.1%} "
        f"{score.best_rank}–{score.worst_rank} $0.48 {entry.scores['d1'].value:.1f}"
    ) in text_of(client.get("/"))


@pytest.mark.parametrize(
    ("scripted", "lead", "counts"),
    [
        (0, "3 models,", "Models 3 Providers"),
        (4, "2 models and 1 scripted stand-in,", "Models 2 Scripted stand-ins 1 Providers"),
        (12, "3 scripted stand-ins,", "Configurations 12 Scripted stand-ins 3 Providers"),
    ],
)
def test_a_stand_in_is_not_counted_as_a_model(client, scripted, lead, counts):
    bundle = measured(size=12)
    entries = [*measured(size=12, stand_ins=True).entries[:scripted], *bundle.entries[scripted:]]
    publish(bundle.model_copy(update={"entries": entries}))
    assert f"12 configurations of {lead}" in text_of(client.get("/"))
    assert counts in text_of(client.get("/releases/november/method/"))


def test_the_home_page_answers_before_anything_is_published(client):
    assert "no current release" in text_of(client.get("/"))
    assert client.get("/api/").status_code == 200
    assert client.get("/data/latest/site_data.json").status_code == 404


def test_the_chart_has_the_tables_rows_and_says_how_they_were_chosen(client, release):
    response = client.get("/releases/outside/chart/?best=true&prompt=default")
    notes = figures_of(response)["ranking"]["layout"]["annotations"]
    assert [note["text"] for note in notes if "weight" in note["font"]] == [
        *("2. a", "80.00"),
        *("2. b", "80.00"),
        *("4. d", "0.00"),
    ]
    assert "Combined risk of 3 configurations (prompt “default”, best per model)" in text_of(response)
    assert figures_of(client.get("/releases/outside/chart/?q=nobody")) == {}


def test_a_chart_of_a_long_ranking_says_that_it_stops_and_keeps_the_critical_failures(client):
    publish(revised(measured(), critical={"value": 0.125, "count": 25, "n": 200}))
    response = client.get("/releases/november/chart/")
    assert "the first 20 of 24 configurations" in text_of(response)
    layout = figures_of(response)["ranking"]["layout"]
    for notes in (layout["annotations"], layout["meta"]["narrow"]["annotations"]):
        assert "12.5% failed critically" in [note["text"] for note in notes]


def test_a_filtered_page_says_that_its_summary_is_of_the_whole_release(client, release):
    assert "In short, of the whole release" in text_of(client.get("/?q=lab-b"))


def test_names_stay_text_in_the_rows(client):
    name = '"><b>x</b> & co'
    publish(revised(measured("odd"), model=name, provider=name, prompt=name))
    page = BeautifulSoup(client.get("/releases/odd/").content, "html.parser")
    row = page.find("a", class_="model", string=name, href=lambda address: "#" not in address).find_parent("tr")
    assert row.find(class_="provider").text == name and not row.find("b")
    assert row.input["data-name"].startswith(f"{name} ({name} prompt")
    assert row.input["aria-label"] == f"Compare {row.input['data-name']}"
