openapi: 3.1.0
x-count: &count {type: integer, minimum: 1}
paths:
  /flights/{flight_id}/bookings:
    post:
      operationId: bookFlight
      parameters:
        - {name: flight_id, in: path, schema: {minLength: 0, maxLength: 6}}
      requestBody:
        content:
          application/json:
            schema:
              properties:
                seats: {<<: *count, maximum: 9}
                cabin: {oneOf: [{const: economy}, {const: première}, {type: "null"}]}
                price: {anyOf: [{type: number, exclusiveMinimum: 0.5}, {type: "null"}]}
                bags: {$ref: "bags.yaml#/a~1list", uniqueItems: true}
                note: {anyOf: [{maxLength: 3}, {type: integer}]}
