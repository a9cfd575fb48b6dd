-- One row for each published row and part. What the figures cannot give under the scope is null.
with members as (
    select *, 'overall' as level, 'all' as part from published_accuracies where in_benchmark
    union all
    select *, 'perspective', perspective from published_accuracies
    union all
    select *, 'perturbation', perturbation from published_accuracies
),

from_perturbations as (
    select
        run_id,
        level,
        part,
        -- Several accuracies make one only if it is known how many pairs each rests on.
        if(count(*) = 1, any_value(accuracy), weighted_avg(accuracy, members.pairs)) as variant_accuracy,
        sum(members.pairs)::bigint as pairs,
        max(members.seeds) as seeds,
        -- All pairs over the largest seed's pairs: so many equal seeds would vary at least as much as these.
        avg(members.seeds) as effective_seeds,
        bool_and(on_all_seeds) as on_all_seeds
    from members
    where getvariable('critical_thinking') or not unanswerable
    group by run_id, level, part
),

-- The study's own overall figures hold unless the scope leaves out one of its perturbations.
as_printed as (
    select *, both_correct + seed_only + variant_only + both_wrong as counted_pairs
    from published
    where getvariable('critical_thinking') or run_id not in (select run_id from members where unanswerable)
),

printed as (
    select *, 'overall' as level, 'all' as part from as_printed where track = 'models'
),

figures as (
    select
        run_id,
        level,
        part,
        coalesce(printed.counted_pairs::bigint, derived.pairs) as pairs,
        derived.seeds,
        derived.effective_seeds,
        case when level = 'overall' or on_all_seeds then published.seed_accuracy end as seed_accuracy,
        coalesce(printed.variant_accuracy, derived.variant_accuracy) as variant_accuracy,
        coalesce(
            printed.pdr,
            case
                when on_all_seeds
                    then 1 - coalesce(printed.variant_accuracy, derived.variant_accuracy) / nullif(published.seed_accuracy, 0)
            end
        ) as pdr,
        printed.both_correct / nullif(printed.counted_pairs, 0) as asp,
        printed.both_correct,
        printed.seed_only,
        printed.variant_only,
        printed.both_wrong,
        case
            when printed.counted_pairs is not null then null
            when not on_all_seeds and printed.pdr is null
                then 'Some variants come from only part of the seeds, whose accuracy is not given, so PDR and ASP are unknown.'
            when published.both_correct is null then 'The study counts no pairs, so ASP and the categories are unknown.'
            else 'The paper counts pairs over all perturbations only, so ASP and the categories are unknown here.'
        end as reason
    from from_perturbations as derived
    full join printed using (run_id, level, part)
    join published using (run_id)
),

judged as (
    select
        *,
        case
            when len(getvariable('excluded_items')::varchar[]) > 0 then 'Published figures have no items to leave out.'
            when getvariable('decoding') not in ('mean', 'first')
                then 'Published figures have no samples to decode.'
        end as obstacle
    from figures
)

select * exclude (obstacle), seed_accuracy * seeds as solved_seeds from judged where obstacle is null
union all by name
select run_id, level, part, obstacle as reason from judged where obstacle is not null
