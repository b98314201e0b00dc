package evacuation_test

import (
	"fmt"
	"log"

	"github.com/driftfront/driftfront/optim"
	"github.com/driftfront/driftfront/optim/evacuation"
)

func Example() {
	problem, err := evacuation.New(evacuation.Building{
		Rooms: []evacuation.Room{{Name: "Hall", Occupants: 100}},
		Exits: []evacuation.Exit{{Name: "Street"}, {Name: "Yard"}},
		Passages: []evacuation.Passage{
			{From: "Hall", To: "Street", Length: 12, Capacity: 1},
			{From: "Hall", To: "Yard", Length: 36, Capacity: 1},
		},
	}, evacuation.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	search := evacuation.NewSearch(problem, optim.Options{Seed: 1})
	if _, err := search.Step(optim.Budget{Evaluations: 100}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(search.Front(0).Objectives[0][0], "s through both doors")

	if err := search.Apply([]optim.Change{evacuation.Event{Action: evacuation.Close, Exit: "Yard"}}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(search.Front(0).Objectives[0][0], "s through one")
	// Output:
	// 69 s through both doors
	// 109 s through one
}
