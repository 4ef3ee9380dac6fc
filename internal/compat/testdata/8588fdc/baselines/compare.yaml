version: 1
setup:
  tasks: 1
  files: 2
  attempts: 2
  store: hdfs
  dest: new
  reader: listing
  faults: kill
committers:
  hive:
    guarantees:
      hidden: holds
      all-or-nothing: broken in commit-job, done
      whole-files: holds
      complete: holds
      exactly-once: broken in done
      cleanable: broken in commit-job, done
      tidy: holds
      keeps-old: n/a
      final: holds
      finishes: holds
      durable: n/a
    operations:
      setup: 1
      tasks: 4
      commit-job: 13
  log:
    guarantees:
      hidden: holds
      all-or-nothing: holds
      whole-files: holds
      complete: holds
      exactly-once: holds
      cleanable: holds
      tidy: holds
      keeps-old: n/a
      final: holds
      finishes: holds
      durable: n/a
    operations:
      setup: 2
      tasks: 2
      commit-job: 8
  magic:
    guarantees:
      hidden: n/a
      all-or-nothing: n/a
      whole-files: n/a
      complete: n/a
      exactly-once: n/a
      cleanable: n/a
      tidy: n/a
      keeps-old: n/a
      final: n/a
      finishes: n/a
      durable: n/a
    operations:
      setup: 0
      tasks: 0
      commit-job: 0
  manifest:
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
      setup: 5
      tasks: 10
      commit-job: 14
  null:
    guarantees:
      hidden: broken in tasks
      all-or-nothing: broken in tasks, commit-job, done
      whole-files: broken in tasks, commit-job, done
      complete: holds
      exactly-once: broken in done
      cleanable: broken in tasks, commit-job, done
      tidy: broken in done
      keeps-old: n/a
      final: holds
      finishes: holds
      durable: n/a
    operations:
      setup: 0
      tasks: 2
      commit-job: 0
  spark:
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
      tasks: 6
      commit-job: 10
  swap:
    guarantees:
      hidden: holds
      all-or-nothing: holds
      whole-files: holds
      complete: holds
      exactly-once: holds
      cleanable: holds
      tidy: holds
      keeps-old: n/a
      final: holds
      finishes: holds
      durable: n/a
    operations:
      setup: 3
      tasks: 2
      commit-job: 7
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
      tasks: 6
      commit-job: 9
  v2:
    guarantees:
      hidden: broken in tasks
      all-or-nothing: broken in tasks, commit-job, done
      whole-files: holds
      complete: holds
      exactly-once: broken in done
      cleanable: broken in tasks, commit-job, done
      tidy: holds
      keeps-old: n/a
      final: holds
      finishes: holds
      durable: n/a
    operations:
      setup: 1
      tasks: 10
      commit-job: 2
