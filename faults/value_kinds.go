package faults

// valueKinds are the rows of the table for kinds that change or make up data.
func valueKinds() []Kind {
	return []Kind{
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
				integerOption("max_length", 10, 0, 1<<30, "how many characters of each string to keep", func(f *Fault) any { return &f.MaxLength }),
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
	}
}
