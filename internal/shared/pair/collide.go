package pair

// Collisions maps each item of head that newly shares its key with another to
// that other. An item that held the key in base is never the newcomer; among
// several new ones, the first is spared. Remaining items are those of base that
// the apply leaves in place, and that so still hold their keys.
func Collisions[T, K comparable](pairs []Pair[T], remaining []T, key func(T) (K, bool)) map[T]T {
	var none T
	holders := map[K]T{}
	var newcomers []Pair[T]
	for _, p := range pairs {
		if p.After == none {
			continue
		}
		now, ok := key(p.After)
		if !ok {
			continue
		}
		if p.Before != none {
			if was, ok := key(p.Before); ok && was == now {
				if holders[now] == none {
					holders[now] = p.After
				}
				continue
			}
		}
		newcomers = append(newcomers, p)
	}
	for _, item := range remaining {
		if held, ok := key(item); ok && holders[held] == none {
			holders[held] = item
		}
	}
	collisions := map[T]T{}
	for _, p := range newcomers {
		now, _ := key(p.After)
		if holder := holders[now]; holder != none {
			collisions[p.After] = holder
		} else {
			holders[now] = p.After
		}
	}
	return collisions
}
