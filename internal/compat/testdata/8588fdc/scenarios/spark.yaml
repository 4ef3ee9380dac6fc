version: 1
about: spark breaks keeps-old in phase commit-job.
committer: spark
conf:
  spark.sql.sources.partitionOverwriteMode: dynamic
setup:
  tasks: 1
  files: 2
  attempts: 1
  partitions: 2
  store: hdfs
  dest: overwrite
  reader: listing
  faults: kill
steps:
  - driver: mkdirs /out/.spark-staging-J1/_temporary/0
  - driver: launch tasks
  - t0.a0: create /out/.spark-staging-J1/_temporary/0/_temporary/attempt_1_0001_m_000000_0/p=0/part-00000-J1-f0-a0
  - t0.a0: write /out/.spark-staging-J1/_temporary/0/_temporary/attempt_1_0001_m_000000_0/p=0/part-00000-J1-f0-a0
  - t0.a0: write /out/.spark-staging-J1/_temporary/0/_temporary/attempt_1_0001_m_000000_0/p=0/part-00000-J1-f0-a0
  - t0.a0: close /out/.spark-staging-J1/_temporary/0/_temporary/attempt_1_0001_m_000000_0/p=0/part-00000-J1-f0-a0
  - t0.a0: create /out/.spark-staging-J1/_temporary/0/_temporary/attempt_1_0001_m_000000_0/p=1/part-00000-J1-f1-a0
  - t0.a0: write /out/.spark-staging-J1/_temporary/0/_temporary/attempt_1_0001_m_000000_0/p=1/part-00000-J1-f1-a0
  - t0.a0: write /out/.spark-staging-J1/_temporary/0/_temporary/attempt_1_0001_m_000000_0/p=1/part-00000-J1-f1-a0
  - t0.a0: close /out/.spark-staging-J1/_temporary/0/_temporary/attempt_1_0001_m_000000_0/p=1/part-00000-J1-f1-a0
  - t0.a0: stat /out/.spark-staging-J1/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: ask to commit
  - t0.a0: stat /out/.spark-staging-J1/_temporary/0/_temporary/attempt_1_0001_m_000000_0
  - t0.a0: stat /out/.spark-staging-J1/_temporary/0/task_1_0001_m_000000
  - t0.a0: rename /out/.spark-staging-J1/_temporary/0/_temporary/attempt_1_0001_m_000000_0 /out/.spark-staging-J1/_temporary/0/task_1_0001_m_000000
  - driver: collect reports
  - driver: list /out/.spark-staging-J1/_temporary/0
  - driver: stat /out/.spark-staging-J1
  - driver: list /out/.spark-staging-J1/_temporary/0/task_1_0001_m_000000
  - driver: stat /out/.spark-staging-J1/p=0
  - driver: rename /out/.spark-staging-J1/_temporary/0/task_1_0001_m_000000/p=0 /out/.spark-staging-J1/p=0
  - driver: stat /out/.spark-staging-J1/p=1
  - driver: rename /out/.spark-staging-J1/_temporary/0/task_1_0001_m_000000/p=1 /out/.spark-staging-J1/p=1
  - driver: delete /out/.spark-staging-J1/_temporary
  - driver: create /out/.spark-staging-J1/_SUCCESS
  - driver: close /out/.spark-staging-J1/_SUCCESS
  - driver: delete /out/p=0
expect:
  broken: [keeps-old]
  phase: commit-job
  view: partial
