package stub

import "strconv"

// Add adds delta to the number under key, and returns the sum. It wraps around.
func Add(state State, key string, delta uint64) (sum uint64, err error) {
	_, err = state.Update(key, func(old []byte) []byte {
		sum, _ = strconv.ParseUint(string(old), 10, 64)
		sum += delta
		if sum == 0 {
			return nil
		}
		return strconv.AppendUint(nil, sum, 10)
	})
	return sum, err
}
