<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="v2" tests="11" failures="4" errors="0" skipped="2" time="0.018">
    <testcase classname="v2" name="hidden">
      <failure message="broken in tasks">broken in tasks&#xA;v2 breaks hidden in phase tasks.&#xA;   1   driver  mkdirs /out/_temporary/0&#xA;   2   driver  launch tasks&#xA;   3   t0.a1   write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0-a1&#xA;   7   t0.a1   write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f1-a1&#xA;  12   t0.a1   ask to commit  (granted)&#xA;  17   t0.a1   rename /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0-a1 to /out/&#xA;The reader&#39;s view is partial (a whole job is 2 new files):&#xA;  /out/part-00000-J1-f0-a1  (file 0 of t0.a1)&#xA;Allowed: No new output is visible before job commit begins.&#xA;</failure>
    </testcase>
    <testcase classname="v2" name="all-or-nothing">
      <failure message="broken in tasks, commit-job, done">broken in tasks, commit-job, done&#xA;v2 breaks all-or-nothing in phase tasks.&#xA;   1   driver  mkdirs /out/_temporary/0&#xA;   2   driver  launch tasks&#xA;   3   t0.a1   write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0-a1&#xA;   7   t0.a1   write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f1-a1&#xA;  12   t0.a1   ask to commit  (granted)&#xA;  17   t0.a1   rename /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0-a1 to /out/&#xA;The reader&#39;s view is partial (a whole job is 2 new files):&#xA;  /out/part-00000-J1-f0-a1  (file 0 of t0.a1)&#xA;Allowed: A reader sees the old data or the whole new output, never a part.&#xA;</failure>
    </testcase>
    <testcase classname="v2" name="whole-files"></testcase>
    <testcase classname="v2" name="complete"></testcase>
    <testcase classname="v2" name="exactly-once">
      <failure message="broken in done">broken in done&#xA;v2 breaks exactly-once in phase done.&#xA;   1   driver  mkdirs /out/_temporary/0&#xA;   2   driver  launch tasks&#xA;   3   t0.a0   write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0&#xA;   7   t0.a0   write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f1-a0&#xA;  12   t0.a0   ask to commit  (granted)&#xA;  17   t0.a0   rename /out/_temporary/0/_temporary/attempt_1_0001_m_000000_0/part-00000-J1-f0-a0 to /out/&#xA;  18 ! t0.a0   kill before stat /out/part-00000-J1-f1-a0&#xA;  19   t0.a1   write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0-a1&#xA;  23   t0.a1   write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f1-a1&#xA;  28   t0.a1   ask to commit  (granted)&#xA;  33   t0.a1   rename /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0-a1 to /out/&#xA;  35   t0.a1   rename /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f1-a1 to /out/&#xA;  36   driver  collect reports  (job commit begins)&#xA;  37   driver  delete /out/_temporary&#xA;  38   driver  create /out/_SUCCESS&#xA;  40   driver  report success&#xA;The reader&#39;s view is partial (a whole job is 2 new files):&#xA;  /out/part-00000-J1-f0-a0  (file 0 of t0.a0)&#xA;  /out/part-00000-J1-f0-a1  (file 0 of t0.a1)&#xA;  /out/part-00000-J1-f1-a1  (file 1 of t0.a1)&#xA;Allowed: After success, one attempt&#39;s output per task is visible, and none of a failed job.&#xA;</failure>
    </testcase>
    <testcase classname="v2" name="cleanable">
      <failure message="broken in tasks, commit-job, done">broken in tasks, commit-job, done&#xA;v2 breaks cleanable in phase tasks.&#xA;   1   driver  mkdirs /out/_temporary/0&#xA;   2   driver  launch tasks&#xA;   3   t0.a1   write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0-a1&#xA;   7   t0.a1   write /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f1-a1&#xA;  12   t0.a1   ask to commit  (granted)&#xA;  17   t0.a1   rename /out/_temporary/0/_temporary/attempt_1_0001_m_000000_1/part-00000-J1-f0-a1 to /out/&#xA;Deleting /out/_temporary leaves:&#xA;  /out/part-00000-J1-f0-a1  (file 0 of t0.a1)&#xA;Allowed: Deleting scratch leaves the old tree or the whole new output.&#xA;</failure>
    </testcase>
    <testcase classname="v2" name="tidy"></testcase>
    <testcase classname="v2" name="keeps-old">
      <skipped>n/a: needs --dest overwrite</skipped>
    </testcase>
    <testcase classname="v2" name="final"></testcase>
    <testcase classname="v2" name="finishes"></testcase>
    <testcase classname="v2" name="durable">
      <skipped>n/a: needs --store local and the fault power</skipped>
    </testcase>
    <system-out>--tasks 1 --files 2 --attempts 2 --store hdfs --dest new --reader listing --faults kill</system-out>
  </testsuite>
  <testsuite name="magic" tests="11" failures="0" errors="0" skipped="11" time="0">
    <testcase classname="magic" name="hidden">
      <skipped>n/a: magic needs an object store with multipart uploads</skipped>
    </testcase>
    <testcase classname="magic" name="all-or-nothing">
      <skipped>n/a: magic needs an object store with multipart uploads</skipped>
    </testcase>
    <testcase classname="magic" name="whole-files">
      <skipped>n/a: magic needs an object store with multipart uploads</skipped>
    </testcase>
    <testcase classname="magic" name="complete">
      <skipped>n/a: magic needs an object store with multipart uploads</skipped>
    </testcase>
    <testcase classname="magic" name="exactly-once">
      <skipped>n/a: magic needs an object store with multipart uploads</skipped>
    </testcase>
    <testcase classname="magic" name="cleanable">
      <skipped>n/a: magic needs an object store with multipart uploads</skipped>
    </testcase>
    <testcase classname="magic" name="tidy">
      <skipped>n/a: magic needs an object store with multipart uploads</skipped>
    </testcase>
    <testcase classname="magic" name="keeps-old">
      <skipped>n/a: magic needs an object store with multipart uploads</skipped>
    </testcase>
    <testcase classname="magic" name="final">
      <skipped>n/a: magic needs an object store with multipart uploads</skipped>
    </testcase>
    <testcase classname="magic" name="finishes">
      <skipped>n/a: magic needs an object store with multipart uploads</skipped>
    </testcase>
    <testcase classname="magic" name="durable">
      <skipped>n/a: magic needs an object store with multipart uploads</skipped>
    </testcase>
    <system-out>--tasks 1 --files 2 --attempts 2 --store hdfs --dest new --reader listing --faults kill</system-out>
  </testsuite>
</testsuites>
