name: relays
pipeline:
  transforms:
    - {name: time, type: GenerateTicks, config: {count: 5}}
    - name: plan
      type: Optimize
      input: time
      config:
        problem: {type: relay, relays: 3}
        algorithm: {type: climber, stride: 0.01}
        mode: replay
        settle: 2000
    - {name: screen, type: WriteToTerminal, input: plan}
