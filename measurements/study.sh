#!/usr/bin/env bash
# The study in docs/training-study.md, from nothing to graded runs. Run it again to resume.
#
#     measurements/study.sh FOLDER
#
# Two commands run at once, on one core each. The sizes below can be set from outside.
set -euo pipefail
export PYTHONPATH="$(cd "$(dirname "$0")/.." && pwd)${PYTHONPATH:+:$PYTHONPATH}"
mkdir -p "$1/logs" && cd "$1"
export GSMBOARD_HOME=$PWD/home GSMBOARD_SHIPPED_RUNS=no HF_HUB_OFFLINE=1

: "${PYTHON:=python}" "${OMP_NUM_THREADS:=1}" "${SEEDS:=1000}" "${TEST_SEEDS:=200}" "${ROUNDS:=2}" "${K:=16}"
export OMP_NUM_THREADS
COMMON=(--test-questions drop --patience 3)
SAMPLING=(--max-tokens 96 --sampling-batch-size 256)
POLICY=("${COMMON[@]}" --epochs 4 --batch-size 32 --learning-rate 2e-3)
REWARD=("${COMMON[@]}" --epochs 1 --batch-size 32 --eval-steps 250)

g() { "$PYTHON" -m gsmboard "$@"; }
once() { # NAME COMMAND...
  local name=$1 start=$SECONDS && shift
  [ ! -e "logs/$name.done" ] || return 0
  "$@" >>"logs/$name.log" 2>&1 || { echo "$name failed:" && tail -n 12 "logs/$name.log" && return 1; }
  echo "$name: $((SECONDS - start)) s" | tee "logs/$name.done"
}
both() { # FUNCTION FUNCTION
  "$1" & local first=$!
  "$2" & local second=$! status=0
  wait $first || status=1
  wait $second || status=1
  return $status
}
stories() { # NAME SEEDS RANDOM-SEED
  [ -e "$1.jsonl" ] || g generate stories --difficulty easy --seeds "$2" --random-seed "$3" --out "$1.jsonl" 2>/dev/null
}
benchmark() { stories "$@" && once "add-$1" g benchmark add "$1.jsonl" --name "$1"; }
parts() { for part in $(seq "$1" "$2"); do echo "--data part-$part.jsonl"; done; }
untrained() { once "$1" "$PYTHON" -m measurements.tiny_model part-1.jsonl "$1" --width "$2" --layers "$3"; }
ask() { # MODEL BENCHMARK SAMPLES
  local name=tiny-$1 temperature=0
  [ "$3" = 1 ] || name=tiny-$1-x$3 temperature=1
  once "ask-$name-on-$2" g run --local "$1" --model "$name" --benchmark "$2" --samples "$3" --temperature $temperature \
    --max-tokens 96 --batch-size 256 --out "runs/$2/$name.jsonl"
}
run_of() { grep -om1 'run [0-9a-f]\{16\}' "logs/ask-tiny-$1-x$K-on-$2.log" | cut -c5-; } # MODEL BENCHMARK
score() { # MODEL BENCHMARK REWARD-MODEL...
  once "score-$1-on-$2-by-$3" g score "$(run_of "$1" "$2")" --labels exact --batch-size 32 \
    $(printf -- '--reward-model %s ' "${@:3}")
}
iterate() { # BY OPTION...
  once "by-$1" g train iterate sft --by "$1" --out "by-$1" --name "tiny-by-$1" --data iteration.jsonl \
    --benchmark stories-200 --rounds "$ROUNDS" --samples $((K / 2)) "${SAMPLING[@]}" "${COMMON[@]}" \
    --epochs 2 --batch-size 32 --learning-rate 2e-4 --eval-steps 40 "${@:2}"
  ask "by-$1" stories-200 "$K"
}

# Parts 1 to 3 have the policy's worked solutions, 4 and 5 the reward models' questions, and 6 to 29 the worked
# solutions of the larger model. Training on seeds alone takes 27 parts, for as many solutions as the policy has.
for part in $(seq 29); do stories "part-$part" "$SEEDS" $((100 + part)); done
stories iteration $((SEEDS * 3 / 10)) 200
stories rollouts $((SEEDS / 25)) 300
benchmark stories-validation "$TEST_SEEDS" 1000
benchmark stories-200 "$TEST_SEEDS" 2000

larger_model() {
  untrained untrained-larger 128 4
  once larger g train sft untrained-larger --out larger $(parts 6 29) "${COMMON[@]}" \
    --epochs 1 --batch-size 16 --learning-rate 1.5e-3 --eval-steps 2000
}
policy() {
  untrained untrained 96 3
  once sft g train sft untrained --out sft $(parts 1 3) "${POLICY[@]}"
  ask sft stories-validation "$K"
  once orm-from-sft g train orm sft --out orm-from-sft $(parts 4 5) --samples 4 "${SAMPLING[@]}" "${REWARD[@]}" \
    --learning-rate 3e-4
}
orm_from_larger() {
  once orm-from-larger g train orm larger --out orm-from-larger --samples-from orm-from-sft "${REWARD[@]}" \
    --learning-rate 1e-4
  score sft stories-validation orm-from-sft orm-from-larger sft larger
}
without_rewards() {
  ask sft stories-200 1
  ask sft stories-200 "$K"
  iterate final-answer
}
by_orm() {
  iterate orm --reward-model orm
  ask larger stories-200 1
  once seeds-only g train sft untrained --out seeds-only $(parts 1 27) --without-variants "${POLICY[@]}"
  ask seeds-only stories-200 1
}
by_prm() {
  once prm g train prm orm --out prm --labels exact "${REWARD[@]}" --learning-rate 1e-4
  iterate prm --reward-model prm
}
score_sft() {
  score sft stories-200 orm prm sft larger
  score by-final-answer stories-200 orm prm
}
score_the_rest() {
  for model in by-orm by-prm; do score $model stories-200 orm prm; done
  # Its log says how often rollouts agree with exact labels.
  once rollouts g train prm orm --out prm-rollouts --labels rollouts --data rollouts.jsonl --samples 8 --rollouts 8 \
    "${SAMPLING[@]}" "${REWARD[@]}" --learning-rate 1e-4
}

both larger_model policy
both orm_from_larger without_rewards
# The ORM with the higher AUC within a question, on the validation set.
[ -e orm ] || ln -s "$("$PYTHON" -c "
import gsmboard
rows = gsmboard.Board().agreement('$(run_of sft stories-validation)').query('against == \"the final answer\"')
print(rows[rows.reward_model.str.startswith('orm-')].set_index('reward_model').auc_within.astype(float).fillna(0).idxmax())")" orm
both by_orm by_prm
both score_sft score_the_rest
