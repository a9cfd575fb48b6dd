-- One row for each run, part and seed: what its items and its pairs add up to. An item with no seed is its own.
select
    run_id,
    level,
    part,
    coalesce(paired_items.seed, item) as seed,
    sum(share_of_item) as items,
    sum(share_of_item * columns(['score', 'unknown'])),
    sum(share_of_item * columns(['answered', 'noticed_but_guessed', 'abstained', 'no_answer', 'characters'])),
    sum(share_of_item * (answered is not null)::int) as with_response,
    sum(share_of_item * (answered is not null and gold <> 'None')::int) as answerable,
    sum(share_of_item * abstained * (gold <> 'None')::int) as abstained_answerable,
    -- Beside answers in words, a number is all right or all wrong.
    sum(case when in_words then share_of_item * coalesce(f1, score) end) as overlap,
    sum(columns(['right_and_labelled', 'right_by_wrong_steps'])),
    sum(share_of_item * columns(['with_tokens', 'with_cut_off'])),
    sum(share_of_item * with_tokens * tokens) as tokens,
    sum(share_of_item * with_cut_off * cut_off) as cut_off,
    sum(columns(['any_wrong_answer', 'original_answer'])),
    sum(unknown * gold_differs::int) as unknown_where_gold_differs,
    any_value(usual_samples) as samples,
    count(seed_score) as pairs,
    sum(columns(['both_correct', 'seed_only', 'variant_only', 'both_wrong', 'lost_to_cut_offs'])),
    sum(seed_score) as right_seeds,
    sum(score) filter (seed_score is not null) as right_variants,
    sum(seed_with_tokens) as pairs_with_tokens,
    sum(seed_with_cut_off) as pairs_with_cut_off,
    sum(seed_with_tokens * seed_tokens) as seed_tokens,
    sum(seed_with_cut_off * seed_cut_off) as seed_cut_off,
    sum(columns(['seed_twice', 'seed_twice_max'])),
    count(seed_twice) as pairs_with_repeats,
    -- The pairs' figures with every unknown verdict right.
    any_value(has_unknown) as has_unknown,
    sum(seed_score + seed_unknown) as right_seeds_max,
    sum(score + unknown) filter (seed_score is not null) as right_variants_max,
    sum((seed_score + seed_unknown) * (score + unknown)) as both_correct_max,
    case when bool_and(whole_family)
        then min(seed_score + seed_unknown) * product(if(seed_score is null, 1, score + unknown))
    end as all_solved_max,
    -- Null unless all of the seed's variants were asked: with fewer, solving them all is easier.
    case when bool_and(whole_family) then min(seed_score) * product(if(seed_score is null, 1, score)) end
        as all_solved,
    -- MD5, since DuckDB's own hash may differ between its versions.
    bit_xor(case when level = 'overall' and seed_score >= 0 then md5_number_lower(item || coalesce(gold, '')) end)
        as pair_set
from paired_items
join parts on member = case when getvariable('item_facets') is null then coalesce(perturbation, '') else item end
    and (level <> 'perspective' or part = coalesce(perspective, perturbation))
group by run_id, level, part, coalesce(paired_items.seed, item)
