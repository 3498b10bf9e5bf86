# Six agents in three racks, and more work than they can take.
agents:
  - {name: a, count: 2, resources: "cpus:8; mem:32Gi", attributes: {rack: r1}}
  - {name: b, count: 2, resources: "cpus:8; mem:32Gi", attributes: {rack: r2}}
  - {name: gpu, count: 2, resources: "cpus:16; mem:64Gi; gpus:4", attributes: {rack: r3}}
tasks:
  - {name: web, need: "cpus:2; mem:4Gi", count: 6, constraints: ["rack:GROUP_BY"]}
  - {name: train, need: "cpus:4; mem:16Gi; gpus:2", count: 4, gang: true, constraints: ["rack:CLUSTER"]}
  - {name: cache, need: "cpus:1; mem:12Gi", count: 4, constraints: ["rack:MAX_PER:1"], priority: 1}
  - {name: tune, need: "cpus:2; mem:8Gi; gpus:1", priority: 2}
