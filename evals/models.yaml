# Models that an eval or PROMPTBENCH_MODELS can name. The OpenAI ones read OPENAI_API_KEY.
# To set a price, in dollars per million tokens, add `price: { input: …, output: … }`.
models:
  gpt-5.6-sol:
    provider: openai
    enabled: false
  gpt-5.6-terra:
    provider: openai
    enabled: false
  gpt-5.6-luna:
    provider: openai
    enabled: false
  local:
    provider: openai
    label: llama-server
    baseURL: http://127.0.0.1:8080/v1
    settings:
      max_tokens: 300
    enabled: false
