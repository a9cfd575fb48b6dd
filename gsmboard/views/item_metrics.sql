-- One row for each run and part: what needs no pairs, over all answered items.
with items as (
    select
        run_id,
        coalesce(any_value(perturbation), '') as perturbation,
        coalesce(any_value(seed), item) as cluster,
        any_value(gold) <> 'None' as answerable,
        max(samples) as samples,
        sum(columns(['right_and_labelled', 'right_by_wrong_steps'])),
        avg(columns(['score', 'answered', 'noticed_but_guessed', 'abstained', 'no_answer', 'characters', 'f1']))
    from item_scores
    group by run_id, item
),

clusters as (
    select
        run_id,
        level,
        part,
        count(*) as asked,
        count(answered) as with_response,
        count(f1) as with_f1,
        -- Beside answers in words, a number is all right or all wrong.
        sum(coalesce(f1, score)) as overlap,
        max(samples) as samples,
        sum(columns(['right_and_labelled', 'right_by_wrong_steps'])),
        sum(columns(['score', 'answered', 'noticed_but_guessed', 'abstained', 'no_answer', 'characters'])),
        sum(abstained) filter (answerable) as abstained_answerable,
        count(abstained) filter (answerable) as answerable
    from items
    join parts using (perturbation)
    group by run_id, level, part, cluster
)

select
    run_id,
    level,
    part,
    sum(asked)::bigint as items,
    count(*) as clusters,
    ratio(score, asked) as accuracy,
    ratio_error(score, asked) as accuracy_error,
    case when sum(with_f1) > 0 then ratio(overlap, asked) end as f1,
    max(samples) as samples,
    sum(right_and_labelled)::bigint as right_and_labelled,
    count(*) filter (right_and_labelled > 0) as labelled_clusters,
    ratio(right_by_wrong_steps, right_and_labelled) as trace_error,
    ratio_error(right_by_wrong_steps, right_and_labelled) as trace_error_error,
    ratio(answered, with_response) as answered,
    ratio(noticed_but_guessed, with_response) as noticed_but_guessed,
    ratio(abstained, with_response) as abstained,
    ratio(no_answer, with_response) as no_answer,
    ratio(abstained_answerable, answerable) as false_abstention,
    ratio(characters, with_response) as characters
from clusters
group by run_id, level, part
