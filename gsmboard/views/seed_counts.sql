-- One row for each seed of each run and part: the unit of every interval and test.
select
    run_id,
    level,
    part,
    seed,
    count(*) as pairs,
    sum(both_correct) as both_correct,
    sum(seed_only) as seed_only,
    sum(variant_only) as variant_only,
    sum(both_wrong) as both_wrong,
    -- Unknown unless all of the seed's variants were asked: with fewer, solving them all is easier.
    case when bool_and(whole_family) then min(seed_score) * product(variant_score) end as all_solved,
    bit_xor(hash(item)) as pair_set
from pairs
join parts using (perturbation)
group by run_id, level, part, seed
