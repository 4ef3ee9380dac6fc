version: 1
about: v2 breaks all-or-nothing in phase setup.
committer: v2
setup:
  tasks: 1
  files: 2
  attempts: 2
  store: hdfs
  dest: append
  reader: marker
  faults: restart
  restart: rerun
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
  - t0.a0: stat /out
  - t0.a0: list /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: stat /out/part-00000-J1-f0-a0
  - t0.a0: rename /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0 /out/part-00000-J1-f0-a0
  - driver: restart
expect:
  broken: [all-or-nothing]
  phase: setup
  view: partial
