package config

import (
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/helmguard/helmguard/internal/shared/source"
)

// HCL's parser holds about a hundred bytes for each token, and recurses once
// for each level, so these are checked before it runs.
const (
	// MaxFileSize is the largest configuration, template or data file.
	MaxFileSize    = 4 << 20
	maxPunctuation = 1_000_000
	maxNesting     = 1000
)

// ErrTooLarge is the limit that a file of more than [MaxFileSize] exceeds.
var ErrTooLarge = source.Limit("the file is larger than the limit of %d MiB", MaxFileSize>>20)

type lexer func(text []byte, filename string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// exceededLimit returns the limit that text exceeds, or nil.
// Without a lexer, nesting is not checked.
func exceededLimit(text []byte, lex lexer) error {
	if len(text) > MaxFileSize {
		return ErrTooLarge
	}
	punctuation, openers := 0, 0
	for _, b := range text {
		switch {
		case b == '(', b == '[', b == '{', b == '!', b == '-', b == '?':
			openers++
			punctuation++
		case b != ' ' && b < utf8.RuneSelf && !isAlphanumeric(b):
			punctuation++
		}
	}
	if punctuation > maxPunctuation {
		return source.Limit("the file has more than the limit of %d punctuation marks and line ends", maxPunctuation)
	}
	if openers > maxNesting && lex != nil {
		if tokens, _ := lex(text, "", hcl.InitialPos); nesting(tokens) > maxNesting {
			return source.Limit("the file nests deeper than the limit of %d levels", maxNesting)
		}
	}
	return nil
}

func isAlphanumeric(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// nesting returns how deep the parser would recurse. Brackets count, and so do
// template directives and the operators that take the rest as their operand.
func nesting(tokens hclsyntax.Tokens) int {
	starts := []int{0}
	depth, deepest, directives := 0, 0, 0
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen,
			hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
			starts = append(starts, depth)
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if last := len(starts) - 1; last > 0 {
				depth, starts = starts[last]-1, starts[:last]
			}
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion:
			depth++
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			depth = starts[len(starts)-1]
		case hclsyntax.TokenIdent:
			if i > 0 && tokens[i-1].Type == hclsyntax.TokenTemplateControl {
				directives = max(0, directives+directiveDepth[string(token.Bytes)])
			}
		default:
		}
		deepest = max(deepest, depth+directives)
	}
	return deepest
}

var directiveDepth = map[string]int{"if": 1, "for": 1, "endif": -1, "endfor": -1}
