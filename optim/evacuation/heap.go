package evacuation

// heap gives the node with the least key first. container/heap would allocate for
// each entry, in the search's innermost loop.
type heap []keyed

type keyed struct {
	key  int64
	node int32
}

func (h *heap) push(key int64, node int32) {
	q := append(*h, keyed{})
	i := len(q) - 1
	for ; i > 0 && q[(i-1)/2].key > key; i = (i - 1) / 2 {
		q[i] = q[(i-1)/2]
	}
	q[i], *h = keyed{key, node}, q
}

func (h *heap) pop() (key int64, node int32) {
	q := *h
	top, n := q[0], len(q)-1
	i, last := 0, q[n]
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && q[child+1].key < q[child].key {
			child++
		}
		if q[child].key >= last.key {
			break
		}
		q[i] = q[child]
	}
	q[i], *h = last, q[:n]
	return top.key, top.node
}
