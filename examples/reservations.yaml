# A night on a small cluster. Try:
#   allot plan examples/reservations.yaml --suggest --svg plan.svg
capacity: {memory: 262144, vcores: 64, gpus: 8}
max_container: {memory: 32768, vcores: 8}
step_ms: 1m
now_ms: 2027-01-15T17:00:00Z
policy: {instantaneous_pct: 75, average_pct: 40, window_ms: 12h}

submissions:
  # Half an hour of backup, every four hours.
  - user: ops
    definition:
      reservation-name: backup
      arrival: 2027-01-15T18:00:00Z
      deadline: 2027-01-15T19:00:00Z
      period: 4h
      reservation-requests:
        reservation-request-interpreter: 1
        reservation-request:
          - {capability: {memory: 8192, vCores: 2}, num-containers: 8, min-concurrency: 8, duration: 30m}

  # Four workers that must start together.
  - user: ml
    definition:
      reservation-name: training
      arrival: 2027-01-15T19:00:00Z
      deadline: 2027-01-16T02:00:00Z
      reservation-requests:
        reservation-request-interpreter: 1
        reservation-request:
          - {capability: {memory: 32768, vCores: 6, gpus: 1}, num-containers: 4, min-concurrency: 4, duration: 4h}

  # Extract, join and publish, back to back.
  - user: data
    definition:
      reservation-name: pipeline
      arrival: 2027-01-15T20:00:00Z
      deadline: 2027-01-16T06:00:00Z
      reservation-requests:
        reservation-request-interpreter: 3
        reservation-request:
          - {capability: {memory: 2048, vCores: 1}, num-containers: 80, min-concurrency: 1, duration: 45m}
          - {capability: {memory: 16384, vCores: 4}, num-containers: 8, min-concurrency: 8, duration: 90m}
          - {capability: {memory: 4096, vCores: 2}, num-containers: 4, min-concurrency: 4, duration: 1h}

  # Either way will do: on cpus alone, or sooner with gpus. The plan takes the cheaper.
  - user: video
    definition:
      reservation-name: transcode
      arrival: 2027-01-15T18:00:00Z
      deadline: 2027-01-16T00:00:00Z
      reservation-requests:
        reservation-request-interpreter: 0
        reservation-request:
          - {capability: {memory: 4096, vCores: 4}, num-containers: 24, min-concurrency: 1, duration: 1h}
          - {capability: {memory: 8192, vCores: 4, gpus: 1}, num-containers: 6, min-concurrency: 2, duration: 90m}

  # Too few gpus are free in time.
  - user: research
    definition:
      reservation-name: sweep
      arrival: 2027-01-15T20:00:00Z
      deadline: 2027-01-16T00:00:00Z
      reservation-requests:
        reservation-request-interpreter: 1
        reservation-request:
          - {capability: {memory: 8192, vCores: 2, gpus: 1}, num-containers: 6, min-concurrency: 6, duration: 2h}

  # There is room, but this user has had their share of the night.
  - user: ml
    definition:
      reservation-name: evaluation
      arrival: 2027-01-16T01:00:00Z
      deadline: 2027-01-16T06:00:00Z
      reservation-requests:
        reservation-request-interpreter: 1
        reservation-request:
          - {capability: {memory: 8192, vCores: 2, gpus: 1}, num-containers: 6, min-concurrency: 6, duration: 4h}
