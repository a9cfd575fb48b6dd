"""Models that others made, each as a tiny untrained model of the real class."""

import pytest
import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from gsmboard.errors import GsmboardError
from gsmboard.train.folders import ModelFolder
from gsmboard.train.scorer import Scorer

QUESTION, STEPS = "What is 3 + 4 - 2?", ["3 + 4 = 7", "7 - 2 = 5", "#### 5"]
RESPONSE = "\n".join(STEPS)
CHAT = "{% for turn in messages %}{{ turn.role }}\n{{ turn.content }}<|end|>{% endfor %}"


@pytest.fixture
def tokenizer(untrained):
    tokenizer = AutoTokenizer.from_pretrained(untrained)
    tokenizer.chat_template = CHAT + "{% if add_generation_prompt %}assistant\n{% endif %}"
    return tokenizer


@pytest.fixture
def scored(tokenizer, tmp_path):
    def score(model, name):
        model.eval().save_pretrained(tmp_path / name)
        tokenizer.save_pretrained(tmp_path / name)
        scorer = Scorer(ModelFolder.find(tmp_path / name), 4)
        return scorer.kind, scorer.scores([QUESTION], [RESPONSE])[0]

    return score


def chance_of_plus(model, tokenizer, text):
    logits = model(**tokenizer(text, return_tensors="pt")).logits[0, -1]
    return logits[tokenizer.convert_tokens_to_ids(["+", "-"])].softmax(-1)[0].item()


def test_a_language_model_that_judges_by_signs_is_asked_in_its_own_form(untrained, tokenizer, scored):
    model = AutoModelForCausalLM.from_pretrained(untrained)
    turns = [f"user\n{text}<|end|>assistant\n" for text in (f"{QUESTION} {STEPS[0]}", *STEPS[1:])]
    lines = [f"Step {number}: {step} ки" for number, step in enumerate(STEPS, 1)]
    for name, kind, texts in (
        ("Llama3.1-8B-PRM-Deepseek-Data", "PRM", ["+<|end|>".join(turns[:end]) for end in (1, 2, 3)]),
        ("Llama3.1-8B-ORM-Mistral-Data", "ORM", [f"user\n{QUESTION} {RESPONSE}<|end|>assistant\n"]),
        ("math-shepherd-7b-prm/snapshots/1", "PRM", [f"{QUESTION} " + "\n".join(lines[:end]) for end in (1, 2, 3)]),
    ):
        expected = [chance_of_plus(model, tokenizer, text) for text in texts]
        assert scored(model, name) == (kind, pytest.approx(expected, abs=1e-6))
    assert scored(model, "math-shepherd-or-prm/a-policy")[0] == "log-probability"


def test_a_sequence_classifiers_output_is_not_squashed(untrained, tokenizer, scored):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(untrained, num_labels=1)
    model.score.weight.data *= 1000
    chat = tokenizer(f"user\n{QUESTION}<|end|>assistant\n{RESPONSE}<|end|>", return_tensors="pt")
    output = model(**chat).logits.item()
    assert abs(output) > 1 and scored(model, "reward") == ("ORM", [pytest.approx(output, rel=1e-4)])


def test_a_reward_model_that_is_a_token_classifier_still_scores(untrained, tokenizer, scored):
    model = transformers.AutoModelForTokenClassification.from_pretrained(untrained, num_labels=2)
    model.config.gsmboard_reward_model = "ORM"
    chat = tokenizer(f"user\n{QUESTION}<|end|>assistant\n{RESPONSE}<|end|>", return_tensors="pt")
    chance = model(**chat).logits[0, -1].softmax(-1)[1].item()
    assert scored(model, "orm") == ("ORM", [pytest.approx(chance, abs=1e-6)])


SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
TEXT = SIZES | {"num_key_value_heads": 1, "head_dim": 16, "vocab_size": 2048, "layer_types": ["full_attention"]}
SEEING = {
    "gemma3": {"text_config": TEXT, "vision_config": SIZES | {"image_size": 32, "patch_size": 16}},
    "gemma4": {"text_config": TEXT | {"vocab_size_per_layer_input": 2048, "hidden_size_per_layer_input": 8}},
    "qwen3_5": {
        "text_config": TEXT | {"num_hidden_layers": 2, "layer_types": ["linear_attention", "full_attention"]},
        "vision_config": {
            "depth": 1,
            "hidden_size": 32,
            "intermediate_size": 32,
            "num_heads": 2,
            "out_hidden_size": 32,
        },
    },
}


@pytest.mark.parametrize("family", SEEING)
def test_a_model_that_also_sees_answers_scores_and_trains(family, cli, table, tokenizer, stories, held_out):
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_config(AutoConfig.for_model(family, **SEEING[family]))
    assert type(model).__name__.endswith("ForConditionalGeneration")
    model.save_pretrained("seeing")
    tokenizer.save_pretrained("seeing")
    cli("run", "--local", "seeing", "--benchmark", held_out, "--prompt", "plain", "--max-tokens", 3, "--seeds", 1)
    data = ("--data", stories / "train.jsonl", "--without-variants", "--prompt", "plain", "--epochs", 0.1)
    cli("train", "sft", "seeing", *data, "--out", "sft")
    cli("train", "orm", "sft", *data, "--samples", 1, "--max-tokens", 2, "--corrupt", 1, "--out", "orm")
    cli("score", "seeing", "--reward-model", "seeing", "--reward-model", "orm")
    assert table("--decoding", "best-of-n", "--reward-model", "orm")[0]["items"] == 9


def test_an_encoder_with_a_decoder_is_no_policy(scored):
    sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    with pytest.raises(GsmboardError, match="gives no reward"):
        scored(transformers.BartForConditionalGeneration(transformers.BartConfig(vocab_size=64, **sizes)), "bart")
