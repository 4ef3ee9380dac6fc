version: 1
setup:
  tasks: 1
  files: 2
  attempts: 2
  store: hdfs
  dest: new
  reader: listing
  faults: kill,error
committers:
  custom:
    guarantees:
      hidden: broken in tasks, abort-job, done
      all-or-nothing: broken in tasks, commit-job, abort-job, done
      whole-files: holds
      complete: holds
      exactly-once: broken in done
      cleanable: broken in tasks, commit-job, abort-job, done
      tidy: broken in done
      keeps-old: n/a
      final: holds
      finishes: holds
      durable: n/a
    operations:
      setup: 1
      tasks: 10
      commit-job: 2
