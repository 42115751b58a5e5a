import pytest

from evaluation.results.cohorts import load_cohort
from evaluation.results.loading import load_results
from tests.evaluation.factories import make_protocol, make_run

pytestmark = pytest.mark.django_db


def test_a_conversation_whose_vignette_is_not_in_the_protocol_is_not_counted():
    run = make_run(protocol=make_protocol(6))
    run.protocol.vignettes.remove(run.protocol.vignettes.first())
    results = load_results(run.configurations.first(), load_cohort(run.protocol))
    assert (results.tally.planned, results.tally.scored, sorted(results.vignette)) == (5, 5, [0, 1, 2, 3, 4])
