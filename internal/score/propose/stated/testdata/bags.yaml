a/list: {type: array, items: {$ref: "#/Bag"}}
Bag: {properties: {kilos: {maximum: 23}}}
