-- One row for each item: its sample with the highest reward, or under pass@k with the best verdict.
with ranked as (
    select
        *,
        case getvariable('decoding')
            when 'best-of-n' then coalesce(reward, if(score is null, 'infinity'::double, null))
            else coalesce(score, 0.5)
        end as merit
    from samples
    qualify bool_and(merit is not null) over (partition by run_id)
)

select * exclude (merit)
from ranked
qualify row_number() over (partition by run_id, item, pair_tag order by merit desc, sample) = 1
