package operators

func init() {
	Register("Map", "Computes fields by expression.", Map{})
	Register("Filter", "Passes the records that meet a condition.", Filter{})
	Register("LookUp", "Adds to each record what a SQL table has for its key.", LookUp{})
	Register("WriteToSql", "Writes records to a SQL table, and passes them on once committed.", WriteToSql{})
}
