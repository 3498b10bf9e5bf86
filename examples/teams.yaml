# Three teams share 24 agents. The shop arrives late, and finds its guarantee
# held back for it.
agents:
  - name: general
    count: 20
    resources: cpus:16; mem:65536; ports:[31000-31099]
  - name: gpu
    count: 4
    resources: cpus:32; mem:131072; gpus:4; ports:[31000-31099]
roles:
  - name: web
    guarantees: cpus:80; mem:163840
  - name: data
    weight: 2
  - name: ci
    limits: cpus:24
frameworks:
  - name: shop
    role: web
    task: cpus:2; mem:4096; ports:1
    tasks: 40
    start: 10
    capabilities: [GPU_RESOURCES] # so that it may use those agents too
  - name: etl
    role: data/etl
    task: cpus:2; mem:8192
  - name: training
    role: data/ml
    task: cpus:4; mem:16384; gpus:1
    tasks: 20
  - name: builds
    role: ci
    task: cpus:4; mem:8192
    tasks: 50
