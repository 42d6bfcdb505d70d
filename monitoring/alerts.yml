# Prometheus alert rules for streaming jobs. docs/troubleshooting.md says what to do about each.
groups:
  - name: strobe
    rules:
      # It also fires for an hour after a job has been ended on purpose.
      - alert: StrobeJobDown
        expr: group by (job_name) (last_over_time(strobe_health[1h])) unless group by (job_name) (strobe_health)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job_name }} has ended, is paused, or cannot be scraped."

      # StrobeJobDown is silent as long as a standby answers.
      - alert: StrobeNoOwner
        expr: max by (job_name) (strobe_owner) == 0 unless on (job_name) (strobe_stopped == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job_name }} has standbys, but no process is seen to run it."

      - alert: StrobeStandbyLagging
        expr: max by (job_name) (strobe_health{condition="warming"}) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "A standby of {{ $labels.job_name }} is not catching up, so a takeover would be slow."

      - alert: StrobeStandbyCutOff
        expr: max by (job_name) (strobe_health{condition="cut_off"}) == 1
        for: 30s
        labels:
          severity: warning
        annotations:
          summary: "A standby of {{ $labels.job_name }} cannot read the checkpoint."

      # One restart is over sooner than this.
      - alert: StrobeJobSick
        expr: max by (job_name) (strobe_health{condition=~"failing|stalled|hung|unknown"}) == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job_name }} is failing, stalled or hung. strobe status says where."

      # A new process counts its commits from zero.
      - alert: StrobeProcessRestarting
        expr: max by (job_name) (resets(strobe_commit_writing_seconds_count[30m])) >= 3
        labels:
          severity: critical
        annotations:
          summary: "The process of {{ $labels.job_name }} keeps ending and starting again."

      - alert: StrobeSlowStart
        expr: max by (job_name) (strobe_health{condition="starting"}) == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} has been starting for half an hour."

      - alert: StrobeJobBehind
        expr: >
          max by (job_name) (strobe_health{condition="behind"}) == 1
          unless on (job_name) (strobe_catch_up_seconds < 1800)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} is behind, and will not catch up within half an hour."

      # The watermark of an idle job stands still too, so this needs elements.
      - alert: StrobeWatermarkStuck
        expr: >
          max by (job_name) (
            delta(strobe_watermark_lag_seconds[30m]) > 1750
            and rate(strobe_elements_total[5m]) > 0
            and strobe_watermark_lag_seconds > 2 * 3600
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} takes elements, but a watermark stands still. strobe status --why says why."

      - alert: StrobeDroppingElements
        expr: sum by (job_name, transform) (increase(strobe_dropped_elements_total[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.transform }} of {{ $labels.job_name }} drops elements that come too late."

      - alert: StrobeHotKey
        expr: max by (job_name, transform) (strobe_skew_ratio > 1.8 and strobe_busy_ratio > 0.8)
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "One task of {{ $labels.transform }} in {{ $labels.job_name }} is at its limit, with far more than its share of the elements."

      - alert: StrobeDeadLetters
        expr: sum by (job_name) (strobe_dead_letters) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} has set records aside. strobe dead-letters lists them."
