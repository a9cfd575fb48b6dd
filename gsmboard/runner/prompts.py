"""From a question to the chat messages that ask it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gsmboard.errors import GsmboardError, InputError
from gsmboard.formats.settings import technique
from gsmboard.runner.worked_examples import IN_WORDS, NUMERIC, WorkedExample

Message = dict[str, str]

PLACEHOLDER = "{question}"
MAY_ABSTAIN = 'If a needed fact is missing, the answer is "cannot be determined".'
_LAST_LINE = "End with #### and {answer}."
_INSTRUCTIONS = {
    "cot": f"Solve each problem step by step. {_LAST_LINE}",
    "pot": "Solve each problem with a Python program that has no imports and prints {answer}.",
    "ltm": f"Break each problem into simpler subproblems, then solve them in turn. {_LAST_LINE}",
    "complex": f"Solve each problem step by step, leaving no step out. {_LAST_LINE}",
    "comp": f"List each problem's premises. Then set a subgoal and calculate it, until it is solved. {_LAST_LINE}",
}
_OTHER_ANSWERS = {"latex": "the final answer in LaTeX", "choice": "the answer, or the letter of the right option"}
BUILT_IN = tuple(_INSTRUCTIONS)
PLAIN = "plain"  # The question alone, for a model that was trained to answer it.


@dataclass(frozen=True)
class Prompt:
    name: str
    template: str  # The last message.
    earlier: tuple[Message, ...] = ()
    shots: int | None = None  # Unknown for a user's template.
    file: Path | None = None

    def messages(self, question: str) -> list[Message]:
        # Not str.format: a template may hold other braces, as in \boxed{}.
        return [*self.earlier, {"role": "user", "content": self.template.replace(PLACEHOLDER, question)}]

    @property
    def source(self) -> str:
        """The name or path by which `load_prompt` finds this prompt, from any folder."""
        return str(self.file.resolve()) if self.file else self.name

    @property
    def hash(self) -> str:
        """Tells two wordings under one name apart."""
        return hashlib.sha256(json.dumps(self.messages(PLACEHOLDER)).encode()).hexdigest()[:12]


def load_prompt(name_or_path: str, *, answers_in_words: bool = False, answer_type: str = "number") -> Prompt:
    """A built-in prompt by its name, or else the template in a file."""
    if (name := technique(name_or_path)) in BUILT_IN:
        return _built_in(name, answers_in_words, answer_type)
    if name_or_path == PLAIN:
        return Prompt(PLAIN, PLACEHOLDER, shots=0)
    if Path(name_or_path).is_file():
        return _from_file(Path(name_or_path))
    raise GsmboardError(
        f"{name_or_path!r} is neither a built-in prompt nor a file. Choose one of {', '.join(BUILT_IN)}, "
        f"{PLAIN}, or give a text file that holds {PLACEHOLDER}."
    )


def _built_in(name: str, answers_in_words: bool, answer_type: str) -> Prompt:
    answer = "a short final answer: a number, a name, a date or a few words" if answers_in_words else "the final number"
    answer = _OTHER_ANSWERS.get(answer_type, answer)
    examples = list(NUMERIC[name])
    if answers_in_words:
        examples.append(IN_WORDS[name])
    return few_shot(name, f"{_INSTRUCTIONS[name].format(answer=answer)} {MAY_ABSTAIN}", examples, PLACEHOLDER)


def few_shot(name: str, instruction: str, examples: Sequence[WorkedExample], template: str) -> Prompt:
    """A prompt whose examples are earlier turns of the chat, each asked by the template."""
    turns = []
    for example in examples:
        turns.append({"role": "user", "content": template.replace(PLACEHOLDER, example.question)})
        turns.append({"role": "assistant", "content": example.reply})
    # The instruction is in a user's message because some models refuse a system message.
    turns[0]["content"] = f"{instruction}\n\n{turns[0]['content']}"
    return Prompt(name, template, tuple(turns), len(examples))


def _from_file(path: Path) -> Prompt:
    try:
        template = path.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError as error:
        raise InputError(str(path), "the template is not UTF-8 text", "Save it as UTF-8.") from error
    if PLACEHOLDER not in template:
        raise InputError(str(path), f"the template has no {PLACEHOLDER}", "Write it where the question belongs.")
    # A file named cot.txt must not pass for the built-in prompt on the board.
    name = f"{path.stem}-custom" if technique(path.stem) in (*BUILT_IN, PLAIN) else path.stem
    return Prompt(name, template, file=path)
