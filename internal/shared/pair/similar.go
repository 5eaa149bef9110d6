package pair

// Similarity is the share of two multisets' items that both have, from 0 to 1.
func Similarity(a, b map[string]int) float64 {
	shared, total := 0, 0
	for item, count := range a {
		shared, total = shared+min(count, b[item]), total+count
	}
	for _, count := range b {
		total += count
	}
	return 2 * float64(shared) / float64(max(total, 1))
}
