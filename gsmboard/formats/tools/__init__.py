"""The layouts that evaluation tools write, one tool a file.

- lm-evaluation-harness: `results_*.json` has the model and settings. The file's verdicts are its first filter's.
- Inspect: each epoch is a sample, and an errored or invalidated sample is unknown. `perturbation_type` and
  `seed_question` come from the metadata. After `inspect eval-retry`, only the newest log counts.
- lighteval: `results_*.json` or the folder names the model.
- OpenCompass: its folders name the models, and each configuration is a run.
- EvalScope: predictions and reviews are joined on `index`.
- Every Eval Ever: where its converter kept only a harness's extracted answers, the run is self-reported.
- NeMo-Skills: each `output-rsN` file is a sample. The gold `insufficient` is unanswerable. The folder above
  `eval-results` names the model.
- simple-evals: the file's name gives the model.
- promptfoo: each provider and prompt is a run, and `--repeat` gives samples. The response is the output after any
  `transform`. The gold is a variable such as `answer`, or a test's one `equals` or `contains` assertion.
- verl: each step is a run. The folder names the model, skipping one such as `val`. The verdict is `acc`, or a `score`
  that is always 0 or 1. Scores come from the gold, so they are not rewards.
- verifiers: `metadata.json` has the model. A rollout's last sampled message is the response, and a judge's traces are
  left out.
- evalchemy: its own benchmarks with golds are read.
- Batches: a failed request is unknown, unless another output answers it. OpenAI's chat, completions and responses
  endpoints are read. Gemini's tokens include its thoughts.
- The GSM-Plus authors' GPT, Abel, MetaMath, ToRA and SEGO files: SEGO's question is the program's docstring.
- The 2026 GSM-Symbolic study: requests and replies are joined by id, and its NoOp rows are left out.
- ProcessBench: the steps are the response, and `label` is the first wrong step. Each generator is a run.
- OVM and other lists of sample objects: `reward`, or the last of `vscores`, is the outcome score.
"""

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
