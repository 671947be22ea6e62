openapi: 3.0.3
info: {title: Travel, version: "1"}
paths:
  /flights/{flight_id}/bookings:
    parameters:
      - $ref: "#/components/parameters/Flight"
    post:
      operationId: bookFlight
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Booking"
components:
  parameters:
    Flight:
      name: flight_id
      in: path
      schema: {type: string, maxLength: 6}
  schemas:
    Booking:
      allOf:
        - properties:
            id: {type: integer, minimum: 1, readOnly: true}
            seats: {type: integer, minimum: 1}
            cabin:
              type: string
              nullable: true
              enum: [economy, première, null]
        - properties:
            seats: {maximum: 9}
            price:
              type: number
              minimum: 0.5
              exclusiveMinimum: true
            bags:
              type: array
              uniqueItems: true
              items:
                properties:
                  kilos: {maximum: 23}
            return:
              $ref: "#/components/schemas/Booking"
