package addr

import "github.com/hashicorp/hcl/v2"

// Move is a moved block, with absolute addresses.
type Move struct {
	From, To Address
	At       hcl.Range
}

// MovesAll reports whether the block moves every instance and keeps their keys.
func (m *Move) MovesAll() bool { return m.From.Last().Key == "" && m.To.Last().Key == "" }

// Moves holds moved blocks by the address that they move from.
type Moves map[string]*Move

// Add records a move.
func (ms Moves) Add(m *Move) { ms[m.From.String()] = m }

// Apply follows chains of moves, and returns the blocks that it used.
func (ms Moves) Apply(address Address) (Address, []*Move) {
	var used []*Move
	if len(ms) == 0 {
		return address, nil
	}
	seen := map[*Move]bool{}
	for {
		move, next := ms.applyOne(address, seen)
		if move == nil {
			return address, used
		}
		seen[move] = true
		address, used = next, append(used, move)
	}
}

// applyOne applies the most specific move that has not been used.
func (ms Moves) applyOne(address Address, seen map[*Move]bool) (*Move, Address) {
	for n := len(address); n > 0; n-- {
		prefix, rest := address[:n], address[n:]
		if move := ms[prefix.String()]; move != nil && !seen[move] {
			return move, move.To.Join(rest...)
		}
		if move := ms[prefix.WithKey("").String()]; move != nil && !seen[move] && move.MovesAll() {
			return move, move.To.WithKey(prefix.Last().Key).Join(rest...)
		}
	}
	return nil, nil
}
