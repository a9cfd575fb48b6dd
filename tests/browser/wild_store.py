"""A small store of made-up runs on gsm-plus-mini, whose names and responses look like markup."""

import gsmboard
from gsmboard.pipeline.edit import edit
from gsmboard.pipeline.shipped import open_catalog
from tests.made_up import Question, add_benchmark, mostly, questions, write_jsonl, write_run

WILD = "2*3*4 costs 5$/kg and 6$/kg\n  <b>bold</b> <img src=/leak.png> ![x](/leak.png) :red[hi] `a`\n#### 12"
NAMES = ("<b>x</b>", "=1+1 a_b & c")


def fill(home):
    """Gives the ids of a run for each of NAMES. The other models are otter and heron."""
    folder = home.parent
    add_benchmark(home, 12, "gsm-plus-mini")
    rows = [question.row(question != Question(2, "seed")) for question in questions(12)]
    gsmboard.ingest(
        write_jsonl(folder / "a.jsonl", [rows[0] | {"response": WILD}, *rows[1:]]), model=NAMES[0], home=home
    )
    for number, voter in enumerate(("otter", "heron")):  # It takes three models to leave an item out as suspect.
        wrong = (Question(2, "seed"), *questions([6 + number, 8 + number], ["reversing_operation"]))
        worded = (q.row(response=f"As {voter} sees it.\n{q.response(q not in wrong)}") for q in questions(12))
        gsmboard.ingest(write_jsonl(folder / f"{voter}.jsonl", worded), home=home)
    for step, (prompt, share) in enumerate((("cot", 0.9), ("pot", 0.75)), start=1):
        file = write_run(folder / "b.jsonl", 12, lambda q, s=share: (q.kind != "seed" and mostly(s)(q)) or q.seed > 2)
        (report,) = gsmboard.ingest(file, model=NAMES[1], prompt=prompt, home=home)
        edit(open_catalog(home).find(report.run_id), step=step, family="<i>f</i>", base_model=NAMES[0])
    return [open_catalog(home).find(NAMES[0]).id, report.run_id]
