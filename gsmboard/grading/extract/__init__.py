"""Finding the answer that a response commits to. `final_answer` calls the other modules in order.

docs/grading.md gives the three steps. These are the finer rules.

Run-on starts at an end token, or where the model sets itself a new question by a header, a new topic or an
announcement. An echoed or restated question stays, as do sub-questions. `Ġ` and `Ċ` are spaces.

The reasoning blocks are:

    Format   Opens                                        Closes
    Tags     <think>, <reasoning>, [THINK] and the like   the closing tag
    gpt-oss  <|channel|>analysis, or a run-in "analysis"  <|channel|>final, assistantfinal
    s1       <|think|>                                    <|answer|>, <|im_start|>answer
    Gemma    <|channel>thought                            <channel|>

The closing tag alone is enough, and a block that opens after a boxed answer is run-on. An unclosed block counts only if
it ends on `</answer>`, loops on its final answer, or ends within the token limit on an unhedged marked answer. "The
answer is 18" then needs its own line, since reasoning often says so and goes on. When nothing follows a closed block
within the token limit, an answer inside counts if it is marked, concludes or ends an equation.

Markdown headings and markers inside code mark no answer. Where no token limit was reported, an empty last marker keeps
the result that was concluded or worked out just before.

An answer survives a later empty or unfinished box, unless the text between objects or reaches another number. A marked
answer survives a loop, unless the loop retracts it or wavers. An unmarked result survives a loop of farewells and,
after "so" or "therefore", a loop of a few idle words.

In an unmarked sentence, "7 tickets cost $21" is 21, unless 7 was just worked out. "3.25 becomes 4" is 4, and a table's
row gives its last cell.

A known fact or an "if" example after a refusal is no guess. "We need to know the number of pens. That is 12." notes no
missing fact. A boxed `14h` is 14 hours, unless the response introduced `h`.
"""
