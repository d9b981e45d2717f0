# A configuration, not a request: batchyard dev --config examples/lifecycle/cron.config.yaml
components:
  - name: clock
    image: localhost/busybox:1
    command: [date]
    cron:
      schedules: ["@every 5s", "30 2 * * MON-FRI"]
      timeZone: Europe/Oslo
      concurrency: Forbid
