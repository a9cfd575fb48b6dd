-- One row for each item: the sample that stands for its winning answer, by majority or by the sum of rewards.
with ballots as (
    select
        *,
        case getvariable('decoding')
            when 'weighted' then coalesce(reward, if(score is null, 'infinity'::double, null))
            else 1
        end as weight,
        -- An abstention is a vote; no answer is not.
        case outcome when 'abstained' then 'abstained' when 'no_answer' then null else answer end as vote
    from samples
    -- Several verdicts without responses leave nothing to vote on. A negative weight would count against its answer.
    qualify bool_and((outcome is not null or sample = 0) and coalesce(weight >= 0, false)) over (partition by run_id)
),

tallied as (
    -- Rounded, so that the order of adding does not break a tie.
    select
        *,
        round(sum(weight) over (partition by run_id, item, pair_tag, vote), 9) as votes,
        row_number() over (partition by run_id, item, pair_tag, vote) = 1 and vote is not null as stands_for_vote
    from ballots
),

margins as (
    select
        * exclude (stands_for_vote),
        max(votes, 2) filter (stands_for_vote) over of_item as top_two,
        sum(weight) filter (score is null) over of_item
            >= coalesce(top_two[1], 0) - coalesce(top_two[2], 0) - 1e-9 as is_open
    from tallied
    window of_item as (partition by run_id, item, pair_tag)
)

select * exclude (weight, vote, votes, top_two, is_open)
from margins
qualify row_number() over (
    partition by run_id, item, pair_tag order by (is_open and score is null) desc, vote is null, votes desc, sample
) = 1
