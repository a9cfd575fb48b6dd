-- One row for each sample that the decoding rule counts: all of an item's under 'mean', one under the other rules.
-- A run that cannot support the rule has no rows. Ties go to the earliest sample.
with rewarded as (
    from samples
    where run_id not in (select run_id from samples where reward is null)
),

voters as (
    -- Several verdicts without responses leave nothing to vote on.
    select *, 1.0 as weight
    from samples
    where getvariable('decoding') = 'majority'
        and run_id not in (select run_id from samples where outcome is null and sample > 0)
    union all
    select *, reward
    from rewarded
    where getvariable('decoding') = 'weighted'
        and run_id not in (select run_id from samples where outcome is null and sample > 0)
),

ballots as (
    -- An abstention is a vote; no answer is not.
    select *, case outcome when 'abstained' then 'abstained' when 'no_answer' then null else answer end as vote
    from voters
),

tallied as (
    -- Rounded, so that the order of adding does not break a tie.
    select *, round(sum(weight) over (partition by run_id, item, pair_tag, vote), 9) as votes
    from ballots
)

from samples
where getvariable('decoding') = 'mean' or (getvariable('decoding') = 'first' and sample = 0)

union all
from samples
where getvariable('decoding') = 'pass-at-k'
qualify row_number() over (partition by run_id, item, pair_tag order by score desc, sample) = 1

union all
from rewarded
where getvariable('decoding') = 'best-of-n'
qualify row_number() over (partition by run_id, item, pair_tag order by reward desc, sample) = 1

union all
select * exclude (weight, vote, votes)
from tallied
qualify row_number() over (partition by run_id, item, pair_tag order by vote is null, votes desc, sample) = 1
