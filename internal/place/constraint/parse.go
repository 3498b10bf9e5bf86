package constraint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// maxListBytes bounds the text of a list of constraints.
const maxListBytes = 1 << 20

var (
	escaper   = strings.NewReplacer(",", `\,`, ":", `\:`)
	unescaper = strings.NewReplacer(`\,`, ",", `\:`, ":")
)

// Parse reads a list of constraints: either text such as
// "rack:MAX_PER:2, hostname:UNIQUE", or a JSON array of what ParseJSON reads.
func Parse(text string) ([]*Rule, error) {
	if len(text) > maxListBytes {
		return nil, fmt.Errorf("constraints: the text is past the limit of %d bytes", maxListBytes)
	}
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if text == "" {
		return nil, nil
	}
	if text[0] == '[' || text[0] == '{' {
		return parseJSONList([]byte(text))
	}
	var rules []*Rule
	for _, item := range splitList(text) {
		if strings.TrimSpace(item) == "" {
			continue
		}
		rule, err := parseItem(item)
		if err != nil {
			return nil, fmt.Errorf("constraint %.80q: %w", strings.TrimSpace(item), err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

// ParseOne is Parse for text that holds exactly one constraint.
func ParseOne(text string) (*Rule, error) {
	rules, err := Parse(text)
	if err != nil {
		return nil, err
	}
	if len(rules) != 1 {
		return nil, fmt.Errorf("constraint %.80q: expected one constraint, found %d", text, len(rules))
	}
	return rules[0], nil
}

// splitList cuts text at each comma or line end that is neither escaped nor inside
// brackets or braces, where it belongs to a range, a set or a regular expression.
func splitList(text string) []string {
	var items []string
	lastBracket := strings.LastIndexByte(text, ']')
	lastBrace := strings.LastIndexByte(text, '}')
	begin := 0
	for i := 0; i < len(text); i++ {
		switch {
		case i > 0 && text[i-1] == '\\':
			// An escaped character has no special meaning.
		case text[i] == '[' && i < lastBracket:
			i += strings.IndexByte(text[i:], ']')
		case text[i] == '{' && i < lastBrace:
			i += strings.IndexByte(text[i:], '}')
		case text[i] == ',' || text[i] == '\n' || text[i] == '\r':
			items = append(items, text[begin:i])
			begin = i + 1
		}
	}
	return append(items, text[begin:])
}

func parseItem(item string) (*Rule, error) {
	field, rest, found := cutAtColon(item)
	if !found {
		return nil, errors.New("expected FIELD:OPERATOR or FIELD:OPERATOR:VALUE, as in rack:MAX_PER:2")
	}
	operator, operand, _ := cutAtColon(rest)
	clean := func(part string) string { return unescaper.Replace(strings.TrimSpace(part)) }
	return New(clean(field), Operator(clean(operator)), clean(operand))
}

// cutAtColon is strings.Cut at the first colon that is not escaped.
func cutAtColon(text string) (before, after string, found bool) {
	for i := range len(text) {
		if text[i] == ':' && (i == 0 || text[i-1] != '\\') {
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

// format is the inverse of parseItem. It escapes an operand only if Parse would misread it.
func format(field string, operator Operator, operand string) string {
	text := escaper.Replace(field) + ":" + string(operator)
	if operand == "" {
		return text
	}
	if len(splitList(operand)) > 1 || unescaper.Replace(operand) != operand {
		operand = escaper.Replace(operand)
	}
	return text + ":" + operand
}

// parseJSONList reads an array of constraints, or one constraint on its own.
func parseJSONList(data []byte) ([]*Rule, error) {
	items := []json.RawMessage{data}
	if data[0] == '[' && !isOneConstraint(data) {
		items = nil
		if err := json.Unmarshal(data, &items); err != nil {
			return nil, fmt.Errorf("constraints %.80q: %w", data, err)
		}
	}
	var rules []*Rule
	for _, item := range items {
		rule, err := ParseJSON(item)
		if err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

// isOneConstraint tells ["rack","UNIQUE"] from ["rack:UNIQUE","hostname:UNIQUE"].
func isOneConstraint(data []byte) bool {
	var parts []string
	return json.Unmarshal(data, &parts) == nil && len(parts) > 1 && !strings.Contains(parts[1], ":")
}

// ParseJSON reads one constraint as Marathon writes it for an app, which is an
// array of strings, or for a pod, which is an object. It also reads a string
// that holds the text form.
func ParseJSON(data []byte) (*Rule, error) {
	var text string
	if json.Unmarshal(data, &text) == nil {
		return ParseOne(text)
	}
	rule, err := parseMarathon(bytes.TrimSpace(data))
	if err != nil {
		return nil, fmt.Errorf("constraint %.80q: %w", data, err)
	}
	return rule, nil
}

func parseMarathon(data []byte) (*Rule, error) {
	if bytes.HasPrefix(data, []byte("{")) {
		return parsePodConstraint(data)
	}
	var parts []string
	if json.Unmarshal(data, &parts) != nil || len(parts) < 2 || len(parts) > 3 {
		return nil, errors.New("expected an array of two or three strings: a field, an operator and perhaps a value")
	}
	parts = append(parts, "")
	return New(parts[0], Operator(parts[1]), parts[2])
}

func parsePodConstraint(data []byte) (*Rule, error) {
	var object map[string]string
	if json.Unmarshal(data, &object) != nil {
		return nil, errors.New("expected an object with the strings fieldName, operator and perhaps value")
	}
	field, operator, operand := object["fieldName"], object["operator"], object["value"]
	for key := range object {
		if key != "fieldName" && key != "operator" && key != "value" {
			return nil, errors.New("it has a key other than fieldName, operator and value")
		}
	}
	return New(field, Operator(operator), operand)
}
