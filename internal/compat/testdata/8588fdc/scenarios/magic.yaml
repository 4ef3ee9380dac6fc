version: 1
about: magic breaks tidy in phase done.
committer: magic
setup:
  tasks: 1
  files: 1
  attempts: 2
  store: s3
  dest: new
  reader: listing
  faults: all
steps:
  - driver: delete /out/_SUCCESS
  - driver: mkdirs /out/__magic_job-job_1_0001/00
  - driver: launch tasks
  - t0.a0: mkdirs /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_0/__base
  - t0.a0: start-upload /out/part-00000-J1-f0-a0
  - t0.a0: put /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_0/__base/part-00000-J1-f0-a0
  - t0.a0: put /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_0/__base/part-00000-J1-f0-a0.pending
  - t0.a0: stat /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_0/__base
  - t0.a0: ask to commit
  - t0.a0: list /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_0/__base
  - t0.a0: read /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_0/__base/part-00000-J1-f0-a0.pending
  - t0.a0: put /out/__magic_job-job_1_0001/00/task_1_0001_m_000000.pendingset
  - t0.a0: scan /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_0
  - t0.a0: delete /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_0/__base/part-00000-J1-f0-a0
  - t0.a0: delete /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_0/__base/part-00000-J1-f0-a0.pending
  - t0.a0: delete /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_0/__base
  - t0.a0: delete /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_0
  - t0.a0: report success
  - t0.a1: mkdirs /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_1/__base
  - t0.a1: start-upload /out/part-00000-J1-f0-a1
  - t0.a1: put /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_1/__base/part-00000-J1-f0-a1
  - t0.a1: put /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_1/__base/part-00000-J1-f0-a1.pending
  - t0.a1: stat /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_1/__base
  - t0.a1: ask to commit
  - t0.a1: list /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_1/__base
  - t0.a1: read /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_1/__base/part-00000-J1-f0-a1.pending
  - t0.a1: abort-upload /out/part-00000-J1-f0-a1
  - t0.a1: scan /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_1
  - t0.a1: delete /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_1/__base/part-00000-J1-f0-a1
  - t0.a1: delete /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_1/__base/part-00000-J1-f0-a1.pending
  - t0.a1: delete /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_1/__base
  - t0.a1: delete /out/__magic_job-job_1_0001/00/tasks/attempt_1_0001_m_000000_1
  - driver: collect reports
  - driver: list /out/__magic_job-job_1_0001/00
  - driver: read /out/__magic_job-job_1_0001/00/task_1_0001_m_000000.pendingset
  - driver: complete-upload /out/part-00000-J1-f0-a0
  - driver: put /out/_SUCCESS
  - driver: list-uploads /out
  - driver: error (false) at scan /out/__magic_job-job_1_0001
  - driver: report success
expect:
  broken: [tidy]
  phase: done
  view: new
