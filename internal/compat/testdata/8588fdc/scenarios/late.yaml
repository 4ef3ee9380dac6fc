version: 1
about: v1 breaks tidy in phase done.
committer: v1
setup:
  tasks: 1
  files: 1
  attempts: 2
  store: hdfs
  dest: new
  reader: listing
  faults: late
steps:
  - driver: mkdirs /out/_temporary/0
  - driver: launch tasks
  - t0.a0: create /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: close /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: ask to commit
  - t0.a0: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: stat /out/_temporary/0/task_1_0001_m_000000
  - t0.a0: rename /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0 /out/_temporary/0/task_1_0001_m_000000
  - t0.a1: late at create /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0-a1
  - t0.a1: delete /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1
  - driver: collect reports
  - driver: list /out/_temporary/0
  - driver: stat /out
  - driver: list /out/_temporary/0/task_1_0001_m_000000
  - driver: stat /out/part-00000-J1-f0-a0
  - driver: rename /out/_temporary/0/task_1_0001_m_000000/part-00000-J1-f0-a0 /out/part-00000-J1-f0-a0
  - driver: delete /out/_temporary
  - driver: create /out/_SUCCESS
  - driver: close /out/_SUCCESS
  - driver: report success
  - t0.a1: land create /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0-a1
expect:
  broken: [tidy]
  phase: done
  view: new
