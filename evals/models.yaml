# Models that an eval or PROMPTBENCH_MODELS can name. The OpenAI ones read OPENAI_API_KEY.
# `enabled: true` makes a model the default for evals that name none; `false` leaves it out of those that do.
# To set a price, in dollars per million tokens, add `price: { input: …, output: … }`.
models:
  gpt-5.6-sol:
    provider: openai
  gpt-5.6-terra:
    provider: openai
  gpt-5.6-luna:
    provider: openai
  local:
    provider: openai
    label: llama-server
    baseURL: http://127.0.0.1:8080/v1
    settings:
      max_tokens: 300
