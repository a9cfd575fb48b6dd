"""Grading: extract the answer from a response, then compare it with the gold. The rules are in docs/grading.md.

If a response is misgraded, look at its verdict's `rule` and `span`, then open the file for the symptom.
`extract/final_answer.py` calls the steps of extraction in order.

    The answer came from the reasoning or a follow-up question    extract/answering_part.py, run_on.py
    A reasoning tag is not known                                  extract/reasoning_blocks.py
    A box, ####, tag or "the answer is" was missed                extract/marked_answers.py
    An earlier or a withdrawn answer was taken                    extract/revisions.py, retractions.py
    No answer is marked, and the wrong sentence was taken         extract/unmarked_answers.py
    A sentence was split in the wrong place                       text/sentences.py
    The sentence is right, but the wrong number in it was taken   extract/sentence_results.py
    A number was taken for part of a formula, or the reverse      extract/formula_terms.py
    A refusal was missed, or wrongly seen                         extract/abstentions.py
    The rule is wrongly "cut off" or "looping"                    extract/cut_offs.py, loops.py
    The span is right, but its value is wrong                     numbers/numerals.py, text/markup.py
    The value is right, but does not match the gold               compare/number.py
    A program was missed, or the prose after it was taken         extract/program_text.py, after_a_program.py
    A program failed, or its result was misread                   programs/failures.py, script.py, results.py
    The response is not in English                                languages/localising.py, glossary.py
    The answer is a letter, an expression or words                answer_types/choice.py, latex.py, span.py
    The verdict is that of the paper's grader                     paper.py
"""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, since compiling the rules takes a while.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
