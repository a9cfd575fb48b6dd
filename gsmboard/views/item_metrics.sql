-- One row for each run and part: what needs no pairs, over all answered items.
with items as (
    select
        run_id,
        coalesce(any_value(perturbation), '') as perturbation,
        coalesce(any_value(seed), item) as cluster,
        any_value(gold) <> 'None' as answerable,
        avg(columns(['score', 'answered', 'noticed_but_guessed', 'abstained', 'no_answer', 'characters']))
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
    ratio(answered, with_response) as answered,
    ratio(noticed_but_guessed, with_response) as noticed_but_guessed,
    ratio(abstained, with_response) as abstained,
    ratio(no_answer, with_response) as no_answer,
    ratio(abstained_answerable, answerable) as false_abstention,
    ratio(characters, with_response) as characters
from clusters
group by run_id, level, part
