# A problem that a Python script evaluates. Type load=8000 and Enter to change
# it; Ctrl-D ends the job.
name: beam
pipeline:
  transforms:
    - {name: loads, type: ReadFromKeyboard, config: {format: parameters}}
    - name: design
      type: Optimize
      input: loads
      config:
        problem:
          type: program
          command: [python3, beam.py]
          timeout: 10s
          variables:
            - {name: width, min: 0.02, max: 0.1}
            - {name: height, min: 0.02, max: 0.2}
          parameters: {load: 5000}
          objectives: [mass, deflection]
    - {name: screen, type: WriteToTerminal, input: design}
