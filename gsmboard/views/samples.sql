-- One row for each sample of each item in scope, with the chosen grader's verdict.
select
    * exclude (grader, step_reward_last, step_reward_min, step_reward_product)
    replace (coalesce(reward, step_reward_last) as reward)
from scores
where grader = getvariable('grader')
    and (getvariable('critical_thinking') or perturbation is distinct from 'critical_thinking')
    and item not in (select unnest(getvariable('excluded_items')::varchar[]))
    and (getvariable('only_items') is null or item in (select unnest(getvariable('only_items')::varchar[])))
