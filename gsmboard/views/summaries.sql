-- One row for each run and part, with a column for each metric. `sums` holds what intervals and ranks are made from.
-- PIVOT would say this in a few lines, and take twice as long to plan as all the other views together.
with by_name as (
    select
        run_id, level, part,
        map(list(metric), list(estimate)) as estimate_of,
        map(list(metric), list(error)) as error_of,
        map(list(metric), list(seeds)) as seeds_of,
        map(list(metric), list(sum_a)) as sum_a_of,
        map(list(metric), list(sum_b)) as sum_b_of,
        any_value(samples) as samples,
        any_value(pair_set) filter (metric = 'asp') as pair_set,
        list(estimates) as sums
    from estimates
    group by run_id, level, part
),

-- A mean over the few responses that state their tokens could be far from the mean over all.
thresholds as (
    select
        *,
        nearly_all() * (sum_b_of['accuracy'] - coalesce(sum_a_of['unknown'], 0)) as enough_items,
        nearly_all() * sum_b_of['asp'] as enough_pairs,
        coalesce(sum_a_of['seed_accuracy_max'] - sum_a_of['seed_accuracy'], 0) as unknown_seeds,
        enough_pairs - nearly_all() * unknown_seeds as enough_seeds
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
    estimate_of['asp'] as asp,
    estimate_of['pdr'] as pdr,
    estimate_of['seed_accuracy'] as seed_accuracy,
    estimate_of['variant_accuracy'] as variant_accuracy,
    estimate_of['all_solved'] as all_solved,
    estimate_of['accuracy'] as accuracy,
    estimate_of['f1'] as f1,
    estimate_of['trace_error'] as trace_error,
    estimate_of['answered'] as answered,
    estimate_of['noticed_but_guessed'] as noticed_but_guessed,
    estimate_of['abstained'] as abstained,
    estimate_of['no_answer'] as no_answer,
    estimate_of['false_abstention'] as false_abstention,
    estimate_of['characters'] as characters,
    case when sum_b_of['tokens'] >= enough_items then estimate_of['tokens'] end as tokens,
    case when sum_b_of['cut_off'] >= enough_items then estimate_of['cut_off'] end as cut_off,
    case when sum_b_of['seed_tokens'] >= enough_seeds then estimate_of['seed_tokens'] end as seed_tokens,
    case when sum_b_of['seed_cut_off'] >= enough_seeds then estimate_of['seed_cut_off'] end as seed_cut_off,
    case when sum_b_of['repeat_asp'] >= enough_pairs then estimate_of['repeat_asp'] end as repeat_asp,
    case when sum_b_of['repeat_asp_max'] >= enough_pairs then estimate_of['repeat_asp_max'] end as repeat_asp_max,
    estimate_of['original_answer'] as original_answer,
    estimate_of['asp_max'] as asp_max,
    estimate_of['pdr_min'] as pdr_min,
    estimate_of['pdr_max'] as pdr_max,
    estimate_of['seed_accuracy_max'] as seed_accuracy_max,
    estimate_of['variant_accuracy_max'] as variant_accuracy_max,
    estimate_of['all_solved_max'] as all_solved_max,
    estimate_of['accuracy_max'] as accuracy_max,
    estimate_of['f1_max'] as f1_max,
    estimate_of['original_answer_min'] as original_answer_min,
    estimate_of['original_answer_max'] as original_answer_max,
    coalesce(estimate_of['unknown'], 0) as unknown,
    unknown_causes,
    case when sum_b_of['drop_from_cut_offs'] > 1e-9 then least(greatest(estimate_of['drop_from_cut_offs'], 0), 1) end
        as drop_from_cut_offs,
    error_of['asp'] as asp_error,
    error_of['pdr'] as pdr_error,
    error_of['seed_accuracy'] as seed_accuracy_error,
    error_of['variant_accuracy'] as variant_accuracy_error,
    error_of['accuracy'] as accuracy_error,
    error_of['trace_error'] as trace_error_error,
    round(sum_b_of['accuracy'])::bigint as items,
    seeds_of['accuracy'] as clusters,
    samples,
    coalesce(sum_b_of['trace_error'], 0)::bigint as right_and_labelled,
    coalesce(seeds_of['trace_error'], 0) as labelled_clusters,
    seeds_of['asp'] as seeds,
    seed_accuracy * seeds as solved_seeds,
    case when seeds is not null then coalesce(seeds_of['all_solved'], 0) end as whole_seeds,
    coalesce(sum_b_of['asp'], 0)::bigint as pairs,
    -- The other categories have terms of their own only where unknown verdicts keep them from adding up.
    sum_a_of['asp'] as both_correct,
    coalesce(sum_a_of['seed_only'], greatest(sum_a_of['seed_accuracy'], both_correct) - both_correct) as seed_only,
    coalesce(sum_a_of['variant_only'], greatest(sum_a_of['variant_accuracy'], both_correct) - both_correct)
        as variant_only,
    coalesce(sum_a_of['both_wrong'], abs(sum_b_of['asp'] - both_correct - seed_only - variant_only)) as both_wrong,
    pair_set,
    sums
from thresholds
left join causes using (run_id)
