package events

import "testing"

func TestAServiceTimeMayBeInMinutesAsInAListOfStops(t *testing.T) {
	const add = `{"event": "add", "stop": "Inn", "lat": 52, "lon": 5, "service_min": 1.5`
	if e, err := Decode([]byte(add + "}")); err != nil || *e.ServiceSeconds != 90 {
		t.Errorf("got %+v, %v", e, err)
	}
	if _, err := Decode([]byte(add + `, "serviceSeconds": 10}`)); err == nil {
		t.Error("two service times were accepted")
	}
}
