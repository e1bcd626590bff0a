models:
  smol-1.7b:
    enabled: true
    baseURL: http://127.0.0.1:8080/v1
    settings: { max_tokens: 40, temperature: 0.7, seed: 1 }
    timeoutMs: 600000
  smol-360m:
    enabled: true
    baseURL: http://127.0.0.1:8081/v1
    settings: { max_tokens: 40, temperature: 0.7, seed: 1 }
    timeoutMs: 600000
