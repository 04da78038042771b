package compile

// PassNames returns those in the table, in order.
func PassNames() (names []string) {
	for _, pass := range passes {
		names = append(names, pass.name)
	}
	return names
}
