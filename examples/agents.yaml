agents:
  - {name: agent, count: 3, resources: "cpus:4; mem:16384; disk:50000; ports:[31000-32000]"}
