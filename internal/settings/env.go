package settings

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// reference matches ${VAR} and ${VAR:-default}, and $${...}, which stands for
// the text ${...} itself.
var reference = regexp.MustCompile(`\$?\$\{([A-Za-z_][A-Za-z0-9_]*)(:-[^}]*)?\}`)

// expand replaces references to environment variables. It works on one value
// at a time, so a variable can never change the structure of the document.
func expand(text string) (string, error) {
	var err error
	text = reference.ReplaceAllStringFunc(text, func(ref string) string {
		if strings.HasPrefix(ref, "$$") {
			return ref[1:]
		}
		name, fallback, hasFallback := strings.Cut(ref[2:len(ref)-1], ":-")
		value, set := os.LookupEnv(name)
		if hasFallback && value == "" {
			return fallback
		}
		if !set && err == nil {
			err = fmt.Errorf("the environment variable %s is not set: set it, or write ${%s:-default}", name, name)
		}
		return value
	})
	return text, err
}

// ReplaceReferences replaces each ${VAR} and $${VAR} in a text.
func ReplaceReferences(text string, with func(reference string) string) string {
	return reference.ReplaceAllStringFunc(text, with)
}

// quoteReferences prepares a document for a YAML parser, which would take the
// braces of ${VAR} inside [...] or {...} for structure. It returns the text
// with a stand-in for each reference, and the function that puts them back in
// a parsed value.
func quoteReferences(document string) (string, func(string) string) {
	var pairs []string
	document = reference.ReplaceAllStringFunc(document, func(ref string) string {
		if strings.Contains(ref, "\n") {
			return ref
		}
		standIn := fmt.Sprintf("\ue000%d\ue001", len(pairs)) // private-use characters
		pairs = append(pairs, standIn, ref)
		return standIn
	})
	return document, strings.NewReplacer(pairs...).Replace
}
