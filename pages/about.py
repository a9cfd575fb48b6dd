"""What the figures mean, where they come from, and what they cannot say."""

import streamlit as st

from gsmboard.ui import show

st.title("What do these figures mean?")
with st.container(width=860):
    st.markdown(
        """
A model that solves a math word problem often fails once a number, a word or a needed fact changes. gsmboard regrades
raw responses by one open set of rules, and shows where each model breaks.

A **seed** is an original question. A **variant** is a seed after one **perturbation**. A **pair** is a variant with its
seed, and a **run** is one model's responses under one prompt.

## A worked example

Say that a model's 100 pairs fall like this.

| | Variant right | Variant wrong |
|---|---|---|
| **Seed right** | 60 both correct | 20 seed only |
| **Seed wrong** | 4 variant only | 16 both wrong |

| Metric | Working | Better |
|---|---|---|
| Seed accuracy | (60 + 20) / 100 = **80%** | higher |
| Variant accuracy | (60 + 4) / 100 = **64%** | higher |
| PDR, performance drop rate | 1 − 64% / 80% = **20%** | lower |
| ASP, accurately solved pairs | 60 / 100 = **60%** | higher |

The board sorts by ASP, because PDR alone flatters a model that solves little. PDR can be negative, and is undefined
when no seed is solved. With several samples, a question counts as the share of them that is right.

A seed's variants tend to fail together, so intervals and tests treat the seed as the unit, not the pair. They cover the
choice of questions, and not a change of prompt or another draw of samples.

## Sources

| Source | Meaning |
|---|---|
| regraded | Raw responses, graded here against the benchmark's own gold. This vouches for the grading, not for who wrote the responses. |
| self-reported | The verdicts or the gold came from the submitted file. |
| published | A paper's figures. There are no items, so no interval, rank range or responses. |
"""
    )
    show.published_notes()
    st.markdown(
        """
## Limits

- Published rows are GSM-Plus v0 under the paper's grader, which passes empty replies and some guesses on critical
  thinking. Most new runs are on v1. Choose the paper's grader under Scoring to come closer.
- A partial run answered only some pairs, which may be easier or harder than the rest.
- GSM8K and GSM-Plus are public, so a model may have trained on them. A few of their golds are wrong.
- The grader reads English and final answers. It makes a few mistakes, and a right answer may rest on wrong steps.
- The SmolLM2 runs that ship with the board are real, but on easy generated problems: do not set them beside GSM-Plus.

## Cite the benchmark

GSM-Plus (CC BY-SA 4.0) is built on the test questions of GSM8K (Cobbe et al. 2021, arXiv:2110.14168, MIT).
"""
    )
    st.code(
        """@inproceedings{li2024gsmplus,
  title     = {{GSM-Plus}: A Comprehensive Benchmark for Evaluating the Robustness of {LLMs} as Mathematical Problem Solvers},
  author    = {Li, Qintong and Cui, Leyang and Zhao, Xueliang and Kong, Lingpeng and Bi, Wei},
  booktitle = {Proceedings of ACL},
  year      = {2024},
  note      = {arXiv:2402.19255}
}""",
        language=None,
        wrap_lines=True,
    )
