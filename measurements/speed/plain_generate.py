"""The loop that a researcher would write: python plain_generate.py MODEL QUESTIONS BATCH_SIZE TOKENS"""

import json
import sys
from pathlib import Path

from transformers import AutoModelForCausalLM, AutoTokenizer


def main(folder: str, questions: str, batch_size: int, tokens: int) -> None:
    tokenizer = AutoTokenizer.from_pretrained(folder, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModelForCausalLM.from_pretrained(folder)
    lines = Path(questions).read_text().splitlines()
    prompts = [f"Question: {json.loads(line)['question']}\nAnswer:\n" for line in lines]
    for start in range(0, len(prompts), batch_size):
        batch = tokenizer(prompts[start : start + batch_size], padding=True, return_tensors="pt")
        output = model.generate(**batch, do_sample=False, max_new_tokens=tokens, pad_token_id=tokenizer.pad_token_id)
        for text in tokenizer.batch_decode(output[:, batch.input_ids.shape[1] :], skip_special_tokens=True):
            print(json.dumps({"response": text}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
