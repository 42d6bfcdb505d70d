# Unit tests of the alert rules. Run them with: bin/matrix alerts
rule_files:
  - alerts.yml
tests:
  - name: an idle job raises nothing
    interval: 1m
    input_series:
      - series: 'strobe_health{job_name="a", condition="healthy"}'
        values: 1x240
      - series: 'strobe_health{job_name="a", condition="failing"}'
        values: 0x240
      - series: 'strobe_health{job_name="a", condition="behind"}'
        values: 0x240
      - series: 'strobe_health{job_name="a", condition="starting"}'
        values: 0x240
      - series: 'strobe_commit_writing_seconds_count{job_name="a"}'
        values: 7x240
      - series: 'strobe_watermark_lag_seconds{job_name="a", transform="Count"}'
        values: 0+60x240
      - series: 'strobe_elements_total{job_name="a", transform="Count"}'
        values: 100x240
      - series: 'strobe_dropped_elements_total{job_name="a", transform="Count"}'
        values: 3x240
      - series: 'strobe_skew_ratio{job_name="a", transform="Count"}'
        values: 4x240
      - series: 'strobe_busy_ratio{job_name="a", transform="Count"}'
        values: 0x240
      - series: 'strobe_dead_letters{job_name="a"}'
        values: 0x240
    alert_rule_test:
      - alertname: StrobeJobDown
        eval_time: 4h
      - alertname: StrobeJobSick
        eval_time: 4h
      - alertname: StrobeProcessRestarting
        eval_time: 4h
      - alertname: StrobeSlowStart
        eval_time: 4h
      - alertname: StrobeJobBehind
        eval_time: 4h
      - alertname: StrobeWatermarkStuck
        eval_time: 4h
      - alertname: StrobeDroppingElements
        eval_time: 4h
      - alertname: StrobeHotKey
        eval_time: 4h
      - alertname: StrobeDeadLetters
        eval_time: 4h

  - name: a paused process
    interval: 1m
    input_series:
      - series: 'strobe_health{job_name="a", condition="healthy"}'
        values: 1x5 stale
    alert_rule_test:
      - alertname: StrobeJobDown
        eval_time: 7m
      - alertname: StrobeJobDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: { job_name: a, severity: critical }
            exp_annotations:
              summary: "a has ended, is paused, or cannot be scraped."

  - name: one restart, and later a crash loop that turns into a stall
    interval: 1m
    input_series:
      - series: 'strobe_health{job_name="a", condition="failing"}'
        values: 0 1 0 0 0 1 1 0 0
      - series: 'strobe_health{job_name="a", condition="stalled"}'
        values: 0 0 0 0 0 0 0 1 1
    alert_rule_test:
      - alertname: StrobeJobSick
        eval_time: 3m
      - alertname: StrobeJobSick
        eval_time: 7m
        exp_alerts:
          - exp_labels: { job_name: a, severity: critical }
            exp_annotations:
              summary: "a is failing, stalled or hung. strobe status says where."

  - name: a process that keeps dying
    interval: 1m
    input_series:
      - series: 'strobe_commit_writing_seconds_count{job_name="a"}'
        values: 60 120 5 65 5 65 5
    alert_rule_test:
      - alertname: StrobeProcessRestarting
        eval_time: 5m
      - alertname: StrobeProcessRestarting
        eval_time: 6m
        exp_alerts:
          - exp_labels: { job_name: a, severity: critical }
            exp_annotations:
              summary: "The process of a keeps ending and starting again."

  - name: a long start
    interval: 1m
    input_series:
      - series: 'strobe_health{job_name="a", condition="starting"}'
        values: 1x40
    alert_rule_test:
      - alertname: StrobeSlowStart
        eval_time: 20m
      - alertname: StrobeSlowStart
        eval_time: 31m
        exp_alerts:
          - exp_labels: { job_name: a, severity: warning }
            exp_annotations:
              summary: "a has been starting for half an hour."

  - name: a job that is behind, and then catches up
    interval: 1m
    input_series:
      - series: 'strobe_health{job_name="a", condition="behind"}'
        values: 1x40
      - series: 'strobe_catch_up_seconds{job_name="a"}'
        values: NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN NaN 600x20
    alert_rule_test:
      - alertname: StrobeJobBehind
        eval_time: 16m
        exp_alerts:
          - exp_labels: { job_name: a, severity: warning }
            exp_annotations:
              summary: "a is behind, and will not catch up within half an hour."
      - alertname: StrobeJobBehind
        eval_time: 25m

  - name: a watermark that stands still while elements come
    interval: 1m
    input_series:
      - series: 'strobe_watermark_lag_seconds{job_name="a", transform="Count"}'
        values: 0+60x240
      - series: 'strobe_elements_total{job_name="a", transform="Count"}'
        values: 0+100x240
    alert_rule_test:
      - alertname: StrobeWatermarkStuck
        eval_time: 1h
      - alertname: StrobeWatermarkStuck
        eval_time: 3h
        exp_alerts:
          - exp_labels: { job_name: a, severity: warning }
            exp_annotations:
              summary: "a takes elements, but a watermark stands still. strobe status --why says why."

  - name: dropped elements
    interval: 1m
    input_series:
      - series: 'strobe_dropped_elements_total{job_name="a", transform="Count"}'
        values: 0 0 0 4 4
    alert_rule_test:
      - alertname: StrobeDroppingElements
        eval_time: 4m
        exp_alerts:
          - exp_labels: { job_name: a, transform: Count, severity: warning }
            exp_annotations:
              summary: "Count of a drops elements that come too late."

  - name: a hot key
    interval: 1m
    input_series:
      - series: 'strobe_skew_ratio{job_name="a", transform="Count"}'
        values: 3x40
      - series: 'strobe_busy_ratio{job_name="a", transform="Count"}'
        values: 1x40
    alert_rule_test:
      - alertname: StrobeHotKey
        eval_time: 31m
        exp_alerts:
          - exp_labels: { job_name: a, transform: Count, severity: info }
            exp_annotations:
              summary: "One task of Count in a is at its limit, with far more than its share of the elements."

  - name: a dead letter
    interval: 1m
    input_series:
      - series: 'strobe_dead_letters{job_name="a"}'
        values: 0 0 2 2
    alert_rule_test:
      - alertname: StrobeDeadLetters
        eval_time: 1m
      - alertname: StrobeDeadLetters
        eval_time: 3m
        exp_alerts:
          - exp_labels: { job_name: a, severity: warning }
            exp_annotations:
              summary: "a has set records aside. strobe dead-letters lists them."

  - name: a standby that loads, waits and takes over raises nothing
    interval: 1m
    input_series:
      - series: 'strobe_health{job_name="a", instance="old", condition="healthy"}'
        values: 1x50 stale
      - series: 'strobe_owner{job_name="a", instance="old"}'
        values: 1x50 stale
      - series: 'strobe_commit_writing_seconds_count{job_name="a", instance="old"}'
        values: 0+60x50 stale
      - series: 'strobe_health{job_name="a", instance="new", condition="warming"}'
        values: 1x5 0x55
      - series: 'strobe_health{job_name="a", instance="new", condition="standby"}'
        values: 0x5 1x45 0x9
      - series: 'strobe_health{job_name="a", instance="new", condition="healthy"}'
        values: 0x51 1x9
      - series: 'strobe_owner{job_name="a", instance="new"}'
        values: 0x51 1x9
      - series: 'strobe_commit_writing_seconds_count{job_name="a", instance="new"}'
        values: 0x51 60+60x9
    alert_rule_test:
      - alertname: StrobeJobDown
        eval_time: 49m
      - alertname: StrobeNoOwner
        eval_time: 49m
      - alertname: StrobeStandbyLagging
        eval_time: 49m
      - alertname: StrobeStandbyCutOff
        eval_time: 49m
      - alertname: StrobeJobSick
        eval_time: 49m
      - alertname: StrobeProcessRestarting
        eval_time: 49m
      - alertname: StrobeSlowStart
        eval_time: 49m
      - alertname: StrobeJobBehind
        eval_time: 49m
      - alertname: StrobeWatermarkStuck
        eval_time: 49m
      - alertname: StrobeDroppingElements
        eval_time: 49m
      - alertname: StrobeHotKey
        eval_time: 49m
      - alertname: StrobeDeadLetters
        eval_time: 49m
      - alertname: StrobeNoOwner
        eval_time: 55m
      - alertname: StrobeProcessRestarting
        eval_time: 55m

  - name: only standbys are left, in one job on purpose
    interval: 1m
    input_series:
      - series: 'strobe_owner{job_name="a"}'
        values: 0x10
      - series: 'strobe_stopped{job_name="a"}'
        values: 0x10
      - series: 'strobe_owner{job_name="b"}'
        values: 0x10
      - series: 'strobe_stopped{job_name="b"}'
        values: 1x10
    alert_rule_test:
      - alertname: StrobeNoOwner
        eval_time: 1m
      - alertname: StrobeNoOwner
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, job_name: a }
            exp_annotations:
              summary: a has standbys, but no process is seen to run it.

  - name: standbys in trouble
    interval: 1m
    input_series:
      - series: 'strobe_health{job_name="a", condition="warming"}'
        values: 1x40
      - series: 'strobe_health{job_name="b", condition="cut_off"}'
        values: 1x40
    alert_rule_test:
      - alertname: StrobeStandbyLagging
        eval_time: 14m
      - alertname: StrobeStandbyLagging
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, job_name: a }
            exp_annotations:
              summary: A standby of a is not catching up, so a takeover would be slow.
      - alertname: StrobeStandbyCutOff
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: warning, job_name: b }
            exp_annotations:
              summary: A standby of b cannot read the checkpoint.
      - alertname: StrobeJobSick
        eval_time: 40m
      - alertname: StrobeSlowStart
        eval_time: 40m
