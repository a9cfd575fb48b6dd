-- One row for each run, part, seed and metric. A metric is sum(a) / sum(b) over seeds, and is defined only here.
-- `size` is the most that the seed could add to sum(b). It differs from b for PDR, where an unsolved seed adds nothing.
-- An unknown verdict counts as not right. A run that has one also gets each rate's `_max`, and a `_min` where
-- that differs from the rate.
with terms as (
    select run_id, level, part, seed, samples, pair_set, unnest(
        [
            term('asp', both_correct, pairs),
            term('pdr', right_seeds - right_variants, right_seeds, size := pairs),
            term('seed_accuracy', right_seeds, pairs),
            term('variant_accuracy', right_variants, pairs),
            term('all_solved', all_solved, (all_solved is not null)::int),
            term('accuracy', score, items),
            term('f1', overlap, items),
            term('trace_error', right_by_wrong_steps, right_and_labelled),
            term('answered', answered, with_response),
            term('noticed_but_guessed', noticed_but_guessed, with_response),
            term('abstained', abstained, with_response),
            term('no_answer', no_answer, with_response),
            term('false_abstention', abstained_answerable, answerable),
            term('characters', characters, with_response),
            term('tokens', tokens, with_tokens),
            term('cut_off', cut_off, with_cut_off),
            term('seed_tokens', seed_tokens, pairs_with_tokens),
            term('seed_cut_off', seed_cut_off, pairs_with_cut_off),
            term('repeat_asp', seed_twice, pairs_with_repeats),
            term('original_answer', original_answer, any_wrong_answer),
            term('drop_from_cut_offs', lost_to_cut_offs, seed_only - variant_only, size := pairs)
        ] || if(has_unknown, [
            term('unknown', unknown, items),
            term('seed_only', seed_only, pairs),
            term('variant_only', variant_only, pairs),
            term('both_wrong', both_wrong, pairs),
            term('asp_max', both_correct_max, pairs),
            term('pdr_min', right_seeds - right_variants_max, right_seeds, size := pairs),
            term('pdr_max', right_seeds_max - right_variants, right_seeds_max, size := pairs),
            term('seed_accuracy_max', right_seeds_max, pairs),
            term('variant_accuracy_max', right_variants_max, pairs),
            term('all_solved_max', all_solved_max, (all_solved is not null)::int),
            term('accuracy_max', score + unknown, items),
            term('f1_max', overlap + unknown, items),
            term('repeat_asp_max', seed_twice_max, pairs_with_repeats),
            term('original_answer_min', original_answer, any_wrong_answer + unknown_where_gold_differs),
            term(
                'original_answer_max',
                original_answer + unknown_where_gold_differs,
                any_wrong_answer + unknown_where_gold_differs
            )
        ], []),
        recursive := true
    )
    from seed_sums
)

from terms where size > 0 and a is not null
