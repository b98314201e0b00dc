package route

import "github.com/driftfront/driftfront/optim"

// Space implements optim.Searchable, so that the general algorithms can search
// for tours.
func (p *Problem) Space() optim.Space {
	stops := make([]int, p.Stops())
	for i := range stops {
		stops[i] = i
	}
	return optim.Space{Permutation: stops, Cyclic: true}
}

// Describe implements optim.Describer: it gives the model's details of the
// recommended tour, or the proof that there is no tour.
func (p *Problem) Describe(front optim.Front) map[string]any {
	if front.Recommended < 0 {
		if proof := p.disproveTour(); proof != nil {
			return map[string]any{"reason": proof.Error(), "unreachable": proof.stops}
		}
		return nil
	}
	if p.def.Model == nil {
		return nil
	}
	var tour []int
	for _, stop := range front.Variables[front.Recommended] {
		tour = append(tour, int(stop))
	}
	return p.def.Model.Details(tour)
}
