-- One row for each part of a run that has figures of its own, and each `member` that counts towards it.
-- A member is a perturbation, or an item where a query splits by skill. Seeds and unpaired items count overall only.
-- Benchmarks may group a perturbation differently, so an item counts only towards the perspective that it names.
with grouped as (
    select distinct perturbation, coalesce(perspective, perturbation) as perspective
    from scores
    where perturbation <> 'seed'
),

perturbations as (select distinct perturbation from grouped),

every_part as (
    select 'overall' as level, 'all' as part, perturbation as member
    from (from perturbations union all values ('seed'), (''))
    union all
    select 'perspective', perspective, perturbation from grouped
    union all
    select 'perturbation', perturbation, perturbation from perturbations
    union all
    select facet, value, item from item_facets
)

from every_part
where getvariable('levels') is null or list_contains(getvariable('levels')::varchar[], level)
