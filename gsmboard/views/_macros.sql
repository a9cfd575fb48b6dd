-- Every rate is a ratio of sums over seeds, so a new metric is one numerator and one denominator.
create macro ratio(a, b) as sum(a) / nullif(sum(b), 0);

-- The ratio's standard error when each row is one seed: sd(a - ratio * b) / mean(b) / sqrt(n).
create macro ratio_error(a, b) as
    sqrt(
        greatest(sum(a * a) - 2 * ratio(a, b) * sum(a * b) + pow(ratio(a, b), 2) * sum(b * b), 0)
        / nullif(count(*) - 1, 0)
        / count(*)
    ) / nullif(avg(b), 0);
