import math
from itertools import product
from random import Random

import pytest
import torch
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from gsmboard.train.folders import ModelFolder
from gsmboard.train.genbert import saving
from gsmboard.train.genbert.answering import answer
from gsmboard.train.genbert.batches import DECODER, IGNORED, PASSAGE, QUESTION
from gsmboard.train.genbert.examples import Example
from gsmboard.train.genbert.layers import FAMILIES, Places, shared_layers

each_family = pytest.mark.parametrize("family", FAMILIES)
TWICE = Example("Is it 12 or 45?", "Leo has 12. Sara has 45, then 12.", ("12",))


def batch_of(batcher, *examples):
    return batcher.batch([batcher.row(example) for example in examples])


def decoded(model, batch, tokens, states=None):
    states = model.read(batch).states if states is None else states
    return model.decode(torch.tensor([tokens], dtype=torch.long), model.source(states, batch["parts"]), batch["parts"])


@each_family
def test_the_decoder_runs_on_the_encoders_own_weights(new_genbert, family):
    model, batcher = new_genbert(family)
    batch = batch_of(batcher, TWICE)
    # With the encoder's output cut off, a gradient can reach its weights only through the decoder.
    states = decoded(model, batch, [50, 51], model.read(batch).states.detach())
    (states * torch.randn_like(states)).sum().backward()
    assert [name for name, weight in model.encoder.named_parameters() if weight.grad is None] == []
    reached = {name.split(".")[0] for name, weight in model.heads.named_parameters() if weight.grad is not None}
    assert reached == {"decoder_output"}
    assert {name.split(".")[0] for name in model.state_dict()} == {"encoder", "heads"}


@each_family
def test_attention_to_the_input_is_the_encoders_self_attention(new_genbert, family):
    model, _ = new_genbert(family)
    states, layer = torch.randn(2, 5, 32), shared_layers(model.encoder)[1]
    theirs = getattr(model.encoder, FAMILIES[family][0]).layer[1](states)
    tokens, places = states.flatten(0, 1), Places(torch.ones(2, 5, dtype=torch.bool))
    ours = layer.feed_forward(layer._attend(tokens, places, layer.memory(tokens, places)))
    assert torch.allclose(ours, theirs.flatten(0, 1), atol=1e-5)


@each_family
def test_without_padding_the_encoder_has_the_states_and_gradients_that_transformers_gives(new_genbert, family):
    model, batcher = new_genbert(family)
    batch = batcher.batch([batcher.masked_row("Leo has 12 and Sara has 45. " * n, 40, Random(n)) for n in (2, 9, 1)])
    known = batch["targets"] != IGNORED
    states = model.encoder(batch["ids"], attention_mask=batch["ids"] != 0)[0]
    theirs = torch.nn.functional.cross_entropy(model.word_logits(states[known]), batch["targets"][known])
    weights = list(model.encoder.parameters())
    gradients = (torch.autograd.grad(loss, weights) for loss in (model.masked_loss(batch), theirs))
    assert all(torch.allclose(*pair, atol=1e-5) for pair in zip(*gradients, strict=True))


@each_family
def test_the_decoder_sees_the_input_and_the_past_but_not_ahead_or_the_padding(new_genbert, family):
    model, batcher = new_genbert(family)
    batch = batch_of(batcher, TWICE)
    first, second = (decoded(model, batch, tokens)[0] for tokens in ([50, 51, 52, 53], [50, 51, 60, 53]))
    assert torch.isclose(first, second, atol=1e-6).all(1).tolist() == [True, True, True, False, False]
    other = decoded(model, batch_of(batcher, TWICE._replace(passage="Leo has 7.")), [50, 51, 52, 53])[0]
    assert not torch.isclose(first, other, atol=1e-6).all(1).any()
    longer = Example("How many?", "Sara has 123 and 45. " * 4, ("1234567",))
    alone, padded = (model.log_likelihood(batch_of(batcher, TWICE, *more))[0] for more in ([], [longer]))
    assert torch.isclose(alone, padded, atol=1e-4)


@pytest.mark.parametrize(
    ("example", "ways"),
    [(TWICE, 4), (Example("Leo or Sara?", "", ("Sara",)), 2), (TWICE._replace(answers=("57",)), 1)],
)
@torch.no_grad()
def test_the_loss_is_the_brute_force_sum_over_every_way_to_answer(new_genbert, example, ways):
    model, batcher = new_genbert()
    words, row, batch = batcher.vocabulary, batcher.row(example), batch_of(batcher, example)
    wanted = [*words.encode(example.answers[0]).ids, words.end]
    model.heads.word_bias[wanted] += 6  # Or the decoder's term would be too small to show in the sum.
    states = model.read(batch).states[0]
    possible = [head for head in (PASSAGE, QUESTION) if head in row.parts] + [DECODER]
    weights = dict(zip(possible, model.heads.answer_type(states[0])[possible].softmax(0).tolist(), strict=True))
    steps = (model.word_logits(decoded(model, batch, wanted[:at])[0, -1]).softmax(0) for at in range(len(wanted)))
    terms = [weights[DECODER] * math.prod(step[token].item() for step, token in zip(steps, wanted, strict=True))]
    for head in possible[:-1]:
        places = [at for at, part in enumerate(row.parts) if part == head]
        chances = model.heads.span_ends(states[places]).softmax(0)
        for first, last in product(range(len(places)), repeat=2):
            if row.ids[places[first] : places[last] + 1] == wanted[:-1]:
                terms.append(weights[head] * chances[first, head].item() * chances[last, 2 + head].item())
    assert len(terms) == ways and min(terms) > 1e-3 * sum(terms)
    assert model([batch])["loss"].item() == pytest.approx(-math.log(sum(terms)), abs=1e-4)


