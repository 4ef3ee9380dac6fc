version: 1
about: v1 breaks durable in phase done.
committer: v1
setup:
  tasks: 1
  files: 1
  attempts: 1
  store: local
  dest: overwrite
  reader: listing
  faults: power
steps:
  - driver: list /out
  - driver: delete /out/_SUCCESS
  - driver: delete /out/old-0
  - driver: delete /out/old-1
  - driver: delete /out
  - driver: mkdirs /out/_temporary/0
  - driver: launch tasks
  - t0.a0: create /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: mkdirs /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: create /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: close /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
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
  - driver: delete /out/_temporary
  - driver: list /out/_temporary
  - driver: list /out/_temporary/0
  - driver: list /out/_temporary/0/_temporary
  - driver: delete /out/_temporary/0/_temporary
  - driver: list /out/_temporary/0/task_1_0001_m_000000
  - driver: delete /out/_temporary/0/task_1_0001_m_000000
  - driver: delete /out/_temporary/0
  - driver: delete /out/_temporary
  - driver: create /out/_SUCCESS
  - driver: close /out/_SUCCESS
  - driver: report success
  - machine: power fails and loses delete /out; data of /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0 (2)
expect:
  broken: [durable]
  phase: done
  view: partial
