package yarnhttp

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// minSecretBytes is the length below which a secret could be guessed.
const minSecretBytes = 16

// A Token lets whoever knows its secret act as its user. A request carries the
// secret as a bearer token, or as the password of basic authentication.
type Token struct {
	// User may have several tokens.
	User string
	// Secret is at least 16 printable ASCII characters, with no spaces.
	Secret string
}

// SetTokens replaces the handler's tokens, from the next request on. With none,
// nobody is let in: a handler that has had tokens never believes a name without one.
// After an error the tokens are as they were.
func (h *Handler) SetTokens(tokens []Token) error {
	if h == nil || h.store == nil {
		return errNotMade
	}
	users, err := indexTokens(tokens)
	if err != nil {
		return fmt.Errorf("yarnhttp: %w", err)
	}
	h.users.Store(&users)
	return nil
}

// ParseTokens reads a file of tokens. Each line is a user and a secret, with
// spaces between them. A # that starts a word begins a comment. An error gives
// the line, and never quotes it.
func ParseTokens(text string) ([]Token, error) {
	var tokens []Token
	users := usersByToken{}
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		number++
		words := wordsBeforeComment(line)
		if len(words) == 0 {
			continue
		}
		if len(words) != 2 {
			return nil, fmt.Errorf("line %d: expected two words, a user and then a token, and found %d", number, len(words))
		}
		token := Token{User: words[0], Secret: words[1]}
		if strings.ContainsAny(token.User, `:,;="`) {
			return nil, fmt.Errorf("line %d: write the user and the token with only spaces between them, and no quotes", number)
		}
		if err := users.add(token); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		tokens = append(tokens, token)
	}
	if len(tokens) == 0 {
		return nil, errors.New("there are no tokens; write a user and a token on each line")
	}
	return tokens, nil
}

func wordsBeforeComment(line string) []string {
	words := strings.Fields(line)
	for i, word := range words {
		if strings.HasPrefix(word, "#") {
			return words[:i]
		}
	}
	return words
}

// A usersByToken is keyed by a hash of the secret, so the time that a look-up
// takes says nothing about how much of a guess was right.
type usersByToken map[[sha256.Size]byte]string

func indexTokens(tokens []Token) (usersByToken, error) {
	users := usersByToken{}
	for i, token := range tokens {
		if err := users.add(token); err != nil {
			return nil, fmt.Errorf("token %d: %w", i, err)
		}
	}
	return users, nil
}

func (u usersByToken) add(token Token) error {
	if err := checkUserName(token.User); err != nil {
		return err
	}
	if len(token.Secret) < minSecretBytes {
		return fmt.Errorf("a token needs at least %d characters; make one with: openssl rand -hex 16", minSecretBytes)
	}
	if strings.ContainsFunc(token.Secret, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("a token must be printable ASCII, with no spaces")
	}
	if _, isTaken := u.lookUp(token.Secret); isTaken {
		return errors.New("the same token is given twice")
	}
	u[sha256.Sum256([]byte(token.Secret))] = token.User
	return nil
}

func (u usersByToken) lookUp(secret string) (user string, isKnown bool) {
	user, isKnown = u[sha256.Sum256([]byte(secret))]
	return user, isKnown
}

func checkUserName(user string) error {
	if user == "" || len(user) > maxUserBytes {
		return fmt.Errorf("a user's name must have from 1 to %d bytes", maxUserBytes)
	}
	if !utf8.ValidString(user) || strings.ContainsFunc(user, unicode.IsControl) {
		return errors.New("a user's name must be UTF-8 text with no control characters")
	}
	return nil
}
