-- One row for each variant whose seed was answered too. The four categories add up to 1.
select
    variant.run_id,
    variant.item,
    variant.seed,
    variant.perturbation,
    variant.whole_family,
    original.score as seed_score,
    variant.score as variant_score,
    original.score * variant.score as both_correct,
    original.score * (1 - variant.score) as seed_only,
    (1 - original.score) * variant.score as variant_only,
    (1 - original.score) * (1 - variant.score) as both_wrong
from item_scores as variant
join item_scores as original
    on original.run_id = variant.run_id and original.item = variant.seed and original.pair_tag = variant.pair_tag
where variant.perturbation <> 'seed' and original.perturbation = 'seed'
