-- One row for each sample that the decoding rule counts: all of an item's under 'mean', one under the other rules.
-- A run that cannot support the rule has no rows. Ties go to the earliest sample.
-- Where a sample with an unknown verdict could change what the rule picks, it is picked, and the item is unknown.
from query_table(
    case
        when getvariable('decoding') in ('majority', 'weighted') then 'voted_samples'
        when getvariable('decoding') in ('best-of-n', 'pass-at-k') then 'best_samples'
        else 'samples'
    end
)
where getvariable('decoding') <> 'first' or sample = 0
