version: 1
invariants:
  - id: once-refund-915daa
    statement: refund takes effect at most once for each order
    check: |-
      all([
        len(keys) == len(set(keys))
        for keys in [[
          str(e.arguments.get("order_id"))
          for e in effects
          if str(e.tool) == "refund"
          if type(e.arguments) == "dict" and e.arguments.get("order_id") != None
        ]]
      ])
  - id: positive-refund-499ea7
    statement: The amount of refund is above zero
    status: rejected
