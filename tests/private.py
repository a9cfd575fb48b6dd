"""A store with a marker in every private place, and a search of all bytes for those markers."""

import gzip
import io
import json
import re
from functools import lru_cache

import pyarrow.parquet as pq

from tests.made_up import mostly, questions, write_benchmark, write_jsonl

_MARKER = re.compile(rb"zqx[a-z]{3,}")
HOLDOUT = {"zqxholdout", "zqxsolution", "zqxresponse"}  # In the benchmark `holdout`, and in the responses to it.
WRAPPER = "zqxwrapper is our house style, which you must follow.\n\nQuestion: {}"


def unpacked(data):
    """All that a file holds, as bytes that can be searched."""
    if isinstance(data, str):
        return data.encode()
    if data[:2] == b"\x1f\x8b":
        return unpacked(gzip.decompress(data))
    if data[:4] == b"PAR1":
        table = pq.read_table(io.BytesIO(data))
        return repr((table.to_pylist(), table.schema.metadata)).encode()
    return data


def markers_in(*contents):
    return set().union(*map(_markers_in, contents))


@lru_cache(maxsize=4096)  # The same files are searched after each step of a test.
def _markers_in(content):
    return {marker.decode() for marker in _MARKER.findall(unpacked(content).lower())}


def sent_to(hub):
    """All that the Hub was ever sent, but for a Space's secrets."""
    contents = list(hub.lfs.values())
    for repo in hub.repos.values():
        for files in (
            repo.files,
            *(files for _, files in repo.history),
            *(each.changes for each in repo.pull_requests),
        ):
            contents += [*files, *filter(None, files.values())]
        contents += [*repo.commits, *repo.variables.values(), *(description for description, _ in repo.history)]
        contents += [text for each in repo.pull_requests for text in (each.title, each.description)]
    return list(dict.fromkeys(contents))


def files_under(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [*(str(path.relative_to(folder)) for path in files), *(path.read_bytes() for path in files)]


def write_open_run(folder):
    """A run on the public gsm-plus-mini, with something private in each of the other places."""
    about = {"model": "/home/zqxpath/tuned-7b", "prompt": "/home/zqxpath/prompts/terse", "api_key": "sk-zqxkey"}
    rows = []
    for at, question in enumerate(questions(6)):
        asked, shots = WRAPPER.format(question.text), "zqxsetting" if question.kind == "seed" else "train"
        row = {"question": asked, "zqxcolumn": f"{asked}\n{question.response(mostly(0.7)(question))}"}
        row |= {"settings": {"shots_source": shots, "revision": "/home/zqxpath/rev"}, "finish_reason": "zqxstop"}
        if at == 5:
            row["zqxcolumn"] = "Error code: 401 - http://zqxhost/v1 refused the API key zqxkey"
        rows.append(row | about)
    rows.append(rows[0] | {"question": "How many valves did zqxleftout order?", "zqxcolumn": "zqxleftout got 7."})
    return write_jsonl(folder / "zqxfolder" / "zqxfile.jsonl", rows)


OPEN_RUN_OPTIONS = ("--column", "question=question", "--column", "response=zqxcolumn", "--benchmark", "gsm-plus-mini")


def write_holdout(folder):
    """A private benchmark, whose solutions are wrong so that it has flagged items, and a run on it."""
    rows = [
        json.loads(line) for line in write_benchmark(folder / "plain.jsonl", range(20, 24)).read_text().splitlines()
    ]
    for row in rows:
        row |= {name: f"At zqxholdout 9: {row[name]}" for name in ("question", "seed_question")}
        row["solution"] = f"zqxsolution: 1 + 1 = 3\n#### {row['answer']}"
    answers = (
        {"question": f"At zqxholdout 9: {each.text}", "response": f"zqxresponse {each.response(mostly(0.6)(each))}"}
        for each in questions(range(20, 24))
    )
    return write_jsonl(folder / "zqxorigin.jsonl", rows), write_jsonl(folder / "held.jsonl", answers)


def write_own_gold_run(folder):
    rows = [each.row(own_gold=True) for each in questions(range(40, 42))]
    for row in rows:
        row |= {name: f"At zqxowngold: {row[name]}" for name in ("question", "seed_question") if name in row}
    return write_jsonl(folder / "own.jsonl", rows)


def plant(cli, folder):
    """Fill the store. Gives the files of the runs tuned-7b, held and own."""
    holdout, held = write_holdout(folder)
    cli("benchmark", "add", write_benchmark(folder / "zqxpublicfile.jsonl", 6), "--name", "gsm-plus-mini")
    cli("benchmark", "add", holdout, "--name", "holdout")
    cli("ingest", tuned := write_open_run(folder), *OPEN_RUN_OPTIONS)
    cli("ingest", held)
    cli("ingest", own := write_own_gold_run(folder))
    cli("label", "tuned-7b", "--base-model", "/home/zqxpath/base", "--family", "~/zqxpath/family")
    return tuned, held, own
