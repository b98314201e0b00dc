# A neural network in Python listens to two machines. Machine 1 begins to rattle
# after ten seconds, while the size of its vibration stays the same.
name: network
pipeline:
  transforms:
    - name: readings
      type: GenerateRecords
      config:
        count: 4000
        rate: 200
        fields:
          machine: i % 2
          vibration: "sin(t * (machine == 1 && t >= 10 ? 170 : 20)) + 0.1 * normal()"
    - name: windows
      type: Aggregate
      input: readings
      config:
        window: {count: 100}
        group_by: [machine]
        fields: {readings: list(vibration), until: last($time)}
    - name: listen
      type: Program
      input: windows
      config: {command: [python3, network.py]}
    - name: alarms
      type: Filter
      input: listen
      config: {keep: rattle > 0.5}
    - {name: out, type: WriteToJson, input: alarms, config: {path: "-"}}
