version: 1
about: manifest breaks finishes in phase done.
committer: manifest
setup:
  tasks: 1
  files: 1
  attempts: 1
  store: hdfs
  dest: new
  reader: listing
  faults: none
  jobs: 2
steps:
  - j1.driver: start
  - j1.driver: stat /out/_temporary/job_1_0001/00
  - j1.driver: mkdirs /out/_temporary/job_1_0001/00
  - j1.driver: stat /out/_temporary/job_1_0001/00/manifests
  - j1.driver: mkdirs /out/_temporary/job_1_0001/00/manifests
  - j1.driver: delete /out/_SUCCESS
  - j1.driver: launch tasks
  - j2.driver: start
  - j2.driver: stat /out/_temporary/job_1_0002/00
  - j2.driver: mkdirs /out/_temporary/job_1_0002/00
  - j2.driver: stat /out/_temporary/job_1_0002/00/manifests
  - j2.driver: mkdirs /out/_temporary/job_1_0002/00/manifests
  - j2.driver: delete /out/_SUCCESS
  - j2.driver: launch tasks
  - j2.t0.a0: stat /out/_temporary/job_1_0002/00/tasks/attempt_1_0002_m_000000_0
  - j2.t0.a0: mkdirs /out/_temporary/job_1_0002/00/tasks/attempt_1_0002_m_000000_0
  - j2.t0.a0: create /out/_temporary/job_1_0002/00/tasks/attempt_1_0002_m_000000_0/part-00000-J2-f0-a0
  - j2.t0.a0: write /out/_temporary/job_1_0002/00/tasks/attempt_1_0002_m_000000_0/part-00000-J2-f0-a0
  - j2.t0.a0: write /out/_temporary/job_1_0002/00/tasks/attempt_1_0002_m_000000_0/part-00000-J2-f0-a0
  - j2.t0.a0: close /out/_temporary/job_1_0002/00/tasks/attempt_1_0002_m_000000_0/part-00000-J2-f0-a0
  - j2.t0.a0: ask to commit
  - j2.t0.a0: list /out/_temporary/job_1_0002/00/tasks/attempt_1_0002_m_000000_0
  - j2.t0.a0: delete /out/_temporary/job_1_0002/00/manifests/attempt_1_0002_m_000000_0-manifest.json.tmp
  - j2.t0.a0: create /out/_temporary/job_1_0002/00/manifests/attempt_1_0002_m_000000_0-manifest.json.tmp
  - j2.t0.a0: write /out/_temporary/job_1_0002/00/manifests/attempt_1_0002_m_000000_0-manifest.json.tmp
  - j2.t0.a0: write /out/_temporary/job_1_0002/00/manifests/attempt_1_0002_m_000000_0-manifest.json.tmp
  - j2.t0.a0: close /out/_temporary/job_1_0002/00/manifests/attempt_1_0002_m_000000_0-manifest.json.tmp
  - j2.t0.a0: stat /out/_temporary/job_1_0002/00/manifests/attempt_1_0002_m_000000_0-manifest.json.tmp
  - j2.t0.a0: stat /out/_temporary/job_1_0002/00/manifests/task_1_0002_m_000000-manifest.json
  - j2.t0.a0: rename /out/_temporary/job_1_0002/00/manifests/attempt_1_0002_m_000000_0-manifest.json.tmp /out/_temporary/job_1_0002/00/manifests/task_1_0002_m_000000-manifest.json
  - j1.t0.a0: stat /out/_temporary/job_1_0001/00/tasks/attempt_1_0001_m_000000_0
  - j1.t0.a0: mkdirs /out/_temporary/job_1_0001/00/tasks/attempt_1_0001_m_000000_0
  - j1.t0.a0: create /out/_temporary/job_1_0001/00/tasks/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - j1.t0.a0: write /out/_temporary/job_1_0001/00/tasks/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - j1.t0.a0: write /out/_temporary/job_1_0001/00/tasks/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - j1.t0.a0: close /out/_temporary/job_1_0001/00/tasks/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0
  - j1.t0.a0: ask to commit
  - j1.t0.a0: list /out/_temporary/job_1_0001/00/tasks/attempt_1_0001_m_000000_0
  - j1.t0.a0: delete /out/_temporary/job_1_0001/00/manifests/attempt_1_0001_m_000000_0-manifest.json.tmp
  - j1.t0.a0: create /out/_temporary/job_1_0001/00/manifests/attempt_1_0001_m_000000_0-manifest.json.tmp
  - j1.t0.a0: write /out/_temporary/job_1_0001/00/manifests/attempt_1_0001_m_000000_0-manifest.json.tmp
  - j1.t0.a0: write /out/_temporary/job_1_0001/00/manifests/attempt_1_0001_m_000000_0-manifest.json.tmp
  - j1.t0.a0: close /out/_temporary/job_1_0001/00/manifests/attempt_1_0001_m_000000_0-manifest.json.tmp
  - j1.t0.a0: stat /out/_temporary/job_1_0001/00/manifests/attempt_1_0001_m_000000_0-manifest.json.tmp
  - j1.t0.a0: stat /out/_temporary/job_1_0001/00/manifests/task_1_0001_m_000000-manifest.json
  - j1.t0.a0: rename /out/_temporary/job_1_0001/00/manifests/attempt_1_0001_m_000000_0-manifest.json.tmp /out/_temporary/job_1_0001/00/manifests/task_1_0001_m_000000-manifest.json
  - j2.driver: collect reports
  - j2.driver: list /out/_temporary/job_1_0002/00/manifests
  - j2.driver: read /out/_temporary/job_1_0002/00/manifests/task_1_0002_m_000000-manifest.json
  - j2.driver: rename /out/_temporary/job_1_0002/00/tasks/attempt_1_0002_m_000000_0/part-00000-J2-f0-a0 /out/part-00000-J2-f0-a0
  - j2.driver: delete /out/_temporary/job_1_0002/00/_SUCCESS.tmp
  - j2.driver: create /out/_temporary/job_1_0002/00/_SUCCESS.tmp
  - j2.driver: write /out/_temporary/job_1_0002/00/_SUCCESS.tmp
  - j2.driver: write /out/_temporary/job_1_0002/00/_SUCCESS.tmp
  - j2.driver: close /out/_temporary/job_1_0002/00/_SUCCESS.tmp
  - j2.driver: stat /out/_temporary/job_1_0002/00/_SUCCESS.tmp
  - j2.driver: stat /out/_SUCCESS
  - j2.driver: rename /out/_temporary/job_1_0002/00/_SUCCESS.tmp /out/_SUCCESS
  - j2.driver: stat /out/_temporary
  - j2.driver: list /out/_temporary/job_1_0002/00/tasks
  - j2.driver: delete /out/_temporary/job_1_0002/00/tasks/attempt_1_0002_m_000000_0
  - j2.driver: delete /out/_temporary
  - j2.driver: report success
  - j1.driver: collect reports
  - j1.driver: list /out/_temporary/job_1_0001/00/manifests
  - j1.driver: abort job
  - j1.driver: stat /out/_temporary
  - j1.driver: report failure
expect:
  broken: [finishes]
  phase: done
  view: new
