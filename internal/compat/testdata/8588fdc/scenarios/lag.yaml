version: 1
about: v1 breaks complete in phase done.
committer: v1
setup:
  tasks: 1
  files: 1
  attempts: 1
  store: s3-eventual
  dest: new
  reader: listing
  faults: none
steps:
  - driver: mkdirs /out/_temporary/0
  - driver: launch tasks
  - t0.a0: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: put /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: ask to commit
  - t0.a0: stat /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: stat /out/_temporary/0/task_1_0001_m_000000
  - t0.a0: scan /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0 /out/_temporary/0/task_1_0001_m_000000
  - t0.a0: copy /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0 /out/_temporary/0/task_1_0001_m_000000/part-00000-J1-f0-a0
  - t0.a0: delete /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - t0.a0: delete /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - driver: collect reports
  - driver: list /out/_temporary/0
  - driver: stat /out
  - driver: list /out/_temporary/0/task_1_0001_m_000000
  - driver: stat /out/part-00000-J1-f0-a0
  - driver: scan /out/_temporary/0/task_1_0001_m_000000/part-00000-J1-f0-a0 /out/part-00000-J1-f0-a0
  - driver: copy /out/_temporary/0/task_1_0001_m_000000/part-00000-J1-f0-a0 /out/part-00000-J1-f0-a0
  - driver: delete /out/_temporary/0/task_1_0001_m_000000/part-00000-J1-f0-a0
  - driver: scan /out/_temporary
  - driver: delete /out/_temporary/0/_temporary
  - driver: delete /out/_temporary/0/task_1_0001_m_000000
  - driver: delete /out/_temporary/0
  - driver: delete /out/_temporary
  - driver: put /out/_SUCCESS
  - driver: report success
  - reader: lag over /out/part-00000-J1-f0-a0
expect:
  broken: [complete]
  phase: done
  view: old