@each_family
@torch.no_grad()
def test_masked_words_have_the_encoders_own_loss_and_the_losses_add_up(new_genbert, encoder, family):
    model, batcher = new_genbert(family)
    masked = batcher.batch([batcher.masked_row("Leo has 12 and Sara has 45. " * n, 40, Random(n)) for n in (2, 9)])
    assert (masked["targets"] != IGNORED).sum(1).tolist() == [3, 6]
    plain = AutoModelForMaskedLM.from_pretrained(encoder(family))
    model.heads.word_bias[plain.config.vocab_size :] = -1e9  # The tokens that were added.
    theirs = plain(masked["ids"], attention_mask=masked["ids"] != 0, labels=masked["targets"]).loss
    assert model.masked_loss(masked).item() == pytest.approx(theirs.item(), abs=1e-3)
    first, second = batch_of(batcher, TWICE), batch_of(batcher, Example("What is 1 + 2?", "", ("3",)))
    model.mlm_weight, apart = 0.25, model([first])["loss"] + model([second])["loss"]
    assert model([first, second], masked)["loss"].item() == pytest.approx((apart + theirs / 4).item(), abs=1e-3)


def test_a_tiny_model_learns_a_few_examples_through_each_head_and_keeps_them_when_saved(new_genbert, tmp_path):
    taught = {
        Example("Who has most?", "Sara has 3. Leo Xyz has 12.", ("Leo Xyz",)): PASSAGE,
        Example("Who has least?", "Sara Qvw has 3. Leo has 12.", ("Sara Qvw",)): PASSAGE,
        Example("Which is larger: 12345.5 or 45?", "", ("12345.5",)): QUESTION,
        Example("Which is smaller: 9876 or 4321?", "Leo has 3.", ("4321",)): QUESTION,
        Example("What is 12 - 45?", "", ("-33",)): DECODER,
        Example("How many in all?", "Sara has 3.25. Leo has 12.", ("15.25",)): DECODER,
    }
    model, batcher = new_genbert()
    batch, optimizer = batch_of(batcher, *taught), torch.optim.Adam(model.parameters(), 3e-3)
    for _ in range(120):
        optimizer.zero_grad()
        model([batch])["loss"].backward()
        optimizer.step()
    saving.save(model, batcher.vocabulary, tmp_path)
    answers = answer(*saving.load(ModelFolder.find(tmp_path)), list(taught))
    assert [(found.text, found.head, found.finished) for found in answers] == [
        (example.answers[0], head, True) for example, head in taught.items()
    ]
    (cut,) = answer(model, batcher, list(taught)[-1:], max_tokens=2)
    assert (cut.text, cut.finished) == ("15", False)


@each_family
def test_the_saved_encoder_is_a_plain_one(new_genbert, tmp_path, family):
    model, batcher = new_genbert(family, digit_tokens=False)
    saving.save(model, batcher.vocabulary, tmp_path)
    plain, found = AutoModel.from_pretrained(tmp_path, output_loading_info=True)
    assert not found["unexpected_keys"] and all("pooler" in key for key in found["missing_keys"])
    inputs = AutoTokenizer.from_pretrained(tmp_path)(TWICE.question, TWICE.passage, return_tensors="pt")
    batch = batch_of(batcher, TWICE)
    assert torch.equal(inputs["input_ids"], batch["ids"])
    assert torch.allclose(model.heads.encoder_output(plain(**inputs)[0]), model.read(batch).states, atol=1e-5)
    assert not saving.load(ModelFolder.find(tmp_path))[1].vocabulary.digit_tokens


@each_family
def test_a_row_has_the_same_likelihood_alone_and_among_other_lengths(new_genbert, family):
    model, batcher = new_genbert(family)
    examples = [Example(TWICE.question, "Sara has 123 and 45. " * n, ("7" * (5 - n // 2),)) for n in (1, 9, 0, 9, 2)]
    batch = batch_of(batcher, *examples)
    alone = torch.cat([model.log_likelihood(batch_of(batcher, example)) for example in examples])
    assert torch.allclose(model.log_likelihood(batch), alone, atol=1e-4)


@each_family
def test_with_the_padding_that_a_gpu_keeps_the_loss_gradients_and_answers_are_the_same(
    new_genbert, family, monkeypatch
):
    model, batcher = new_genbert(family)
    model.mlm_weight = 0.5
    examples = [Example(TWICE.question, "Sara has 123 and 45. " * n, ("7" * n or "45",)) for n in (1, 5, 0, 2)]
    masked = batcher.batch([batcher.masked_row("Leo has 12 and Sara has 45. " * n, 40, Random(n)) for n in (2, 9)])

    def results():
        loss = model([batch_of(batcher, *examples)], masked)["loss"]
        gradients = torch.autograd.grad(loss, list(model.parameters()))
        return [loss, *gradients], answer(model, batcher, examples, max_tokens=4)

    numbers, answers = results()
    monkeypatch.setattr("gsmboard.train.genbert.model.places_of", Places)
    padded_numbers, padded_answers = results()
    assert all(torch.allclose(*pair, atol=1e-4) for pair in zip(numbers, padded_numbers, strict=True))
    assert answers == padded_answers
