version: 1
about: v2 breaks final in phase done.
committer: v2
setup:
  tasks: 1
  files: 1
  attempts: 2
  names: same
  bytes: same
  store: hdfs
  dest: new
  reader: listing
  faults: zombie
steps:
  - driver: mkdirs /out/_temporary/0
  - driver: launch tasks
  - t0.a1: create /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0
  - t0.a1: write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0
  - t0.a1: write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0
  - t0.a1: close /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0
  - t0.a1: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1
  - t0.a1: ask to commit
  - t0.a1: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1
  - t0.a1: stat /out
  - t0.a1: zombie before list /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1
  - t0.a0: create /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0
  - t0.a0: write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0
  - t0.a0: write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0
  - t0.a0: close /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0
  - t0.a0: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: ask to commit
  - t0.a0: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: stat /out
  - t0.a0: list /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: stat /out/part-00000-J1-f0
  - t0.a0: rename /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0 /out/part-00000-J1-f0
  - t0.a0: report success
  - t0.a1: list /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1
  - t0.a1: stat /out/part-00000-J1-f0
  - driver: collect reports
  - driver: delete /out/_temporary
  - driver: create /out/_SUCCESS
  - driver: close /out/_SUCCESS
  - driver: report success
  - t0.a1: delete /out/part-00000-J1-f0
expect:
  broken: [final]
  phase: done
  view: old
