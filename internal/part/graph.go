package part

import "github.com/driftfront/driftfront/operators"

// Sorted returns the nodes with each after its inputs.
func (g Graph) Sorted() (order []Node) {
	unvisited := map[string]Node{}
	for _, n := range g.Nodes {
		unvisited[n.ID] = n
	}
	var visit func(id string)
	visit = func(id string) {
		if n, ok := unvisited[id]; ok {
			delete(unvisited, id)
			for _, t := range n.Inputs {
				visit(t.ID)
			}
			order = append(order, n)
		}
	}
	for _, n := range g.Nodes {
		visit(n.ID)
	}
	return order
}

// Fed reports whether a transform can run with so many inputs.
func (p *Part) Fed(inputs int) bool {
	return inputs == p.Ports.Inputs || p.Ports.Inputs == operators.Any && (inputs > 0 || p.Optimize != nil)
}
