package rawjson

// A Member is a key and its raw JSON value.
type Member struct {
	Key   string
	Value []byte
}

// Object joins members into a JSON object, leaving out those with no value.
func Object(members []Member) []byte {
	object := []byte{'{'}
	for _, member := range members {
		if member.Value == nil {
			continue
		}
		if len(object) > 1 {
			object = append(object, ',')
		}
		object = append(append(append(object, Quote(member.Key)...), ':'), member.Value...)
	}
	return append(object, '}')
}

// WithField returns a copy of object in which key has the value, or is gone if
// that is nil. The other values keep their bytes. Anything but an object is
// taken for an empty one.
func WithField(object []byte, key string, value []byte) []byte {
	var members []Member
	found := false
	if len(object) > 0 && object[0] == '{' {
		Members(object, func(other string, old []byte) {
			if other == key {
				old, found = value, true
			}
			members = append(members, Member{other, old})
		})
	}
	if !found {
		members = append(members, Member{key, value})
	}
	return Object(members)
}
