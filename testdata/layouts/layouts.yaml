# café 🍎
---
servers:   # all of them
  main:
    about: >- # folded
      Trees, rows
      # and yields
    é: plain, with a comma
    args:
    # about the port
    - --port
    - 'it''s'
    -
      late
    - a: 1
      b: 2
    nothing:
    long: one
      two
    tagged: !!str 5
    indented:
      - "x"   # why
  flow: {a: 1, "b": [], c: [ ], d: {}, e: [x, y,]}
  lines: [
    a, # why
    b
  ]
last: ~
