create type metric as enum (
    'asp', 'pdr', 'seed_accuracy', 'variant_accuracy', 'all_solved', 'accuracy', 'f1', 'trace_error',
    'answered', 'noticed_but_guessed', 'abstained', 'no_answer', 'false_abstention', 'characters',
    'unknown', 'drop_from_cut_offs', 'seed_only', 'variant_only', 'both_wrong',
    'asp_max', 'pdr_min', 'pdr_max', 'seed_accuracy_max', 'variant_accuracy_max', 'all_solved_max', 'accuracy_max',
    'f1_max', 'tokens', 'cut_off', 'seed_tokens', 'seed_cut_off', 'repeat_asp', 'repeat_asp_max',
    'original_answer', 'original_answer_min', 'original_answer_max'
);

-- One seed's numerator and denominator for a metric; see seed_terms.sql.
create macro term(name, a, b, size := null) as
    {'metric': name::metric, 'a': a::double, 'b': b::double, 'size': coalesce(size, b)::double};

-- The chance that two of k samples, drawn without replacement, are both among the share that is right.
create macro right_twice(share, k) as case when k > 1 then share * greatest(share * k - 1, 0) / (k - 1) end;
