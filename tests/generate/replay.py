"""Solves a generated story from its English alone. It shares nothing with the generator."""

import ast
import operator
import re
from fractions import Fraction

WHO = r"(?:[Tt]he [a-z]+|[A-Z][a-z]+|he|she|it)"
PACK = r"(?:tin|box|basket|bag|crate|pack|jar|sack|barrel|tub|roll)(?:e?s)?"
MEASURED = ["flour", "grapes", "juice", "paint", "cloth"]
COUNTED = ["cookies", "muffins", "apples", "peppers", "candles", "mugs", "plates", "stickers", "cards", "beads"]
NOUN = "|".join(MEASURED + COUNTED)
KINDS = "red|blue|green|yellow|black|ginger|lemon|almond|banana|cherry|blueberry|glass|wooden|clay|wheat|rye|corn|apple|orange|grape"  # noqa: E501
STUFF = rf"\b(?:({KINDS}) )?({NOUN})\b"
NUMBER = r"\d+(?:[./]\d+)?|some|several"
CONNECTIVE = r"^(?:Then|Later,|Later on,|After that,|Afterwards,|Next,|In addition,|In another town,) "
GAINS = "buys|gets|finds|bakes|makes|picks|prints|weaves|purchased|received|came across|made|produced|gathered"
LOSSES = (
    "sells|gives|loses|throws away|serves|uses|breaks|spills|tears up|crushes|"
    "sold off|handed|misplaced|got rid of|used up|smashed|wasted|dished out|burned through|shredded"
)
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


class ImpossibleError(Exception):
    """A stock goes below zero, a counted thing is cut up, or the question presumes what is not so."""


def value_of(expression):
    """The exact value of numbers, + - * / and brackets, and of nothing else."""

    def value(node):
        if isinstance(node, ast.BinOp):
            return OPERATORS[type(node.op)](value(node.left), value(node.right))
        return Fraction(expression[node.col_offset : node.end_col_offset])

    return value(ast.parse(expression, mode="eval").body)


def sentences(text):
    return re.split(r"(?<=[.?]) ", text)


def names(text):
    people = re.findall(r"(?<!^)\b[A-Z][a-z]+|\b[Tt]he (?:school|club|camp|hotel|museum|farm)", text)
    return [name.lower() for name in people]


class World:
    """The stocks after some sentences, with `unknown` in place of "some" or "several"."""

    def __init__(self, told, unknown=None):
        self.stocks, self.unknown, self.subject = {}, unknown, None
        self.noun = re.search(STUFF, told[0])[2]
        for sentence in told:
            self._read(re.sub(CONNECTIVE, "", sentence).replace(", who lives in another town,", ""), sentence)

    def has(self, holder, kind=None):
        held = [count for (owner, other), count in self.stocks.items() if owner == holder and kind in (None, other)]
        assert held, f"nothing says what {holder} has"
        return sum(held)

    def check(self, count):
        if count < 0 or (self.noun in COUNTED and count.denominator != 1):
            raise ImpossibleError
        return count

    def _number(self, word):
        return Fraction(self.unknown if word in ("some", "several") else word)

    def _amount(self, text):
        amount = Fraction(12 if " dozen " in text else 1)
        for word in re.findall(rf"\b(?:{NUMBER})\b", text):
            amount *= self._number(word)
        return self.check(amount)

    def _add(self, holder, kind, amount):
        self.stocks[holder, kind] = self.check(self.stocks[holder, kind] + amount)  # No unstated start at zero.

    def _read(self, sentence, whole):
        if there := re.fullmatch(rf"At the start, there were (.*) at ({WHO})(.*)\.", sentence):
            sentence = f"{there[2]} has {there[1]}{there[3]}."
        who, rest = re.fullmatch(rf"({WHO}) (?:also )?(.*)\.", sentence).groups()
        who = self.subject = self.subject if who.lower() in ("he", "she", "it") else who.lower()
        if not (stuff := re.search(STUFF, rest)):
            assert re.fullmatch(r"has \d+ \w+", rest), sentence
            return
        kind = stuff[1]
        assert stuff[2] == self.noun
        if re.match("has|started out with", rest) or whole.startswith("In another town"):
            for part in rest.split(" and "):
                cell = who, re.search(STUFF, part)[1]
                assert cell not in self.stocks
                self.stocks[cell] = self._amount(part)
        elif shares := re.search(r"(\d+) equal (?:shares|portions)", rest):
            self.stocks[who, kind] = self.check(self.stocks[who, kind] / int(shares[1]))
        else:
            sign = {"gain": 1, "loss": -1}[re.match(f"(?P<gain>{GAINS})|(?P<loss>{LOSSES})", rest).lastgroup]
            part = re.search(r"(\d/\d) of (?:his|her|its) ", rest)
            amount = self.check(self.stocks[who, kind] * Fraction(part[1])) if part else self._amount(rest)
            self._add(who, kind, sign * amount)
            for other in names(rest):
                self._add(other, kind, -sign * amount)

    def answer(self, question):
        """The answer to a question, or to the statement that takes its place in a reversed one."""
        holders = list(dict.fromkeys(names(question)))
        kinds = [kind or None for kind, noun in re.findall(STUFF, question) if noun == self.noun]
        counts = [self.has(holder, kinds[0]) for holder in holders]
        if re.search("[Nn]ot counting|apart from", question):
            return self.has(holders[0]) - self.has(holders[0], next(filter(None, kinds)))
        if re.search("the one with|one of them", question):
            best = (max if re.search("with more|the most|large", question) else min)(counts)
            if counts.count(best) > 1:
                raise ImpossibleError
            return best
        if compared := re.search("(more|ahead of|exceed)|fewer|behind|fall short", question):
            first, second = counts if len(counts) == 2 else [self.has(holders[0], kind) for kind in kinds]
            return self.check(first - second if compared[1] else second - first)
        if families := re.search(r"(\d+) families", question):
            return self.check(counts[0] / int(families[1]))
        if price := re.search(r"\$(\d+)", question):
            return counts[0] * int(price[1])
        assert (len(holders) > 1) == bool(re.search("together|pooled", question))
        return sum(counts)


def solve(text, unknown=None):
    """The answer, or None if the story cannot happen."""
    told = sentences(text)
    asked_from = -2 if "families split" in text else -1
    try:
        return World(told[:asked_from], unknown).answer(" ".join(told[asked_from:]).replace(". How", ", how"))
    except ImpossibleError:
        return None
