# Prometheus alert rules for Baton. The thresholds are a starting point.
groups:
  - name: baton
    rules:
      - alert: BatonNoMaster
        # Not the sum of baton_election_master: the master may be in another application.
        expr: min by (application, path) (baton_election_masterless_seconds) > 60
        labels: {severity: critical}
        annotations:
          summary: "The election {{ $labels.path }} has had no master for a minute."
      - alert: BatonElectionFlapping
        expr: sum by (application, path) (increase(baton_election_terms_won_total[10m])) > 5
        labels: {severity: warning}
        annotations:
          summary: "The master of {{ $labels.path }} has changed more than 5 times in 10 minutes."
      - alert: BatonLockLost
        expr: sum by (application, path) (increase(baton_lock_losses_total[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A hold on {{ $labels.path }} ended without a release."
      - alert: BatonKeyWaitsTimingOut
        # Only the bases of keyed locks have the second metric.
        expr: >-
          sum by (application, path) (rate(baton_lock_timeouts_total[5m])) > 0
          and on (application, path) baton_lock_key_fallbacks_total
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Waits for keys under {{ $labels.path }} keep timing out. 'baton keys' lists those in use."
      - alert: BatonTurnLost
        expr: sum by (application, path) (increase(baton_turn_losses_total[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A turn at {{ $labels.path }} ended without a release."
      - alert: BatonTermLost
        expr: sum by (application, path) (increase(baton_election_terms_ended_total{reason!="released"}[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The master of {{ $labels.path }} lost its term."
      - alert: BatonScheduleQuiet
        # Raise it for a task that takes longer, or select by path.
        expr: min by (application, path) (baton_schedule_overdue_seconds) > 3600
        labels: {severity: critical}
        annotations:
          summary: "The schedule {{ $labels.path }} has had no success since a slot that was due over an hour ago."
      - alert: BatonScheduleGone
        expr: >-
          count by (application, path) (last_over_time(baton_schedule_overdue_seconds[1d]))
          unless count by (application, path) (baton_schedule_overdue_seconds)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "No process reports on the schedule {{ $labels.path }} any more."
      - alert: BatonSlotFailed
        expr: sum by (application, path) (increase(baton_schedule_slots_failed_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A slot of {{ $labels.path }} has used up its attempts."
      - alert: BatonShardsUnowned
        # Not the greatest: a member that is cut off reports what it last saw.
        expr: min by (application, path) (baton_shards_unowned) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Shards of {{ $labels.path }} have had no owner for 2 minutes."
      - alert: BatonShardDeclinedByAll
        expr: max by (application, path) (baton_shards_declined_by_all) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A shard of {{ $labels.path }} keeps failing on every member."
      - alert: BatonShardFailing
        expr: sum by (application, path) (increase(baton_shards_task_failures_total[10m])) > 10
        labels: {severity: warning}
        annotations:
          summary: "Tasks of {{ $labels.path }} have failed more than 10 times in 10 minutes."
      - alert: BatonShardLost
        expr: sum by (application, path) (increase(baton_shards_grants_ended_total{reason!="released"}[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A member of {{ $labels.path }} lost shards."
      - alert: BatonShardMemberFailed
        expr: max by (application, path) (baton_shards_failed) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A member of {{ $labels.path }} cannot join or take a shard."
      - alert: BatonQueueAgeing
        expr: max by (application, path) (baton_queue_oldest_age_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Items have been waiting in {{ $labels.path }} for over 5 minutes."
      - alert: BatonQueuePaused
        expr: max by (application, path) (baton_queue_paused) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The queue {{ $labels.path }} has been paused for 30 minutes."
      - alert: BatonDeadLetters
        expr: max by (application, path) (baton_queue_items{state="dead"}) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The queue {{ $labels.path }} has dead letters."
      - alert: BatonRoutesStale
        expr: max by (application, path) (baton_registry_staleness_seconds) > 60
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A table of {{ $labels.path }} has not been current for over a minute."
