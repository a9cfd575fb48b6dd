-- One row for each run and part. A part with no pairs keeps its plain accuracy.
select * replace (coalesce(pairs, 0) as pairs)
from item_metrics
left join pair_metrics using (run_id, level, part)
