# The example of "Dominant Resource Fairness" (Ghodsi and others, NSDI 2011).
# Memory is in MB.
agents:
  - resources: cpus:9; mem:18432
frameworks:
  - name: A
    task: cpus:1; mem:4096
  - name: B
    task: cpus:3; mem:1024
