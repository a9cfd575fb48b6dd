"""The layouts that evaluation tools write, one tool a file."""

from gsmboard.formats.base import Format
from gsmboard.formats.tools.anthropic_batch import AnthropicBatch
from gsmboard.formats.tools.evalchemy import Evalchemy
from gsmboard.formats.tools.evalscope import EvalScope
from gsmboard.formats.tools.every_eval_ever import EveryEvalEver
from gsmboard.formats.tools.export import Export
from gsmboard.formats.tools.gemini_batch import GeminiBatch
from gsmboard.formats.tools.gsm_symbolic_2026 import GsmSymbolic2026
from gsmboard.formats.tools.helm import Helm
from gsmboard.formats.tools.inspect_log import InspectLog
from gsmboard.formats.tools.lighteval import Lighteval
from gsmboard.formats.tools.lm_eval import LmEval
from gsmboard.formats.tools.nemo_skills import NemoSkills
from gsmboard.formats.tools.openai_batch import OpenAIBatch
from gsmboard.formats.tools.opencompass import OpenCompass
from gsmboard.formats.tools.process_bench import ProcessBench
from gsmboard.formats.tools.promptfoo import Promptfoo
from gsmboard.formats.tools.sego import Sego
from gsmboard.formats.tools.simple_evals import SimpleEvals
from gsmboard.formats.tools.verifiers import Verifiers
from gsmboard.formats.tools.verl import Verl

# The first that recognises a table reads it.
TOOLS: tuple[type[Format], ...] = (
    Export,
    EveryEvalEver,
    LmEval,
    InspectLog,
    Lighteval,
    OpenCompass,
    AnthropicBatch,
    GeminiBatch,
    GsmSymbolic2026,
    OpenAIBatch,
    Helm,
    EvalScope,
    NemoSkills,
    SimpleEvals,
    Promptfoo,
    Verl,
    Verifiers,
    Evalchemy,
    Sego,
    ProcessBench,
)
