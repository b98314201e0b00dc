package operators

func init() {
	Register("Map", "Computes fields by expression.", Map{})
	Register("Filter", "Passes the records that meet a condition.", Filter{})
}
