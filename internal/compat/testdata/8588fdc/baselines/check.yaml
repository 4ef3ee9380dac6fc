version: 1
setup:
  tasks: 2
  files: 2
  attempts: 2
  store: hdfs
  dest: new
  reader: listing
  faults: kill
committers:
  v1:
    guarantees:
      hidden: holds
      all-or-nothing: broken in commit-job
      whole-files: holds
      complete: holds
      exactly-once: holds
      cleanable: broken in commit-job
      tidy: holds
      keeps-old: n/a
      final: holds
      finishes: holds
      durable: n/a
    operations:
      setup: 1
      tasks: 12
      commit-job: 15
