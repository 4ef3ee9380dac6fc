version: 1
about: v1 breaks cleanable in phase commit-job.
committer: v1
setup:
  tasks: 1
  files: 2
  attempts: 1
  store: hdfs
  dest: new
  reader: listing
  faults: lost-ack
  budget: 2
steps:
  - driver: mkdirs /out/_temporary/0
  - driver: launch tasks
  - t0.a0: create /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: close /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: create /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f1-a0
  - t0.a0: write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f1-a0
  - t0.a0: write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f1-a0
  - t0.a0: close /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f1-a0
  - t0.a0: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: ask to commit
  - t0.a0: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: stat /out/_temporary/0/task_1_0001_m_000000
  - t0.a0: rename /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0 /out/_temporary/0/task_1_0001_m_000000
  - driver: collect reports
  - driver: list /out/_temporary/0
  - driver: stat /out
  - driver: list /out/_temporary/0/task_1_0001_m_000000
  - driver: stat /out/part-00000-J1-f0-a0
  - driver: rename /out/_temporary/0/task_1_0001_m_000000/part-00000-J1-f0-a0 /out/part-00000-J1-f0-a0
expect:
  broken: [cleanable]
  phase: commit-job
  view: partial
