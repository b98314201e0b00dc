# A noisy wave through the operator of smooth.go.
pipeline:
  transforms:
    - name: wave
      type: GenerateRecords
      config:
        rate: 20
        fields: {level: sin(t) + 0.3 * normal()}
    - {name: calm, type: Smooth, input: wave, config: {field: level}}
    - {name: screen, type: WriteToTerminal, input: calm}
