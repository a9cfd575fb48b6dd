-- The rows of item_scores. A variant whose seed was answered too has that seed's score, and the four categories of
-- their pair. Those add up to 1, less the share of the pair that is unknown.
with items as materialized (from item_scores),

seeds as (
    select
        run_id, item, pair_tag, samples, score, unknown, wrong_and_cut_off, tokens, cut_off, with_tokens, with_cut_off,
        count(*) over (partition by run_id, item) as tags
    from items
    where coalesce(perturbation, 'seed') = 'seed'
),

whole_runs as (
    -- `usual_samples` is the number that nearly all of a run's items have.
    select
        run_id,
        -quantile_disc(-samples, nearly_all()) as usual_samples,
        count(f1) > 0 as in_words,
        max(unknown) > 0 as has_unknown
    from items
    group by run_id
)

select
    items.*,
    whole_runs.* exclude (run_id),
    -- A seed counts as one item, also where it has a row for each pair tag.
    case when items.item = seeds.item then 1 / tags else 1 end as share_of_item,
    case when items.item <> seeds.item then seeds.score end as seed_score,
    case when items.item <> seeds.item then seeds.unknown end as seed_unknown,
    case when items.item <> seeds.item then seeds.tokens end as seed_tokens,
    case when items.item <> seeds.item then seeds.cut_off end as seed_cut_off,
    case when items.item <> seeds.item then seeds.with_tokens end as seed_with_tokens,
    case when items.item <> seeds.item then seeds.with_cut_off end as seed_with_cut_off,
    seeds.samples as seed_samples,
    seeds.wrong_and_cut_off as seed_wrong_and_cut_off,
    -- What `both_correct` would be if the variant were its seed, asked again.
    right_twice(seed_score, seeds.samples) as seed_twice,
    right_twice(seed_score + seed_unknown, seeds.samples) as seed_twice_max,
    if(seed_unknown > 0, round(1 - seed_score - seed_unknown, 12), 1 - seed_score) as seed_wrong,
    if(items.unknown > 0, round(1 - items.score - items.unknown, 12), 1 - items.score) as wrong,
    seed_score * items.score as both_correct,
    seed_score * wrong as seed_only,
    seed_wrong * items.score as variant_only,
    seed_wrong * wrong as both_wrong,
    seed_score * items.wrong_and_cut_off - seeds.wrong_and_cut_off * items.score as lost_to_cut_offs
from items
join whole_runs using (run_id)
left join seeds
    on seeds.run_id = items.run_id and seeds.item = coalesce(items.seed, items.item) and seeds.pair_tag = items.pair_tag
