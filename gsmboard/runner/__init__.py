"""Asks a benchmark's questions of an OpenAI-compatible endpoint, and writes a results JSONL.

When a request fails:

- The runner retries after 429, 5xx, a time-out, a dropped connection or no completion, waiting about 1, 2, 4...
  seconds, up to a minute. `Retry-After` or Gemini's `retryDelay` holds back all requests. A 429 uses no retry while
  other questions get through.
- It goes on after one rejected request. Behind OpenRouter, it acts on the provider's own error.
- It stops at 401, 403, 404, a bad key, spent credit or quota, an unreachable endpoint, or a wait of over ten minutes.
  It also stops if the first 50 questions are turned away, or ten fail in a row. Rejections count towards those ten only
  while nothing is answered.
- It adapts to an endpoint that ignores or refuses `n`, wants `max_completion_tokens`, or refuses `temperature`.
- It records no answer for null content with a finish reason, and for a 400 that reports the token limit. After that
  400, it asks for samples singly.
- It keeps a reply that has only `reasoning_content` or `reasoning`, as a reasoning block.

OpenRouter is asked with `require_parameters`, so it drops no setting. If no provider takes the request, the runner
tries without `temperature`, and otherwise stops. Hugging Face's router is asked for `MODEL:PROVIDER`.
"""
