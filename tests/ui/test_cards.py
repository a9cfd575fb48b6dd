"""What a card shows of a question on a passage, on the live board and on the static site."""

import json

import gsmboard
from gsmboard.reports.site.folder import Folder
from gsmboard.reports.site.items import ItemFiles
from tests.made_up import add_runs, write_jsonl
from tests.ui.drawn import Page, words

PASSAGE = "The Otters beat the Herons 21 to 14 on 3 May 2011."


def test_a_drop_card_asks_before_its_passage_and_gives_the_f1(cli, tmp_path):
    pairs = [{"question": "When was the game?", "answer": {"number": "", "spans": ["3 May 2011"], "date": {}}}]
    (tmp_path / "drop.json").write_text(json.dumps({"game": {"passage": PASSAGE, "qa_pairs": pairs}}))
    cli("benchmark", "add", tmp_path / "drop.json", "--name", "drop")
    row = {"question": f"{PASSAGE} When was the game?", "response": "The answer is May 2011."}
    (run,) = add_runs(write_jsonl(tmp_path / "m.jsonl", [row]))
    asked, f1 = f"When was the game? Passage {PASSAGE}", "F1: 80%"
    (card,) = Page("questions").cards
    assert asked in card and f1 in card

    board, folder = gsmboard.Board(), Folder(tmp_path / "site", tmp_path / "site")
    ItemFiles(folder, board.queries.kept).of_run(board, board.find(run.run_id), gsmboard.Scope())
    static = words(" ".join(file.read_text() for file in (tmp_path / "site").rglob("*.js")).replace("\\n", " "))
    assert asked in static and f1 in static
