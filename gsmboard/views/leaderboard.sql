-- One row for each run or published row in scope, and each part. `block` is full, partial or reference.
with graded as (
    select
        runs.*,
        metrics.* exclude (run_id) replace (coalesce(level, 'overall') as level, coalesce(part, 'all') as part),
        case when coverage >= full_coverage() then 'full' else 'partial' end as block,
        case
            when items is null and getvariable('decoding') = 'best-of-n'
                then 'Best-of-n needs the chosen kind of reward for every sample. Among several reward models, choose one.'
            when items is null and getvariable('decoding') = 'weighted'
                then 'Weighted voting needs a response and a reward for every sample, and no negative reward.'
            when items is null and getvariable('decoding') = 'majority'
                then 'Voting needs responses, and this run has verdicts only.'
            when items is null then 'None of its items is in this view.'
            when pairs = 0 then 'No pairs: PDR and ASP need seeds and their variants.'
            when pdr is null and pdr_max is not null then 'No seed is known to be solved, so PDR may be undefined.'
            when pdr is null then 'No seed was solved, so PDR is undefined.'
            when round(solved_seeds, 6) < fewest_solved_seeds()
                then 'PDR divides by the solved seeds, and means little where there are too few solved seeds.'
        end as reason,
        case when tokens is null then 'The file does not count the tokens of each response.' end as tokens_reason,
        case when cut_off is null then 'The file does not say of each response why it ended.' end as cut_off_reason,
        case
            when repeat_asp is not null then null
            when getvariable('decoding') <> 'mean' then 'The noise floor needs several samples, and this rule picks one.'
            else 'The noise floor needs pairs, with two or more samples of each seed.'
        end as repeat_asp_reason,
        case
            when original_answer is not null then null
            when items > 0 and answered is null then 'The file has verdicts, and no answers to compare with a seed''s gold.'
            else 'There is no known wrong answer to a variant whose gold differs from its seed''s.'
        end as original_answer_reason
    from runs
    -- The board gives the rows of `metrics` that it has kept, in place of working them out again.
    left join query_table(coalesce(getvariable('kept_metrics'), 'metrics')) as metrics using (run_id)
),

quoted as (
    select
        published.* exclude (
            reference, covers_other_sets, seed_accuracy, variant_accuracy, pdr,
            both_correct, seed_only, variant_only, both_wrong
        ),
        published_metrics.* exclude (run_id),
        'published' as source,
        'Published figures have no responses.' as tokens_reason,
        tokens_reason as cut_off_reason,
        tokens_reason as repeat_asp_reason,
        tokens_reason as original_answer_reason,
        case when reference then 'reference' when coverage < full_coverage() or covers_other_sets then 'partial' else 'full' end as block
    from published
    join published_metrics using (run_id)
)

from graded
union all by name
from quoted
