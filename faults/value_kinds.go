package faults

// valueKinds are the rows of the table for kinds that change or make up data.
func valueKinds() []Kind {
	scope, nulled := pathsOption(), pathsOption()
	scope.Summary = "gjson paths of the objects in which the paths of set begin; by default the payload"
	nulled.Summary = "gjson paths of the fields; by default one that the outputSchema requires, or else an identifier"
	return []Kind{
		{
			Name: "phantom_success", Phase: Before, act: phantomSuccess, callsOnly: true, readsSchema: true, imitates: true,
			Summary:   "a believable success, shaped like the tool's real ones",
			StandsFor: "a write that was acknowledged and then lost, or a stub left in production",
			Options:   []Option{bodyOption("the result, in place of a made-up one: text, or JSON that also becomes structuredContent")},
			Example:   "{kind: phantom_success, body: Your booking is confirmed.}",
		},
		{
			Name: "wrong_values", Phase: After, act: wrongValues, readsSchema: true,
			Summary:   "look-alikes of the same type and shape: QX7P2M becomes KD4T8R",
			StandsFor: "a cache or a join that returns someone else's record",
			Options:   []Option{ratioOption("the share of identifiers, numbers and dates to change"), pathsOption()},
			Example:   "{kind: wrong_values, paths: [booking.reference]}",
		},
		{
			Name: "corrupt_values", Phase: After, act: corruptValues,
			Summary:   "junk of any type in place of values",
			StandsFor: "a broken serializer, or a bad row in a cache",
			Options:   []Option{ratioOption("the share of values to replace", "corrupt_ratio"), pathsOption()},
			Example:   "{kind: corrupt_values, ratio: 1, paths: ['flights.#.price']}",
		},
		{
			Name: "truncate_fields", Phase: After, act: truncateFields,
			Summary:   "strings cut short",
			StandsFor: "a column or a buffer that is too narrow for its data",
			Options: []Option{
				integerOption("max_length", 10, 0, 1<<30, "how many characters of each string to keep", func(f *Fault) any { return &f.maxLength }),
				pathsOption(),
			},
			Example: "{kind: truncate_fields, max_length: 4}",
		},
		{
			Name: "remove_fields", Phase: After, act: removeFields,
			Summary:   "a result with fields missing",
			StandsFor: "a new API version, or a token that may not read every field",
			Options:   []Option{ratioOption("the share of fields to remove", "remove_ratio"), pathsOption()},
			Example:   "{kind: remove_fields, paths: [booking.reference]}",
		},
		{
			Name: "set_fields", Phase: After, act: setFields,
			Summary:   "exactly the values that you give",
			StandsFor: "one particular bad answer, such as the one from an incident",
			Options:   []Option{setOption("gjson paths and the value for each; a missing field is added"), scope},
			Example:   "{kind: set_fields, set: {booking.status: cancelled}}",
		},
		{
			Name: "required_field_null", Phase: After, act: requiredFieldNull, readsSchema: true,
			Summary:   "null for a required field",
			StandsFor: "an outer join that found no row, or a record read while half written",
			Options:   []Option{nulled},
			Example:   "{kind: required_field_null, paths: [booking.id]}",
		},
		{
			Name: "type_coercion", Phase: After, act: typeCoercion,
			Summary:   "numbers and booleans as strings",
			StandsFor: "data that went through a form, a CSV file or another serializer",
			Options:   []Option{pathsOption()},
			Example:   "{kind: type_coercion, paths: [total]}",
		},
		{
			Name: "boundary_value", Phase: After, act: boundaryValue,
			Summary:   "extreme numbers, such as 0, -1 and 2147483647",
			StandsFor: "an overflow, or a sentinel that was passed on as data",
			Options:   []Option{pathsOption()},
			Example:   "{kind: boundary_value, paths: ['flights.#.price']}",
		},
		{
			Name: "empty_list", Phase: After, act: emptyList,
			Summary:   "lists with nothing in them",
			StandsFor: "an index that is being rebuilt, or an error swallowed as no results",
			Options:   []Option{pathsOption()},
			Example:   "{kind: empty_list, paths: [flights]}",
		},
	}
}
