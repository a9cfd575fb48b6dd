-- One row for each run and part, with a column for each metric. `sums` holds what intervals and ranks are made from.
with by_name as (
    select
        run_id, level, part,
        map(list(metric), list(estimates)) as figures,
        -- A mean over the few responses that state their tokens could be far from the mean over all.
        nearly_all() * sum(case metric when 'accuracy' then sum_b when 'unknown' then -sum_a end) as enough_items,
        nearly_all() * sum(case metric when 'asp' then sum_b end) as enough_pairs,
        sum(sum_a) filter (metric = 'seed_accuracy_max') - sum(sum_a) filter (metric = 'seed_accuracy') as unknown_seeds,
        enough_pairs - nearly_all() * coalesce(unknown_seeds, 0) as enough_seeds
    from estimates
    group by run_id, level, part
),

-- PIVOT would say this in a line, and take twice as long to plan as all the other views together.
wide as (
    select
        run_id, level, part,
        figures['asp'] as asp,
        figures['pdr'] as pdr,
        figures['seed_accuracy'] as seed_accuracy,
        figures['variant_accuracy'] as variant_accuracy,
        figures['all_solved'] as all_solved,
        figures['accuracy'] as accuracy,
        figures['f1'] as f1,
        figures['trace_error'] as trace_error,
        figures['answered'] as answered,
        figures['noticed_but_guessed'] as noticed_but_guessed,
        figures['abstained'] as abstained,
        figures['no_answer'] as no_answer,
        figures['false_abstention'] as false_abstention,
        figures['characters'] as characters,
        if_enough(figures['tokens'], enough_items) as tokens,
        if_enough(figures['cut_off'], enough_items) as cut_off,
        if_enough(figures['seed_tokens'], enough_seeds) as seed_tokens,
        if_enough(figures['seed_cut_off'], enough_seeds) as seed_cut_off,
        if_enough(figures['repeat_asp'], enough_pairs) as repeat_asp,
        figures['original_answer'] as original_answer,
        figures['unknown'] as unknown,
        figures['drop_from_cut_offs'] as drop_from_cut_offs,
        figures['asp_max'] as asp_max,
        figures['pdr_min'] as pdr_min,
        figures['pdr_max'] as pdr_max,
        figures['seed_accuracy_max'] as seed_accuracy_max,
        figures['variant_accuracy_max'] as variant_accuracy_max,
        figures['all_solved_max'] as all_solved_max,
        figures['accuracy_max'] as accuracy_max,
        figures['f1_max'] as f1_max,
        if_enough(figures['repeat_asp_max'], enough_pairs) as repeat_asp_max,
        figures['original_answer_min'] as original_answer_min,
        figures['original_answer_max'] as original_answer_max,
        figures['seed_only'].sum_a as known_seed_only,
        figures['variant_only'].sum_a as known_variant_only,
        figures['both_wrong'].sum_a as known_both_wrong
    from by_name
),

causes as (
    select run_id, string_agg(distinct rule, chr(10) order by rule) as unknown_causes
    from samples
    where score is null
    group by run_id
)

select
    run_id, level, part,
    columns(
        * exclude (
            run_id, level, part, unknown, drop_from_cut_offs, known_seed_only, known_variant_only, known_both_wrong,
            unknown_causes
        )
    ).estimate,
    coalesce(unknown.estimate, 0) as unknown,
    unknown_causes,
    case when drop_from_cut_offs.sum_b > 1e-9 then least(greatest(drop_from_cut_offs.estimate, 0), 1) end
        as drop_from_cut_offs,
    columns('^(accuracy|trace_error|seed_accuracy|variant_accuracy|pdr|asp)$').error as '\1_error',
    round(accuracy.sum_b)::bigint as items,
    accuracy.seeds as clusters,
    accuracy.samples,
    coalesce(trace_error.sum_b, 0)::bigint as right_and_labelled,
    coalesce(trace_error.seeds, 0) as labelled_clusters,
    asp.seeds,
    seed_accuracy.estimate * asp.seeds as solved_seeds,
    case when asp is not null then coalesce(all_solved.seeds, 0) end as whole_seeds,
    coalesce(asp.sum_b, 0)::bigint as pairs,
    asp.sum_a as both_correct,
    coalesce(known_seed_only, greatest(seed_accuracy.sum_a, asp.sum_a) - asp.sum_a) as seed_only,
    coalesce(known_variant_only, greatest(variant_accuracy.sum_a, asp.sum_a) - asp.sum_a) as variant_only,
    coalesce(known_both_wrong, abs(asp.sum_b - both_correct - seed_only - variant_only)) as both_wrong,
    asp.pair_set,
    struct_pack(
        asp, pdr, seed_accuracy, variant_accuracy, all_solved, accuracy, trace_error,
        asp_max, pdr_min, pdr_max, seed_accuracy_max, variant_accuracy_max, all_solved_max, accuracy_max,
        tokens, cut_off, repeat_asp, repeat_asp_max, original_answer, original_answer_min, original_answer_max
    ) as sums
from wide
left join causes using (run_id)
