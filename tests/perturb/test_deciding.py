"""Decisions, the file that follows from them, and reviewers' agreement."""

from dataclasses import replace

import pytest

from gsmboard.errors import GsmboardError
from gsmboard.perturb.candidates import Version
from gsmboard.perturb.decisions import Decision
from gsmboard.perturb.problems import Problem
from gsmboard.perturb.review import Review
from gsmboard.perturb.workspace import Workspace


@pytest.fixture
def workspace(perturb, out):
    perturb()
    return Workspace(out)


@pytest.fixture
def decide(workspace):
    def save(at, reviewer, action, edited=None):
        version = workspace.rows()[at].version
        with workspace.changing():
            workspace.append(Decision(version.candidate.id, version.id, reviewer, action, "now", edited))
        return workspace.rows()[at]

    return save


def test_one_rejection_keeps_a_variant_out_until_it_is_undone(decide, out, lines):
    assert decide(0, "ann", "accept").status == "accepted" and lines(out)[0]["accepted"] is True
    assert decide(0, "ben", "reject").status == "disputed" and lines(out) == []
    assert decide(0, "ben", "undo").status == "accepted" and len(lines(out)) == 1


def test_an_edit_is_checked_again_and_needs_a_new_decision(decide, workspace, out, lines):
    question = workspace.rows()[11].version.variant.question
    decide(11, "ann", "accept")
    mended = decide(11, "ben", "edit", Problem.of(question, "", "93"))
    assert (mended.status, mended.version.passes, lines(out)) == ("undecided", True, [])
    assert not decide(11, "ben", "edit", Problem.of(question.replace("7", "6"), "", "94")).version.passes
    decide(11, "ben", "accept")
    (row,) = lines(out)
    assert (row["answer"], row["edited"], row["solved_by"]) == ("94", True, None)
    assert row["checks"]["blind_solutions"] == "skipped"


def test_an_edit_that_sets_gold_and_solution_apart_fails_a_check(workspace):
    candidate = workspace.rows()[3].version.candidate

    def faults(solution, gold):
        edited = Problem.of(f"{candidate.variant.question} Count them.", solution, gold)
        return [
            each.reason for each in Version(candidate, edited).checks if each.failed and each.check == "ends_on_gold"
        ]

    assert faults("That gives 93.", "94") == ["The solution's answer reads as “93”, and the gold is 94."]
    for solution, gold in [("100 - 7 = 93", "-93"), ("100 - 7 = 93", "None"), ("It cannot be determined.", "93")]:
        assert len(faults(solution, gold)) == 1
    for solution, gold in [("That gives 94.", "94"), ("It cannot be determined.", "None"), ("", "94")]:
        assert faults(solution, gold) == []
    candidate = replace(candidate, variant=Problem.of(candidate.variant.question, "Take the lost ones off.", "93"))
    assert faults("Take the lost ones off.", "94") == ["The solution was written for the gold 93, and the gold is 94."]


def test_decisions_outlast_another_perturb_and_a_torn_line(decide, perturb, workspace, out, lines):
    decide(0, "ann", "accept")
    path = workspace.folder / "decisions.jsonl"
    path.write_text(path.read_text() + '{"candidate": "ab')
    perturb("--solver-model", "judge")
    decide(1, "ann", "accept")
    assert [row["solved_by"] for row in lines(out)] == ["judge"] * 2 and len(lines(path)) == 2


def test_a_damaged_decision_is_named_and_the_file_is_left_alone(decide, cli, workspace, out, lines):
    decide(0, "ann", "accept")
    (workspace.folder / "decisions.jsonl").write_text("{}\n")
    assert "decisions.jsonl, line 1: this is not a decision" in cli("review", out, "--summary", status=1).stderr
    assert len(lines(out)) == 1


def test_a_variants_file_that_the_user_changed_stays(decide, perturb, cli, workspace, out, lines):
    decide(0, "ann", "accept")
    out.write_text(mine := out.read_text() + '{"question": "One of my own."}\n')
    for refused in (perturb(status=1), cli("review", out, "--summary", status=1)):
        assert "was changed since gsmboard wrote it" in refused.stderr
    with pytest.raises(GsmboardError, match="Move it elsewhere"):
        decide(1, "ann", "accept")
    assert (out.read_text(), workspace.rows()[1].status) == (mine, "undecided")
    out.rename(out.with_name("mine.jsonl"))
    cli("review", out, "--summary")
    assert len(lines(out)) == 1


def test_a_variants_file_that_lags_behind_its_decisions_is_still_known(decide, cli, workspace, out, lines):
    decide(0, "ann", "accept")
    version = workspace.rows()[1].version
    workspace.append(Decision(version.candidate.id, version.id, "ann", "accept", "now", None))  # And then a kill.
    cli("review", out, "--summary")
    assert len(lines(out)) == 2
    (workspace.folder / "written.json").unlink()
    cli("review", out, "--summary")


def test_agreement_is_counted_on_the_texts_that_both_saw(decide, cli, workspace, out):
    with pytest.raises(GsmboardError, match="nobody but ben"):
        Review(workspace, "ben", 5)
    for at, actions in enumerate(["aa", "aa", "aa", "ar", "rr", "rr", "a"]):
        for reviewer, action in zip(("ann", "ben"), actions, strict=False):
            decide(at, reviewer, {"a": "accept", "r": "reject"}[action])
    decide(6, "ben", "edit", Problem.of("Ida has 3 pens. How many?", "", "3"))
    decide(6, "ben", "accept")
    decide(6, "ann", "accept")
    shown = cli("review", out, "--summary").stdout
    # Ann accepts 5 of 7 and Ben 3, so chance gives 23/49, and kappa is (35 - 23) / (49 - 23).
    assert "ann and ben agree on 5 of 7 variants: 71%" in shown and "kappa is 0.46" in shown
    assert "4 accepted, 2 rejected, 1 disputed and 9 undecided" in shown


def test_review_needs_a_perturbs_file(cli, out):
    assert "Give the --out of a `gsmboard perturb`" in cli("review", out, status=1).stderr
