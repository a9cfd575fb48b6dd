-- One row for each run or published row in scope, and each part. `block` is full, partial or reference.
with graded as (
    select
        runs.*,
        metrics.* exclude (run_id) replace (coalesce(level, 'overall') as level, coalesce(part, 'all') as part),
        case when coverage >= 0.995 then 'full' else 'partial' end as block,
        case
            when items is null and getvariable('decoding') in ('best-of-n', 'weighted')
                then 'This decoding rule needs a response and the chosen kind of reward for every sample.'
            when items is null and getvariable('decoding') = 'majority'
                then 'Voting needs responses, and this run has verdicts only.'
            when items is null then 'None of its items is in this view.'
            when pairs = 0 then 'No pairs: PDR and ASP need seeds and their variants.'
            when pdr is null then 'No seed was solved, so PDR is undefined.'
        end as reason
    from runs
    left join metrics using (run_id)
),

quoted as (
    select
        published.* exclude (
            reference, seeds, seed_accuracy, variant_accuracy, pdr, both_correct, seed_only, variant_only, both_wrong
        ),
        published_metrics.* exclude (run_id),
        'published' as source,
        case when reference then 'reference' else 'full' end as block
    from published
    join published_metrics using (run_id)
)

from graded
union all by name
from quoted
