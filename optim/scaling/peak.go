package scaling

// peak is the highest of the last span needs. It keeps only those that nothing
// later has reached, so they fall from first to last.
type peak struct {
	span, now int64
	needs     []need
	first     int
}

type need struct {
	at       int64
	replicas int
}

// add takes the next need, and returns the highest.
func (p *peak) add(replicas int) int {
	if p.now++; p.span == 1 {
		return replicas
	}
	end := len(p.needs)
	for end > p.first && p.needs[end-1].replicas <= replicas {
		end--
	}
	for p.first < end && p.now-p.needs[p.first].at >= p.span {
		p.first++
	}
	if p.first > end/2 {
		end, p.first = copy(p.needs, p.needs[p.first:end]), 0
	}
	p.needs = append(p.needs[:end], need{p.now, replicas})
	return p.needs[p.first].replicas
}
