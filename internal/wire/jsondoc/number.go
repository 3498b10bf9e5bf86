package jsondoc

import (
	"math"
	"strconv"
	"strings"
)

// Int returns v if it is a whole number that fits in so many bits. The number
// may be in quotes, as protobuf's JSON has those of 64 bits. It never fails.
func (v Value) Int(bits int) (n int64, ok bool) {
	if !v.IsNumber() && !v.IsString() {
		return 0, false
	}
	n, err := strconv.ParseInt(WholeDigits(v.Text()), 10, bits)
	if err != nil {
		return 0, false
	}
	return n, true
}

// WholeDigits rewrites the likes of 31000.0 and 1e3 as plain digits, for strconv
// to read as an integer. It returns any other text as it is, and so too a number
// so large that a double may have rounded it.
func WholeDigits(text string) string {
	if !strings.ContainsAny(text, ".eE") {
		return text
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) >= 1<<53 {
		return text
	}
	return strconv.FormatInt(int64(number), 10)
}
