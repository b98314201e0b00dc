package route

// plan is the work of one round.
type plan struct {
	tasks []task
	// The entries in region, or all if it is nil, are explored in parts.
	region []int
	parts  int
}

// plan returns the next round. No lane or part comes twice in it. Both take turns
// across rounds, and the two kinds of task alternate, so that rounds cut short
// starve nothing.
func (s *search) plan() *plan {
	size := max(tasksPerRound, 4*len(s.workers))
	p := &plan{tasks: make([]task, 0, size)}
	if s.exhaustive {
		for i := s.enumerated; len(p.tasks) < size && !s.coversAllOrders(i); i++ {
			p.tasks = append(p.tasks, task{kind: enumerating, index: i})
		}
		return p
	}
	lanes := make([]int, len(s.lanes))
	for i, l := range s.lanes {
		lanes[i] = (s.nextLane + i) % len(lanes)
		if l.built < len(l.tour) && len(p.tasks) < size {
			p.tasks = append(p.tasks, task{kind: climbing, index: i})
		}
	}
	if len(p.tasks) > 0 {
		return p
	}
	entries := len(s.archive.Entries())
	if s.focused() {
		p.region, lanes = s.focus()
		entries = len(p.region)
	}
	p.parts = min(size-min(int(s.climbShare()*float64(size)), len(lanes)), entries)
	climbs := min(size-p.parts, len(lanes))
	size = climbs + p.parts
	phase, part := int(s.tasksRun%int64(size)), s.nextPart
	for i := range size {
		if (phase+i)*climbs%size < climbs {
			p.tasks, lanes = append(p.tasks, task{kind: climbing, index: lanes[0]}), lanes[1:]
		} else {
			p.tasks, part = append(p.tasks, task{kind: exploring, index: part % p.parts}), part+1
		}
	}
	return p
}

func (s *search) coversAllOrders(blocks int) bool {
	return blocks*ordersPerTask(len(s.typical)) >= orders(s.problem.def.Stops)
}

// climbShare is the share of tasks that go to the lanes. Exploring around poor
// tours is wasted, so lanes get more while they still improve.
func (s *search) climbShare() float64 {
	const (
		leastShare = 0.25
		shareSlope = 0.5
		mostShare  = 0.8
	)
	return min(leastShare+shareSlope*s.climbing, mostShare)
}
