-- One row for each level of detail, and each perturbation that counts towards a part at that level.
-- Seeds and unpaired items count at the overall level only.
with perturbations as (
    select perturbation from scope_perturbations where perturbation <> 'seed'
)

select 'overall' as level, 'all' as part, perturbation
from (select perturbation from perturbations union all values ('seed'), (''))

union all
-- A benchmark's own perturbation is its own perspective.
select 'perspective', coalesce(perspective, perturbation), perturbation
from perturbations
left join perspectives using (perturbation)

union all
select 'perturbation', perturbation, perturbation
from perturbations
