version: 1
setup:
  tasks: 1
  files: 1
  attempts: 2
  partitions: 1
  store: s3
  dest: append
  reader: listing
  faults: all
committers:
  log:
    guarantees:
      hidden: holds
      all-or-nothing: holds
      whole-files: holds
      complete: holds
      exactly-once: holds
      cleanable: broken in setup, tasks, commit-job, abort-job, done
      tidy: broken in done
      keeps-old: n/a
      final: holds
      finishes: holds
      durable: n/a
    operations:
      setup: 0
      tasks: 1
      commit-job: 4
  magic:
    guarantees:
      hidden: holds
      all-or-nothing: broken in commit-job, done
      whole-files: holds
      complete: holds
      exactly-once: broken in done
      cleanable: broken in setup, tasks, commit-job, abort-job, done
      tidy: broken in done
      keeps-old: n/a
      final: holds
      finishes: broken in done
      durable: n/a
    operations:
      setup: 2
      tasks: 10
      commit-job: 6
  v1:
    guarantees:
      hidden: holds
      all-or-nothing: broken in commit-job, done
      whole-files: holds
      complete: broken in done
      exactly-once: broken in done
      cleanable: broken in commit-job, done
      tidy: broken in done
      keeps-old: n/a
      final: holds
      finishes: broken in done
      durable: n/a
    operations:
      setup: 1
      tasks: 5
      commit-job: 9
