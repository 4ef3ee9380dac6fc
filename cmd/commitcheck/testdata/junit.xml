<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="swap" tests="1" failures="0" errors="0" skipped="0" time="0.002">
    <testcase classname="swap" name="hidden"></testcase>
    <system-out>--tasks 1 --files 2 --attempts 2 --store hdfs --dest new --reader listing --faults kill</system-out>
  </testsuite>
</testsuites>
