import pytest

from gsmboard import Board
from tests.made_up import Question, add_benchmark, add_runs, mostly, questions, write_jsonl

DISPUTED = Question(3, "adding_operation")


@pytest.fixture
def add(home, tmp_path):
    add_benchmark(home, 15)

    def ingest(model, right=lambda question: question != DISPUTED, seeds=15, voice=None):
        """Each model has its own wording, unless it is given another's `voice`."""
        opening = f"As {voice or model} sees it."
        rows = ({"question": q.text, "response": f"{opening}\n{q.response(right(q))}"} for q in questions(seeds))
        add_runs(write_jsonl(tmp_path / "run.jsonl", rows), model=model)

    return ingest


def test_two_models_make_an_item_suspect_and_it_takes_a_third_to_leave_it_out(add, table):
    add("a", lambda question: question not in (DISPUTED, Question(4, "seed")))
    add("weak", lambda question: False)
    assert Board().suspects().empty
    add("b")
    (suspect,) = Board().suspects().itertuples()
    assert (suspect.question, suspect.gold, suspect.agreed_answer, suspect.agreeing) == (DISPUTED.text, "15", "1", 2)
    # Without its own vote, neither run would have this error left out.
    assert (suspect.confirmed, table("--without-suspects")) == (False, table())
    add("c")
    assert next((row["pairs"], row["asp"]) for row in table("--without-suspects") if row["model"] == "b") == (119, 1)


@pytest.mark.parametrize(
    ("right", "voice"),
    [(mostly(0.97), "a"), (mostly(0.75), "a"), (mostly(0.75), None)],
    ids=["with few errors", "with many errors", "reworded"],
)
def test_one_run_under_other_names_is_one_voter(add, right, voice):
    for name in "abc":
        add(name, right, voice=voice)
    assert Board().suspects().empty


def test_a_family_has_one_vote(add, cli):
    for name in "abc":
        add(name)
    cli("label", "a", "--family", "Otter")
    cli("label", "b", "--family", "otter")
    assert list(Board().suspects()["agreeing"]) == [2]
    cli("label", "c", "--base-model", "b")
    assert Board().suspects().empty


def test_tiny_runs_do_not_outvote_a_whole_one(add):
    add("perfect", lambda question: True)
    for name in "ab":
        add(name, seeds=[DISPUTED.seed])
    assert Board().suspects().empty
