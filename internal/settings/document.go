package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Parse reads one YAML document, in which ${VAR} may stand anywhere.
func Parse(document string) (*yaml.Node, error) {
	root, err := ParseDocument(document)
	if err != nil || root.IsZero() {
		return root, err
	}
	return root.Content[0], nil
}

// ParseDocument is Parse that keeps the document's own node, with its comments.
func ParseDocument(document string) (*yaml.Node, error) {
	document, restore := quoteReferences(document)
	var root, extra yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(document))
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return &yaml.Node{}, nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&extra); !errors.Is(err, io.EOF) && (err != nil || !isNull(extra.Content[0])) {
		return nil, cmp.Or(err, fmt.Errorf("line %d: a second document begins here, and only one is allowed", extra.Line))
	}
	visit(&root, func(n *yaml.Node) {
		n.Value, n.HeadComment, n.LineComment, n.FootComment = restore(n.Value), restore(n.HeadComment), restore(n.LineComment), restore(n.FootComment)
	})
	return &root, nil
}

func visit(n *yaml.Node, f func(*yaml.Node)) {
	f(n)
	for _, child := range n.Content {
		visit(child, f)
	}
}

// Text returns a node for text from the command line, to be taken as it is.
func Text(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: reference.ReplaceAllString(text, "$$$0")}
}

// Value returns the node for the VALUE of a KEY=VALUE: YAML if it starts with a
// bracket, a brace or a quote, else text.
func Value(text string) (*yaml.Node, error) {
	if text == "" || text == "null" {
		return &yaml.Node{}, nil
	}
	if !strings.ContainsAny(text[:1], `[{"'`) {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}, nil
	}
	n, err := Parse(text)
	if err == nil {
		visit(n, func(n *yaml.Node) { n.Line = 0 })
	}
	return n, err
}

// With returns a copy of n that has value under the path of keys. What n shares
// with other parts of its document, through an anchor, is left as it is.
func With(n *yaml.Node, path []string, value *yaml.Node) *yaml.Node {
	if len(path) == 0 {
		return value
	}
	n = resolve(n)
	mapping := &yaml.Node{Kind: yaml.MappingNode, Line: n.Line}
	if n.Kind == yaml.ScalarNode && !isNull(n) { // a choice by its name alone
		mapping.Content = []*yaml.Node{Text("type"), n}
	} else if n.Kind == yaml.MappingNode {
		mapping.Content = slices.Clone(n.Content)
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == path[0] {
			mapping.Content[i+1] = With(mapping.Content[i+1], path[1:], value)
			return mapping
		}
	}
	mapping.Content = append(mapping.Content, Text(path[0]), With(&yaml.Node{}, path[1:], value))
	return mapping
}
