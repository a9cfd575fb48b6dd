-- One row for each run and part that has pairs: the rates, and their standard errors clustered by seed.
with terms as (
    select
        *,
        both_correct + seed_only as seeds_right,
        both_correct + variant_only as variants_right,
        seed_only - variant_only as lost,
        both_correct as both_right,
        pairs as asked
    from seed_counts
)

select
    run_id,
    level,
    part,
    count(*) as seeds,
    sum(pairs)::bigint as pairs,
    sum(both_correct) as both_correct,
    sum(seed_only) as seed_only,
    sum(variant_only) as variant_only,
    sum(both_wrong) as both_wrong,
    ratio(seeds_right, asked) as seed_accuracy,
    ratio(variants_right, asked) as variant_accuracy,
    ratio(lost, seeds_right) as pdr,
    ratio(both_right, asked) as asp,
    ratio_error(seeds_right, asked) as seed_accuracy_error,
    ratio_error(variants_right, asked) as variant_accuracy_error,
    ratio_error(lost, seeds_right) as pdr_error,
    ratio_error(both_right, asked) as asp_error,
    avg(all_solved) as all_solved,
    count(all_solved) as whole_seeds,
    hex(bit_xor(pair_set)) as pair_set
from terms
group by run_id, level, part
