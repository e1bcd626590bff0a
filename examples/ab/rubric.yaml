criteria:
  - name: next step
    type: regex
    pattern: '\b(bring|send|call)\b'
    flags: i
    weight: 0.5
  - name: signed
    type: contains
    needles: [The workshop]
    weight: 0.5
