"""Guesses a field map for a table, and checks whether a map accounts for the whole table.

The content of a sample of the rows decides, and names are only hints.

- The question is the field that a benchmark knows, or else that reads like questions. Beside its seed, it is the
  variant.
- The response is a text that yields answers, and is not the prompt, the benchmark's solution, a copy or a judge's
  verdict. Several such fields are a run each, or samples if numbered. Extracted answers are graded only where there are
  neither responses nor verdicts. Of a structured reply, the answer is graded and not the `reasoning`.
- A conversation in one text, with `USER:` and `ASSISTANT:` or the like, is read by its last two turns.
- The gold is the field that agrees with the benchmark's, or else that looks like a gold.
- A condition is a field with a few values, each of which meets the same questions.

Beside each role's own name, these are the commonest hints, in any case and with any separator:

    question       problem, query, input, instruction, messages, or a `prompt` that holds the text sent
    response       model_output, model_prediction, completion, generation, prediction, output, and their plurals
    gold           ground_truth, gt, correct_answer, expected, reference, target, label
    perturbation   perturbation_type, or a `type` or `category` that holds perturbations' names
    seed_question  original_question
    model          model_name, generator
    prompt         prompt_type, technique
    correct        is_correct, exact_match, or a `result` or `score` that is true or false
"""
