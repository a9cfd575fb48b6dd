-- One row for each item of each run, under the scope's grader and decoding rule. Every metric reads only this.
-- `score` and `unknown` are shares of the counted samples, and the outcomes are shares of those that are known.
-- A seed has a row for each `pair_tag` only where its file gave it different results in different pairs.
select
    run_id,
    item,
    pair_tag,
    any_value(seed) as seed,
    any_value(perturbation) as perturbation,
    any_value(perspective) as perspective,
    any_value(gold) as gold,
    any_value(whole_family) as whole_family,
    count(*) as samples,
    avg(coalesce(score, 0)) as score,
    avg((score is null)::int) as unknown,
    avg(((cut_off and score = 0) is true)::int) as wrong_and_cut_off,
    sum(f1) / count(*) as f1,
    avg((nullif(outcome, 'unknown') = 'answered')::int) as answered,
    avg((nullif(outcome, 'unknown') = 'noticed_but_guessed')::int) as noticed_but_guessed,
    avg((nullif(outcome, 'unknown') = 'abstained')::int) as abstained,
    avg((nullif(outcome, 'unknown') = 'no_answer')::int) as no_answer,
    -- Samples with a right answer whose steps are labelled, and those of them with a wrong step.
    count(first_error_step) filter (score = 1) as right_and_labelled,
    count(*) filter (score = 1 and first_error_step >= 0) as right_by_wrong_steps,
    avg(characters) filter (score is not null) as characters,
    avg(tokens) filter (score is not null) as tokens,
    avg(cut_off::int) filter (score is not null) as cut_off,
    -- The shares of the samples on which those two means rest.
    avg((score is not null and tokens is not null)::int) as with_tokens,
    avg((score is not null and cut_off is not null)::int) as with_cut_off,
    -- Where the gold differs from the seed's: the shares that give a wrong answer, and that give the seed's gold.
    any_value(gold_differs) as gold_differs,
    avg((gives_seed_gold is not null)::int) as any_wrong_answer,
    avg((gives_seed_gold is true)::int) as original_answer,
    -- With `wrong_and_cut_off`, these are disjoint ways to be wrong.
    avg((gives_seed_gold is true and cut_off is not true)::int) as uncut_original_answer,
    avg((
        (score = 0 and gold = 'None' and outcome <> 'no_answer') is true
        and gives_seed_gold is not true and cut_off is not true
    )::int) as uncut_other_guess
from decoded_samples
group by run_id, item, pair_tag
