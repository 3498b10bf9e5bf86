# Tasks alone, for agents that come from --offers or --from.
tasks:
  - {name: api, need: "cpus:1; mem:512", count: 2, constraints: ["hostname:UNIQUE"]}
  - {name: worker, need: "cpus:500m; mem:256", count: 4}
