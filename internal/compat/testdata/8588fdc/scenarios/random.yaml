version: 1
about: v2 breaks hidden in phase tasks.
committer: v2
setup:
  tasks: 3
  files: 2
  attempts: 2
  store: hdfs
  dest: new
  reader: listing
  faults: kill
steps:
  - driver: mkdirs /out/_temporary/0
  - driver: launch tasks
  - t1.a1: create /out/_temporary/0/_temporary/attempt_1_0001_m_000001_1/part-00001-J1-f0-a1
  - t1.a1: write /out/_temporary/0/_temporary/attempt_1_0001_m_000001_1/part-00001-J1-f0-a1
  - t1.a1: write /out/_temporary/0/_temporary/attempt_1_0001_m_000001_1/part-00001-J1-f0-a1
  - t1.a1: close /out/_temporary/0/_temporary/attempt_1_0001_m_000001_1/part-00001-J1-f0-a1
  - t1.a1: create /out/_temporary/0/_temporary/attempt_1_0001_m_000001_1/part-00001-J1-f1-a1
  - t1.a1: write /out/_temporary/0/_temporary/attempt_1_0001_m_000001_1/part-00001-J1-f1-a1
  - t1.a1: write /out/_temporary/0/_temporary/attempt_1_0001_m_000001_1/part-00001-J1-f1-a1
  - t1.a1: close /out/_temporary/0/_temporary/attempt_1_0001_m_000001_1/part-00001-J1-f1-a1
  - t1.a1: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000001_1
  - t1.a1: ask to commit
  - t1.a1: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000001_1
  - t1.a1: stat /out
  - t1.a1: list /out/_temporary/0/_temporary/attempt_1_0001_m_000001_1
  - t1.a1: stat /out/part-00001-J1-f0-a1
  - t1.a1: rename /out/_temporary/0/_temporary/attempt_1_0001_m_000001_1/part-00001-J1-f0-a1 /out/part-00001-J1-f0-a1
expect:
  broken: [hidden]
  phase: tasks
  view: partial
