version: 1
about: v1 breaks complete in phase done.
committer: v1
setup:
  tasks: 1
  files: 1
  attempts: 1
  store: hdfs
  dest: new
  reader: listing
  faults: restart
  budget: 2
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
  - driver: restart
  - driver2: restart
  - driver3: start
  - driver3: mkdirs /out/_temporary/2
  - driver3: stat /out/_temporary/1/task_1_0001_m_000000
  - driver3: launch tasks
  - driver3: collect reports
  - driver3: list /out/_temporary/2
  - driver3: delete /out/_temporary
  - driver3: create /out/_SUCCESS
  - driver3: close /out/_SUCCESS
  - driver3: report success
expect:
  broken: [complete]
  phase: done
  view: old
