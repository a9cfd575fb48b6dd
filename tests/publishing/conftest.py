import pytest

from tests.made_up import add_benchmark, add_runs, mostly, write_run


@pytest.fixture
def command(cli, connected):
    """Like `cli`, with the stand-in as the Hub, and with variables for this one command."""

    def run(*arguments, status=0, **environment):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in environment.items():
                patch.setenv(name, str(value))
            return cli(*arguments, status=status)

    return run


@pytest.fixture
def deploy(command):
    """With runs, it names their benchmark."""

    def run(*arguments, **more):
        named = ["--benchmark", "crates"] if "--include" in arguments else []
        return command("deploy", "ada/board", *named, *arguments, **more)

    return run


@pytest.fixture
def runs(home, tmp_path):
    """The ids of the owner's runs a, b and c."""
    add_benchmark(home)
    files = [
        write_run(tmp_path / f"{name}.jsonl", right=mostly(share)) for name, share in (("a", 1), ("b", 0.5), ("c", 0))
    ]
    return [report.run_id for report in add_runs(files)]
