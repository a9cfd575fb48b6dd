"""Generated cases as a list, so that one store and one query can check them all."""

from hypothesis import Phase, given, settings


def examples_of(strategy, count):
    """The cases that `given` would pass to a test one by one."""
    examples = []

    @settings(max_examples=count, phases=[Phase.generate])
    @given(strategy)
    def collect(example):
        examples.append(example)

    collect()
    assert len(examples) == count
    return examples
