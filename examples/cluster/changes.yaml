# One zone is lost and two agents are added, while a new framework arrives.
lose: ["@zone:IS:east-b"]
agents:
  - name: spare
    count: 2
    resources: cpus:16; mem:64Gi; disk:100Gi; ports:[31000-32000]
roles:
  - name: ml
    limits: cpus:40
frameworks:
  - name: notebooks
    role: ml
    task: cpus:4; mem:8Gi
    tasks: 12
