"""Which languages besides English a response uses. Most responses use none, so that is quick to find."""

import re
import unicodedata

from gsmboard.grading.languages.known import PHRASES
from gsmboard.grading.languages.translation import doubt_rule, no_value_rule

_SCRIPTS = {
    "ru": "\u0400-\u04ff",
    "bn": "\u0980-\u09ff",
    "te": "\u0c00-\u0c7f",
    "th": "\u0e00-\u0e7f",
    "ja": "\u3040-\u30ff",
    "zh": "\u4e00-\u9fff",
}
_IN_SCRIPT = {code: re.compile(f"[{letters}]") for code, letters in _SCRIPTS.items()}
_IN_ANY_SCRIPT = re.compile(f"[{''.join(_SCRIPTS.values())}]")

# Words that give a language away, without their accents. None is an English word or a usual part of a name, so a single
# word is enough.
_TELLING_WORDS = {
    "da": "svaret ikke hvor",
    "de": "antwort endantwort ergebnis losung nicht keine ist sind und eine wir sie sich das fehlt fehlen insgesamt "
    "angaben informationen betragt daher wenn gibt viele wie ein noch auf "
    "unbekannt unbestimmbar unlosbar",
    "es": "respuesta resultado puede podemos determinar calcular falta faltan datos informacion tiene cada que una "
    "precio tanto entonces imposible sabemos suficiente cuantos cuantas cuanto "
    "insuficiente indeterminado desconocido",
    "fr": "reponse resultat peut pouvons determiner calculer manque donnees informations une sont donc nous elle il "
    "chaque nombre combien pas indetermine inconnu",
    "it": "risposta quindi",
    "pt": "resposta portanto",
    "sw": "jibu kwa jumla hivyo kila hakuna haiwezekani hatuwezi siwezi taarifa habari idadi bei swali hatujui "
    "ngapi ikiwa katika kiasi gani ambayo",
}
_TELLING = {code: frozenset(words.encode().split()) for code, words in _TELLING_WORDS.items()}
_ANY_TELLING = frozenset().union(*_TELLING.values())
_ENGLISH = frozenset(b"the is of and to in for are she he they it answer boxed print return".split())
_LATIN_GLOSSARIES = ("de", "es", "fr", "sw")
_HEADERS = "|".join(f"(?P<{code}>{PHRASES[code].question})" for code in _TELLING if code != "fr")
_HEADER_LINE = re.compile(rf"\n[ *#]{{0,8}}+(?=[^\W\d][^\n:]{{3,24}}+:)(?i:{_HEADERS})[ \d*]{{0,6}}+:")
# A table for `bytes.translate`, which lower-cases the letters and turns everything else into spaces.
_ONLY_LETTERS = bytes(byte if bytes([byte]).isalpha() else ord(" ") for byte in range(256)).lower()
# How many characters are sampled at each end of a response.
_OPENING = 60
_CLOSING = 160
_STRAY_SHARE = 0.005


def languages_in(response: str) -> list[str]:
    """The language codes, judged by the scripts, the words at both ends, and any follow-up question's header."""
    found = []
    sample = _closing(response)
    may_run_on = "?" in response
    if may_run_on or not sample.startswith(" the "):
        sample = f"{response[:_OPENING].rpartition(' ')[0]}\n{sample}"
    header = _HEADER_LINE.search(response) if may_run_on else None
    if header:
        found.append(str(header.lastgroup))
    if not response.isascii():
        found += _by_script(response)
        sample = unicodedata.normalize("NFD", sample.replace("’", "'"))
    words = sample.encode("ascii", "ignore").translate(_ONLY_LETTERS).split()
    if not _ANY_TELLING.isdisjoint(words):
        found += [code for code, telling in _TELLING.items() if not telling.isdisjoint(words)]
    if words and _ENGLISH.isdisjoint(words) and " the " not in response:
        found += [code for code in _LATIN_GLOSSARIES if _abstains(code, unicodedata.normalize("NFC", sample))]
    return list(dict.fromkeys(found)) if found else found


def _closing(response: str) -> str:
    """The last words of the response, from the last " the " on, since the text before that is plainly English."""
    ending = response[-_CLOSING:]
    last_the = ending.rfind(" the ")
    if last_the >= 0:
        return ending[last_the:]
    # The cut may have split a word.
    return ending.partition(" ")[2] if len(response) > _CLOSING else ending


def _by_script(response: str) -> list[str]:
    """Long reasoning in English may hold a stray word of Chinese, which is not worth rewriting it for."""
    if not _IN_ANY_SCRIPT.search(response[-_CLOSING:]):
        stray = _STRAY_SHARE * len(response)
        beyond_latin = len(response) - len(response.encode("latin-1", "ignore"))  # This is much quicker to count.
        if beyond_latin <= stray or len(_IN_ANY_SCRIPT.findall(response)) <= stray:
            return []
    found = [code for code, script in _IN_SCRIPT.items() if script.search(response)]
    if "ja" in found:
        return [code for code in found if code != "zh"]
    # A few words of Japanese may have no kana.
    return [*found, "ja"] if "zh" in found and len(response) <= _CLOSING else found


def _abstains(code: str, text: str) -> bool:
    """A short refusal may have none of the telling words."""
    return any(pattern.search(text) for pattern, _ in (doubt_rule(code), no_value_rule(code)))
