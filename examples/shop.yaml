name: shop    # the framework's; also its role, by default
tasks:
  - {name: web, count: 3, need: "cpus:0.5; mem:128; ports:1", command: "./serve $PORT0", env: {MODE: live}, health: {http: /}}
  - {name: db, need: "cpus:2; mem:4Gi", command: ./db, volumes: [{path: data, size: 10Gi}]}
