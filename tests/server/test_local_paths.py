from gsmboard import Board
from gsmboard.errors import for_visitors, on_page


def test_a_visitor_learns_which_files_are_unreadable_but_not_where_the_store_is(home):
    files = {
        "records/0123456789abcdef.json": "damaged",
        "records/fedcba9876543210.json": '{"format_version": 99}',
        "runs/stray.parquet": "damaged",
        "benchmarks/crates.parquet": "damaged",
        "annotations/0123456789abcdef_judge.parquet": "damaged",
        "published/study.toml": 'source = "a"\nbenchmark = "b"\ngrader = "c"',
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    board = Board(home)
    board.table()

    for_the_owner = " ".join(board.warnings)
    for_a_visitor = " ".join(on_page(for_visitors(warning, home)) for warning in board.warnings)
    assert [name for name in files if str(home / name) not in for_the_owner] == []
    assert [name for name in files if f"the store/{name}" not in for_a_visitor] == []
    assert str(home) not in for_a_visitor
