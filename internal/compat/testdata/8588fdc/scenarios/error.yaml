version: 1
about: v1 breaks tidy in phase done.
committer: v1
setup:
  tasks: 1
  files: 1
  attempts: 1
  store: hdfs
  dest: new
  reader: listing
  faults: error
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
  - driver: collect reports
  - driver: error at list /out/_temporary/0
  - driver: abort job
  - driver: error (false) at delete /out/_temporary
  - driver: report failure
expect:
  broken: [tidy]
  phase: done
  view: old
