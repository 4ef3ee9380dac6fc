version: 1
about: hive breaks tidy in phase done.
committer: hive
setup:
  tasks: 1
  files: 1
  attempts: 2
  partitions: 1
  store: gcs
  dest: new
  reader: listing
  faults: zombie
steps:
  - driver: mkdirs /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000
  - driver: launch tasks
  - t0.a1: zombie before put /out/.hive-staging_hive_1_0001-1/_task_tmp.-ext-10000/p=0/_tmp.000000_1
  - t0.a0: put /out/.hive-staging_hive_1_0001-1/_task_tmp.-ext-10000/p=0/_tmp.000000_0
  - t0.a0: ask to commit
  - t0.a0: stat /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000/p=0
  - t0.a0: mkdirs /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000/p=0
  - t0.a0: rename /out/.hive-staging_hive_1_0001-1/_task_tmp.-ext-10000/p=0/_tmp.000000_0 /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000/p=0/000000_0
  - t0.a0: report success
  - driver: collect reports
  - driver: list /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000
  - driver: stat /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000
  - driver: list /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000/p=0
  - driver: list /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000/p=0
  - driver: stat /out/.hive-staging_hive_1_0001-1/-ext-10000
  - driver: mkdirs /out/.hive-staging_hive_1_0001-1/-ext-10000
  - driver: list /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000
  - driver: stat /out/.hive-staging_hive_1_0001-1/-ext-10000/p=0
  - driver: mkdirs /out/.hive-staging_hive_1_0001-1/-ext-10000/p=0
  - driver: list /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000/p=0
  - driver: stat /out/.hive-staging_hive_1_0001-1/-ext-10000/p=0/000000_0
  - driver: rename /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000/p=0/000000_0 /out/.hive-staging_hive_1_0001-1/-ext-10000/p=0/000000_0
  - driver: scan /out/.hive-staging_hive_1_0001-1/_task_tmp.-ext-10000
  - driver: delete /out/.hive-staging_hive_1_0001-1/_task_tmp.-ext-10000/p=0
  - driver: delete /out/.hive-staging_hive_1_0001-1/_task_tmp.-ext-10000
  - driver: list /out/.hive-staging_hive_1_0001-1/-ext-10000/p=0
  - driver: stat /out/p=0
  - driver: mkdirs /out/p=0
  - driver: stat /out/p=0/000000_0
  - driver: rename /out/.hive-staging_hive_1_0001-1/-ext-10000/p=0/000000_0 /out/p=0/000000_0
  - driver: scan /out/.hive-staging_hive_1_0001-1
  - driver: delete /out/.hive-staging_hive_1_0001-1/-ext-10000/p=0
  - driver: delete /out/.hive-staging_hive_1_0001-1/-ext-10000
  - driver: delete /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000/p=0
  - driver: delete /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000
  - driver: delete /out/.hive-staging_hive_1_0001-1
  - driver: report success
  - t0.a1: put /out/.hive-staging_hive_1_0001-1/_task_tmp.-ext-10000/p=0/_tmp.000000_1
  - t0.a1: ask to commit
  - t0.a1: stat /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000/p=0
  - t0.a1: mkdirs /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000/p=0
  - t0.a1: rename /out/.hive-staging_hive_1_0001-1/_task_tmp.-ext-10000/p=0/_tmp.000000_1 /out/.hive-staging_hive_1_0001-1/_tmp.-ext-10000/p=0/000000_1
  - t0.a1: report success
expect:
  broken: [tidy]
  phase: done
  view: new
