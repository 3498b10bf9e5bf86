package fixed

import (
	"strconv"
	"strings"
)

// Parse reads a decimal number such as 2, +2, .5 or 1.5e+06. A whole number of
// thousandths is read exactly; a finer one is rounded as FromFloat rounds it.
// The error is a predicate, to follow the number in a sentence.
func Parse(text string) (int64, error) {
	rest, negative := cutSign(text)
	whole, rest := cutDigits(rest)
	var fraction string
	if strings.HasPrefix(rest, ".") {
		fraction, rest = cutDigits(rest[1:])
	}
	exponent, ok := parseExponent(rest)
	if !ok || len(whole)+len(fraction) == 0 {
		return 0, errSyntax
	}

	// The number is digits times ten to the power of shift, in thousandths.
	all := whole + fraction
	digits := strings.TrimRight(all, "0")
	shift := exponent + 3 + int64(len(whole)-len(digits))
	switch {
	case digits == "":
		return 0, nil
	case negative:
		return 0, errNegative
	case shift < 0:
		return parseRounded(text)
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	for ; err == nil && shift > 0 && n <= Max/10; shift-- {
		n *= 10
	}
	if err != nil || shift > 0 {
		return 0, errTooLarge
	}
	return n, nil
}

// parseRounded reads a well-formed positive number by way of a double.
func parseRounded(text string) (int64, error) {
	f, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return 0, errTooLarge
	case f == 0:
		return 0, errTooSmall
	}
	return FromFloat(f)
}

// parseExponent reads "" or the likes of "e-3". Huge exponents are clamped.
func parseExponent(text string) (exponent int64, ok bool) {
	if text == "" {
		return 0, true
	}
	unsigned, _ := cutSign(text[1:])
	digits, rest := cutDigits(unsigned)
	if text[0] != 'e' && text[0] != 'E' || digits == "" || rest != "" {
		return 0, false
	}
	exponent, _ = strconv.ParseInt(text[1:], 10, 32) // Only a range error is left, and it clamps.
	return exponent, true
}

func cutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '+' || text[0] == '-') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && '0' <= text[i] && text[i] <= '9' {
		i++
	}
	return text[:i], text[i:]
}
