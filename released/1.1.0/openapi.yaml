openapi: 3.0.3
info:
  title: Batchyard
  version: 1.1.0
  license: {name: Apache-2.0}
  description: |
    Submit jobs and batches, follow them, stop and restart them. Each job runs as a Kubernetes Job.

    Request bodies may be JSON or YAML, in UTF-8 or UTF-16, and gzipped. Field names match in any case, and `null`
    means absent. Every success is a 200, or a 206 for part of a file, and is committed before the reply. A refused
    request changes nothing.
servers:
  - url: /api/v1
    description: The default component, or the component whose `schedulerPort` this is.
  - url: /components/{component}/api/v1
    description: Any component.
    variables:
      component: {default: default, description: The component's name.}
security:
  - bearer: []
  - {}
tags:
  - {name: Job, description: Single jobs and members of batches.}
  - {name: Batch, description: Groups of up to 100000 jobs.}
  - {name: Schedule, description: Jobs and batches that are submitted again and again.}
  - {name: File, description: What jobs read and write.}
  - {name: Follow, description: Waiting and event streams.}
  - {name: Queue, description: 'Pausing a component, changing many batches at once, and who used what.'}
  - {name: Installation, description: 'Components, the caller and webhook deliveries.'}
paths:
  /jobs:
    post:
      operationId: createJob
      tags: [Job]
      summary: Submit a job
      description: An empty body runs the component's defaults.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/DryRun'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/JobScheduleDescription'}
            example: {jobId: invoice-17, payload: '{"month": "May"}', variables: {MODE: full}}
      responses:
        '200': {$ref: '#/components/responses/Job'}
        default: {$ref: '#/components/responses/Error'}
    get:
      operationId: getJobs
      tags: [Job]
      summary: List jobs
      description: |
        Single jobs and batch members, newest batch first, members in request order. Any parameter makes the list paged.
        With none, it holds all that is unfinished, all that ended in the last hour and the newest 100 older jobs.
      parameters:
        - $ref: '#/components/parameters/StatusFilter'
        - $ref: '#/components/parameters/PhaseFilter'
        - $ref: '#/components/parameters/ReasonFilter'
        - $ref: '#/components/parameters/ConditionFilter'
        - $ref: '#/components/parameters/OutcomeFilter'
        - $ref: '#/components/parameters/Selector'
        - $ref: '#/components/parameters/JobIdFilter'
        - $ref: '#/components/parameters/BatchIdFilter'
        - $ref: '#/components/parameters/Prefix'
        - $ref: '#/components/parameters/Since'
        - $ref: '#/components/parameters/IncludeRemoving'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Search'
        - $ref: '#/components/parameters/SuspendedFilter'
        - $ref: '#/components/parameters/SubmittedByFilter'
        - $ref: '#/components/parameters/MineFilter'
        - $ref: '#/components/parameters/ClusterFilter'
      responses:
        '200': {$ref: '#/components/responses/Jobs'}
        default: {$ref: '#/components/responses/Error'}
  /jobs/stop:
    post:
      operationId: stopAllJobs
      tags: [Job]
      summary: Stop every unfinished single job
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /jobs/{jobName}:
    parameters:
      - $ref: '#/components/parameters/JobName'
    get:
      operationId: getJob
      tags: [Job]
      summary: Read a job
      responses:
        '200': {$ref: '#/components/responses/Job'}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: deleteJob
      tags: [Job]
      summary: Delete a single job
      description: The job leaves the API at once and is shut down in the background. A batch member gives 422.
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /jobs/{jobName}/stop:
    parameters:
      - $ref: '#/components/parameters/JobName'
    post:
      operationId: stopJob
      tags: [Job]
      summary: Stop a job
      description: The job is Stopping until its pods are gone. A job that has ended gives 400.
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /jobs/{jobName}/restart:
    parameters:
      - $ref: '#/components/parameters/JobName'
    post:
      operationId: restartJob
      tags: [Job]
      summary: Run a job again as a new attempt
      description: Works from any phase. A live attempt is shut down first.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Strict'
      requestBody: {$ref: '#/components/requestBodies/Overrides'}
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /jobs/{jobName}/suspend:
    parameters:
      - $ref: '#/components/parameters/JobName'
    post:
      operationId: suspendJob
      tags: [Job]
      summary: Hold a job's attempts that are not yet created
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /jobs/{jobName}/resume:
    parameters:
      - $ref: '#/components/parameters/JobName'
    post:
      operationId: resumeJob
      tags: [Job]
      summary: Release a job's hold
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /jobs/{jobName}/copy:
    parameters:
      - $ref: '#/components/parameters/JobName'
    post:
      operationId: copyJob
      tags: [Job]
      summary: Submit a job again as a new single job, under the current revision
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Strict'
      requestBody: {$ref: '#/components/requestBodies/Overrides'}
      responses:
        '200': {$ref: '#/components/responses/Job'}
        default: {$ref: '#/components/responses/Error'}
  /jobs/{jobName}/attempts:
    parameters:
      - $ref: '#/components/parameters/JobName'
    get:
      operationId: getJobAttempts
      tags: [Job]
      summary: List a job's attempts, oldest first
      description: |
        The reply has every attempt that is kept, unless `limit` or `cursor` asks for a page. `retention.attempts` deletes
        old attempts of a job that always restarts, so the numbers can begin above 1 and have a gap.

        In the Go package `api`, set `limit` and `cursor` with a `RequestEditorFn`.
      parameters:
        - {name: limit, in: query, description: 'The page''s size. It is 100 if only `cursor` is given.', schema: {type: integer, minimum: 1, maximum: 1000}}
        - {name: cursor, in: query, description: 'The `X-Next-Cursor` of the page before. It is an attempt''s number, so `cursor=950` gives those after attempt 950.', schema: {type: string}}
      responses:
        '200':
          description: The attempts. The last of the list, or of its last page, is the current one, which may still be queued.
          headers:
            Link: {$ref: '#/components/headers/Link'}
            X-Next-Cursor: {$ref: '#/components/headers/NextCursor'}
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Attempt'}}
        default: {$ref: '#/components/responses/Error'}
  /jobs/{jobName}/payload:
    parameters:
      - $ref: '#/components/parameters/JobName'
    get:
      operationId: getJobPayload
      tags: [Job]
      summary: Read a job's payload
      responses:
        '200':
          description: The bytes that the job is given. Empty with no payload, or with `payloadSecretRef`.
          headers:
            X-Payload-Secret: {description: 'The job''s `payloadSecretRef` as `NAME/KEY`, if it has one.', schema: {type: string}}
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        default: {$ref: '#/components/responses/Error'}
  /jobs/{jobName}/logs:
    parameters:
      - $ref: '#/components/parameters/JobName'
    get:
      operationId: getJobLogs
      tags: [Job]
      summary: Read a job's log
      description: |
        Live while the pod exists, and from the stored tail after that. An attempt's pods come in turn. A line that
        begins `[batchyard:` marks the next pod, or says that text is missing. An attempt that `retention.attempts` has
        deleted gives 404.
      parameters:
        - {name: follow, in: query, description: Keep sending until the attempt ends., schema: {type: boolean}, x-go-type-skip-optional-pointer: false}
        - {name: tail, in: query, description: Only this many last lines of each pod., schema: {type: integer, minimum: 0}, x-go-type-skip-optional-pointer: false}
        - {name: attempt, in: query, description: 'Which attempt. The default is the latest that ran or, with `follow`, one that is yet to run.', schema: {type: integer, minimum: 1}, x-go-type-skip-optional-pointer: false}
        - {name: rank, in: query, description: 'Which pod of a job with `replicas`. The default is the one that failed, or else 0. Every job has a rank 0, and one that it lacks gives 404.', schema: {type: integer, minimum: 0}, x-go-type-skip-optional-pointer: false}
      responses:
        '200':
          description: The log's text.
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: '#/components/responses/Error'}
  /jobs/{jobName}/files:
    parameters:
      - $ref: '#/components/parameters/JobName'
    get:
      operationId: getJobFiles
      tags: [File]
      summary: List a job's outputs, by path
      description: The list is whole once the attempt has ended, unless the attempt has an `outputError`.
      parameters:
        - $ref: '#/components/parameters/OutputAttempt'
      responses:
        '200':
          description: The files.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/OutputFile'}}
        default: {$ref: '#/components/responses/Error'}
  /jobs/{jobName}/file:
    parameters:
      - $ref: '#/components/parameters/JobName'
    get:
      operationId: getJobFile
      tags: [File]
      summary: Read one of a job's outputs
      description: To go on after a broken transfer, send `Range`, and the first reply's `ETag` as `If-Range`.
      parameters:
        - {name: path, in: query, required: true, description: The file's `path`., schema: {type: string}}
        - $ref: '#/components/parameters/OutputAttempt'
        - {name: Range, in: header, description: 'The bytes to send, as in `bytes=1000-`.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
        - {name: If-Range, in: header, description: 'An `ETag`. If the file has another, all of it is sent.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
      responses:
        '200': {$ref: '#/components/responses/FileBytes'}
        '206': {$ref: '#/components/responses/FileBytes'}
        default: {$ref: '#/components/responses/Error'}
  /jobs/{jobName}/report:
    parameters:
      - $ref: '#/components/parameters/JobName'
    put:
      operationId: putJobReport
      tags: [Job]
      summary: Replace the report of a job's live attempt
      description: Sent by the job itself, with the token in `BATCHYARD_TOKEN_FILE`. An ended attempt gives 409. A bad value gives 422. That, or a report with no known field, leaves the stored one as it was. Unknown fields are named in `reportError`.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Report'}
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /batches:
    post:
      operationId: createBatch
      tags: [Batch]
      summary: Submit a batch
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/DryRun'
        - $ref: '#/components/parameters/WithJobs'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/BatchScheduleDescription'}
            example:
              batchId: nightly
              maxParallel: 10
              defaultRadixJobComponentConfig: {backoffLimit: 1}
              jobScheduleDescriptions: [{jobId: north, payload: north.csv}, {jobId: south, payload: south.csv}]
      responses:
        '200': {$ref: '#/components/responses/Batch'}
        default: {$ref: '#/components/responses/Error'}
    get:
      operationId: getBatches
      tags: [Batch]
      summary: List batches
      description: |
        Newest first, without the batches that wrap single jobs. Any parameter but `jobs` makes the list paged. With none,
        it holds all that is unfinished, all that ended in the last hour and the newest 100 older batches. `phase` and
        `jobId` choose batches that hold such a job.
      parameters:
        - $ref: '#/components/parameters/StatusFilter'
        - $ref: '#/components/parameters/PhaseFilter'
        - $ref: '#/components/parameters/ReasonFilter'
        - $ref: '#/components/parameters/ConditionFilter'
        - $ref: '#/components/parameters/OutcomeFilter'
        - $ref: '#/components/parameters/Selector'
        - $ref: '#/components/parameters/JobIdFilter'
        - $ref: '#/components/parameters/BatchIdFilter'
        - $ref: '#/components/parameters/Prefix'
        - $ref: '#/components/parameters/Since'
        - $ref: '#/components/parameters/IncludeRemoving'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/WithJobs'
        - $ref: '#/components/parameters/Search'
        - $ref: '#/components/parameters/SuspendedFilter'
        - $ref: '#/components/parameters/SubmittedByFilter'
        - $ref: '#/components/parameters/MineFilter'
      responses:
        '200':
          description: The batches.
          headers:
            Link: {$ref: '#/components/headers/Link'}
            X-Next-Cursor: {$ref: '#/components/headers/NextCursor'}
            X-Filtered-By: {$ref: '#/components/headers/FilteredBy'}
            X-Event-Cursor: {$ref: '#/components/headers/EventCursor'}
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/BatchStatus'}}
        default: {$ref: '#/components/responses/Error'}
  /batches/stop:
    post:
      operationId: stopAllBatches
      tags: [Batch]
      summary: Stop every unfinished batch
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /batches/{batchName}:
    parameters:
      - $ref: '#/components/parameters/BatchName'
    get:
      operationId: getBatch
      tags: [Batch]
      summary: Read a batch
      parameters:
        - $ref: '#/components/parameters/WithJobs'
      responses:
        '200': {$ref: '#/components/responses/Batch'}
        default: {$ref: '#/components/responses/Error'}
    patch:
      operationId: updateBatch
      tags: [Batch]
      summary: Change a batch's parallelism, priority, size or start time
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/BatchUpdate'}
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: deleteBatch
      tags: [Batch]
      summary: Delete a batch
      description: The batch leaves the API at once and its jobs are shut down in the background.
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /batches/{batchName}/stop:
    parameters:
      - $ref: '#/components/parameters/BatchName'
    post:
      operationId: stopBatch
      tags: [Batch]
      summary: Stop a batch's unfinished jobs
      description: This also closes an open batch. A completed batch gives 400.
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /batches/{batchName}/restart:
    parameters:
      - $ref: '#/components/parameters/BatchName'
    post:
      operationId: restartBatch
      tags: [Batch]
      summary: Run a batch's jobs again as new attempts
      parameters:
        - $ref: '#/components/parameters/PhaseFilter'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Strict'
      requestBody: {$ref: '#/components/requestBodies/Overrides'}
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /batches/{batchName}/suspend:
    parameters:
      - $ref: '#/components/parameters/BatchName'
    post:
      operationId: suspendBatch
      tags: [Batch]
      summary: Hold a batch's attempts that are not yet created
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /batches/{batchName}/resume:
    parameters:
      - $ref: '#/components/parameters/BatchName'
    post:
      operationId: resumeBatch
      tags: [Batch]
      summary: Release a batch's hold
      description: A job with a hold of its own stays held.
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /batches/{batchName}/copy:
    parameters:
      - $ref: '#/components/parameters/BatchName'
    post:
      operationId: copyBatch
      tags: [Batch]
      summary: Submit a batch again, under the current revision
      parameters:
        - $ref: '#/components/parameters/PhaseFilter'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/WithJobs'
        - $ref: '#/components/parameters/Strict'
      requestBody: {$ref: '#/components/requestBodies/Overrides'}
      responses:
        '200': {$ref: '#/components/responses/Batch'}
        default: {$ref: '#/components/responses/Error'}
  /batches/{batchName}/close:
    parameters:
      - $ref: '#/components/parameters/BatchName'
    post:
      operationId: closeBatch
      tags: [Batch]
      summary: Say that an open batch gets no more jobs
      description: Its jobs go on, and it completes when they have ended. Closing a batch that is not open changes nothing.
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /batches/{batchName}/jobs:
    parameters:
      - $ref: '#/components/parameters/BatchName'
    post:
      operationId: addBatchJobs
      tags: [Batch]
      summary: Add jobs to an open batch
      description: |
        All of the jobs are added, or none. The reply is the batch, with only the new jobs in `jobStatuses`. A batch that is
        not open gives 409, and so does one that would pass 100000 jobs.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/DryRun'
        - $ref: '#/components/parameters/WithJobs'
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/BatchAddition'}
            example:
              jobScheduleDescriptions: [{jobId: east, payload: east.csv, dependsOn: [north]}]
      responses:
        '200': {$ref: '#/components/responses/Batch'}
        default: {$ref: '#/components/responses/Error'}
    get:
      operationId: getBatchJobs
      tags: [Batch]
      summary: List a batch's jobs in request order, paged
      parameters:
        - $ref: '#/components/parameters/StatusFilter'
        - $ref: '#/components/parameters/PhaseFilter'
        - $ref: '#/components/parameters/ReasonFilter'
        - $ref: '#/components/parameters/ConditionFilter'
        - $ref: '#/components/parameters/OutcomeFilter'
        - $ref: '#/components/parameters/Selector'
        - $ref: '#/components/parameters/JobIdFilter'
        - $ref: '#/components/parameters/BatchIdFilter'
        - $ref: '#/components/parameters/Prefix'
        - $ref: '#/components/parameters/Since'
        - $ref: '#/components/parameters/IncludeRemoving'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Search'
        - $ref: '#/components/parameters/SuspendedFilter'
        - $ref: '#/components/parameters/SubmittedByFilter'
        - $ref: '#/components/parameters/MineFilter'
        - $ref: '#/components/parameters/ClusterFilter'
      responses:
        '200': {$ref: '#/components/responses/Jobs'}
        default: {$ref: '#/components/responses/Error'}
  /batches/{batchName}/results:
    parameters:
      - $ref: '#/components/parameters/BatchName'
    get:
      operationId: getBatchResults
      tags: [Batch]
      summary: Collect every job's payload, phase and report
      responses:
        '200':
          description: JSON Lines, one `JobResult` a line, in request order.
          content:
            application/x-ndjson:
              schema: {type: string, format: binary}
        default: {$ref: '#/components/responses/Error'}
  /batches/{batchName}/jobs/{jobName}:
    parameters:
      - $ref: '#/components/parameters/BatchName'
      - name: jobName
        in: path
        required: true
        description: The job's full name, or the part after its last hyphen.
        schema: {type: string}
    get:
      operationId: getBatchJob
      tags: [Batch]
      summary: Read a batch's job
      responses:
        '200': {$ref: '#/components/responses/Job'}
        default: {$ref: '#/components/responses/Error'}
  /batches/{batchName}/jobs/{jobName}/stop:
    parameters:
      - $ref: '#/components/parameters/BatchName'
      - name: jobName
        in: path
        required: true
        description: The job's full name, or the part after its last hyphen.
        schema: {type: string}
    post:
      operationId: stopBatchJob
      tags: [Batch]
      summary: Stop a batch's job
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /schedules:
    get:
      operationId: getSchedules
      tags: [Schedule]
      summary: List schedules
      description: By name and then owner, without `request` and `recentRuns`. The component's `cron` is among them.
      parameters:
        - $ref: '#/components/parameters/SubmittedByFilter'
        - $ref: '#/components/parameters/MineFilter'
      responses:
        '200':
          description: The schedules.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Schedule'}}
        default: {$ref: '#/components/responses/Error'}
  /schedules/{scheduleName}:
    parameters:
      - $ref: '#/components/parameters/ScheduleName'
    put:
      operationId: putSchedule
      tags: [Schedule]
      summary: Create or replace one of the caller's schedules
      description: The request is checked now, and again at each tick. The schedule keeps its files. A repeat changes nothing.
      parameters:
        - {name: dryRun, in: query, description: 'Check the schedule and give its `nextRun`, but store nothing.', schema: {type: boolean}, x-go-type-skip-optional-pointer: false}
        - $ref: '#/components/parameters/Strict'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ScheduleDescription'}
            example: {cron: 0 3 * * *, timeZone: Europe/Oslo, concurrency: Forbid, request: {command: [make, report]}}
      responses:
        '200': {$ref: '#/components/responses/Schedule'}
        default: {$ref: '#/components/responses/Error'}
    get:
      operationId: getSchedule
      tags: [Schedule]
      summary: Read a schedule
      parameters:
        - $ref: '#/components/parameters/ScheduleOwner'
      responses:
        '200': {$ref: '#/components/responses/Schedule'}
        default: {$ref: '#/components/responses/Error'}
    delete:
      operationId: deleteSchedule
      tags: [Schedule]
      summary: Delete a schedule
      description: The runs that it has submitted stay, and go on.
      parameters:
        - $ref: '#/components/parameters/ScheduleOwner'
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /schedules/{scheduleName}/run:
    parameters:
      - $ref: '#/components/parameters/ScheduleName'
    post:
      operationId: runSchedule
      tags: [Schedule]
      summary: Submit a schedule's request now
      description: |
        It works on a suspended schedule too, and moves no tick. `concurrency` applies as at a tick, so `Forbid` gives 409
        while an earlier run is unfinished.
      parameters:
        - $ref: '#/components/parameters/ScheduleOwner'
        - $ref: '#/components/parameters/IdempotencyKey'
      responses:
        '200':
          description: The new run.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/ScheduleRun'}
        default: {$ref: '#/components/responses/Error'}
  /schedules/{scheduleName}/suspend:
    parameters:
      - $ref: '#/components/parameters/ScheduleName'
    post:
      operationId: suspendSchedule
      tags: [Schedule]
      summary: Stop a schedule from ticking
      description: The runs that it has submitted go on.
      parameters:
        - $ref: '#/components/parameters/ScheduleOwner'
      responses:
        '200': {$ref: '#/components/responses/Schedule'}
        default: {$ref: '#/components/responses/Error'}
  /schedules/{scheduleName}/resume:
    parameters:
      - $ref: '#/components/parameters/ScheduleName'
    post:
      operationId: resumeSchedule
      tags: [Schedule]
      summary: Let a schedule tick again
      description: Ticks that fell while it was suspended are not made up for.
      parameters:
        - $ref: '#/components/parameters/ScheduleOwner'
      responses:
        '200': {$ref: '#/components/responses/Schedule'}
        default: {$ref: '#/components/responses/Error'}
  /files:
    post:
      operationId: createFile
      tags: [File]
      summary: Upload a file for jobs to read
      description: |
        The body is stored exactly as it is sent. The `id` works in the `files` of this caller's requests to this component.
        The same bytes always get the same `id`, so a repeat is safe. A file that no request uses goes after a day, and any
        other with the last batch that uses it. One that is over `maxFileBytes` gives 413.
      parameters:
        - {name: sha256, in: query, description: 'The body''s digest, in hexadecimal. If it has another, the reply is 422 and nothing is stored.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
        - {name: path, in: query, description: What to call the file in an error., schema: {type: string}, x-go-type-skip-optional-pointer: false}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        '200':
          description: The stored file.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/UploadedFile'}
        default: {$ref: '#/components/responses/Error'}
  /files/reuse:
    post:
      operationId: reuseFiles
      tags: [File]
      summary: Find the files that the caller need not upload again
      description: Each file that is found counts as uploaded now.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/FileDigests'}
      responses:
        '200':
          description: Those of the files that this caller has uploaded, and that are still stored.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/UploadedFile'}}
        default: {$ref: '#/components/responses/Error'}
  /wait:
    get:
      operationId: wait
      tags: [Follow]
      summary: Wait until enough jobs have succeeded
      description: Give one of `job`, `batch` and `selector`. It answers early once the target cannot be reached.
      parameters:
        - {name: job, in: query, description: A job's name., schema: {type: string}, x-go-type-skip-optional-pointer: false}
        - {name: batch, in: query, description: A batch's name., schema: {type: string}, x-go-type-skip-optional-pointer: false}
        - $ref: '#/components/parameters/Selector'
        - {name: minSucceeded, in: query, description: 'A count, or a percentage that is rounded up. The default is all.', schema: {type: string}, example: 80%, x-go-type-skip-optional-pointer: false}
        - {name: timeout, in: query, description: 'Seconds, or a duration such as `5m`. The default is 30 seconds and the most an hour.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
        - {name: required, in: query, description: 'With `false`, a wait that matches nothing is Satisfied.', schema: {type: boolean, default: true}, x-go-type-skip-optional-pointer: false}
        - {name: includeGenerated, in: query, description: Let a selector match cron runs and child jobs., schema: {type: boolean}, x-go-type-skip-optional-pointer: false}
      responses:
        '200':
          description: How the wait ended.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/WaitResult'}
        default: {$ref: '#/components/responses/Error'}
  /events:
    get:
      operationId: getEvents
      tags: [Follow]
      summary: Stream changes as server-sent events
      description: |
        With no cursor the stream starts now. A cursor older than the events that are kept gives 410. Messages have no
        `event` name. The first, and one every 15 quiet seconds, has an `id` and no `data`: it only moves the cursor.
        `selector` matches a job's event by the job's labels, and any other by the batch's.
      parameters:
        - {name: batch, in: query, description: Only this batch's events., schema: {type: string}, x-go-type-skip-optional-pointer: false}
        - {name: after, in: query, description: 'An event''s `id`, or the `X-Event-Cursor` of a read.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
        - {name: Last-Event-ID, in: header, description: 'As `after`, and wins over it.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
        - {name: job, in: query, description: 'Only this job''s events, and those of its batch as a whole.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
        - $ref: '#/components/parameters/Selector'
        - {name: includeGenerated, in: query, description: Let a selector match cron runs and child jobs., schema: {type: boolean}, x-go-type-skip-optional-pointer: false}
      responses:
        '200':
          description: Each message's `data` is an `Event`.
          content:
            text/event-stream:
              schema: {$ref: '#/components/schemas/Event'}
        default: {$ref: '#/components/responses/Error'}
  /stop:
    post:
      operationId: stopSelected
      tags: [Queue]
      summary: Stop all that matches
      description: Give at least one of `selector`, `submittedBy` and `mine`. What has already ended is no error.
      parameters:
        - $ref: '#/components/parameters/Selector'
        - $ref: '#/components/parameters/SubmittedByFilter'
        - $ref: '#/components/parameters/MineFilter'
        - $ref: '#/components/parameters/SelectionDryRun'
      responses:
        '200': {$ref: '#/components/responses/Selection'}
        default: {$ref: '#/components/responses/Error'}
  /suspend:
    post:
      operationId: suspendSelected
      tags: [Queue]
      summary: Hold all that matches
      description: Give at least one of `selector`, `submittedBy` and `mine`. What has already ended is no error.
      parameters:
        - $ref: '#/components/parameters/Selector'
        - $ref: '#/components/parameters/SubmittedByFilter'
        - $ref: '#/components/parameters/MineFilter'
        - $ref: '#/components/parameters/SelectionDryRun'
      responses:
        '200': {$ref: '#/components/responses/Selection'}
        default: {$ref: '#/components/responses/Error'}
  /resume:
    post:
      operationId: resumeSelected
      tags: [Queue]
      summary: Release the holds of all that matches
      description: Give at least one of `selector`, `submittedBy` and `mine`. What has already ended is no error.
      parameters:
        - $ref: '#/components/parameters/Selector'
        - $ref: '#/components/parameters/SubmittedByFilter'
        - $ref: '#/components/parameters/MineFilter'
        - $ref: '#/components/parameters/SelectionDryRun'
      responses:
        '200': {$ref: '#/components/responses/Selection'}
        default: {$ref: '#/components/responses/Error'}
  /delete:
    post:
      operationId: deleteSelected
      tags: [Queue]
      summary: Delete the batches and single jobs that match
      description: Give at least one of `selector`, `submittedBy` and `mine`. A batch is deleted only if its own labels and all its jobs match.
      parameters:
        - $ref: '#/components/parameters/Selector'
        - $ref: '#/components/parameters/SubmittedByFilter'
        - $ref: '#/components/parameters/MineFilter'
        - $ref: '#/components/parameters/SelectionDryRun'
      responses:
        '200': {$ref: '#/components/responses/Selection'}
        default: {$ref: '#/components/responses/Error'}
  /pause:
    post:
      operationId: pause
      tags: [Queue]
      summary: Start no more of the component's jobs
      description: Submits are still taken, and jobs that hold a slot go on. Cron ticks are skipped. A repeat replaces the reason.
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/PauseRequest'}
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /unpause:
    post:
      operationId: unpause
      tags: [Queue]
      summary: Let the component's jobs start again
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
  /usage:
    get:
      operationId: getUsage
      tags: [Queue]
      summary: Sum up what the component's jobs requested, times how long they ran
      description: The sums are kept for each day in UTC, and outlive the jobs. So a period is widened to whole days.
      parameters:
        - {name: since, in: query, description: 'The first day: a date, an RFC 3339 time, or a duration before now such as `7d`. The default is 30 days ago.', schema: {type: string}, example: '2026-05-01', x-go-type-skip-optional-pointer: false}
        - {name: until, in: query, description: 'The last day, in the same forms. The default is today.', schema: {type: string}, example: '2026-05-31', x-go-type-skip-optional-pointer: false}
        - {name: by, in: query, description: '`owner`, which is the default, or `label:KEY` for one of the configuration''s `usageLabels`.', schema: {type: string}, example: 'label:team', x-go-type-skip-optional-pointer: false}
        - {name: daily, in: query, description: Give a row for each day and key., schema: {type: boolean}, x-go-type-skip-optional-pointer: false}
        - {name: format, in: query, description: '`json`, which is the default, or `csv`.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
      responses:
        '200':
          description: The rows, by day and then by key.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/UsageRow'}}
            text/csv:
              schema: {type: string}
        default: {$ref: '#/components/responses/Error'}
  /components:
    get:
      operationId: getComponents
      tags: [Installation]
      summary: List the components that the caller may see
      responses:
        '200':
          description: The components, with queue depth and recent throughput.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Component'}}
        default: {$ref: '#/components/responses/Error'}
  /clusters:
    get:
      operationId: getClusters
      tags: [Installation]
      summary: List the clusters, with their health and load
      description: It has those that the caller's components run in. An admin of every component also gets those that none lists.
      responses:
        '200':
          description: The clusters, beginning with `default`.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Cluster'}}
        default: {$ref: '#/components/responses/Error'}
  /me:
    get:
      operationId: getMe
      tags: [Installation]
      summary: Read the caller's name and roles
      responses:
        '200':
          description: The caller.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Caller'}
        default: {$ref: '#/components/responses/Error'}
  /me/latest:
    get:
      operationId: getMyLatest
      tags: [Installation]
      summary: Read the newest batch or single job that the caller submitted
      description: |
        The reply has no `jobStatuses`. A single job comes as the batch that wraps it, with the `batchType` `job`. All
        callers with no token count as one. What a job submitted is not its submitter's newest. With none it gives 404.
      responses:
        '200': {$ref: '#/components/responses/Batch'}
        default: {$ref: '#/components/responses/Error'}
  /deleted:
    get:
      operationId: getDeleted
      tags: [Installation]
      summary: Find what had an id and was deleted in the last day
      description: A client that accepts prefixes asks here first, so that a deleted `exp-1` is not taken to mean `exp-10`.
      parameters:
        - {name: id, in: query, required: true, description: An exact `batchId` or `jobId`., schema: {type: string}}
      responses:
        '200':
          description: One batch or job that had the id, or none.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Deleted'}}
        default: {$ref: '#/components/responses/Error'}
  /webhooks/failed:
    get:
      operationId: getFailedDeliveries
      tags: [Installation]
      summary: List webhook deliveries whose last try failed, oldest first
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: The deliveries.
          headers:
            Link: {$ref: '#/components/headers/Link'}
            X-Next-Cursor: {$ref: '#/components/headers/NextCursor'}
            X-Event-Cursor: {$ref: '#/components/headers/EventCursor'}
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Delivery'}}
        default: {$ref: '#/components/responses/Error'}
  /webhooks/failed/retry:
    post:
      operationId: retryFailedDeliveries
      tags: [Installation]
      summary: Send failed webhook deliveries again
      parameters:
        - {name: batch, in: query, description: Only this batch's deliveries., schema: {type: string}, x-go-type-skip-optional-pointer: false}
      responses:
        '200': {$ref: '#/components/responses/Acknowledgement'}
        default: {$ref: '#/components/responses/Error'}
components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: A token from `batchyard token`, an OIDC token or a job's own token.
  headers:
    Link: {description: 'The next page, as `rel="next"`.', schema: {type: string}}
    FilteredBy: {description: '`submitter`, if the list was narrowed by `submittedBy` or `mine`. Release 1.0.0 ignores those, and never sends this.', schema: {type: string}}
    NextCursor: {description: The `cursor` of the next page. Absent on the last., schema: {type: string}}
    EventCursor: {description: A cursor from which `/events` misses no later change., schema: {type: string}}
  parameters:
    JobName: {name: jobName, in: path, required: true, description: The job's `name`., schema: {type: string}}
    BatchName: {name: batchName, in: path, required: true, description: The batch's `name`., schema: {type: string}}
    ScheduleName: {name: scheduleName, in: path, required: true, description: 'Up to 63 lower-case letters, digits and inner `-`, `_` or `.`. Each owner has its own names. `cron` is the component''s, and needs no `owner`.', schema: {type: string}}
    ScheduleOwner: {name: owner, in: query, description: 'The schedule''s `owner`, if that is not the caller.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: For 24 hours, the same caller, key and request on this route give the first reply. Another request gives 409.
      schema: {type: string, maxLength: 255}
      x-go-type-skip-optional-pointer: false
    OutputAttempt: {name: attempt, in: query, description: Which attempt. The default is the current one., schema: {type: integer, minimum: 1}, x-go-type-skip-optional-pointer: false}
    DryRun: {name: dryRun, in: query, description: 'Validate, store nothing, and return each job''s `resolved` settings.', schema: {type: boolean}, x-go-type-skip-optional-pointer: false}
    Strict: {name: strict, in: query, description: 'Refuse with 422 what would otherwise be accepted with a warning, such as an unknown field.', schema: {type: boolean}, x-go-type-skip-optional-pointer: false}
    WithJobs: {name: jobs, in: query, description: 'With `false`, leave out `jobStatuses`.', schema: {type: boolean, default: true}, x-go-type-skip-optional-pointer: false}
    StatusFilter: {name: status, in: query, description: 'Statuses, separated by commas.', schema: {type: string}, example: 'Running,Stopping', x-go-type-skip-optional-pointer: false}
    PhaseFilter: {name: phase, in: query, description: 'Job phases, separated by commas.', schema: {type: string}, example: 'Failed,Stopped', x-go-type-skip-optional-pointer: false}
    ReasonFilter: {name: reason, in: query, description: 'Reasons, separated by commas.', schema: {type: string}, example: OOMKilled, x-go-type-skip-optional-pointer: false}
    ConditionFilter: {name: condition, in: query, description: 'Batch conditions, separated by commas.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
    OutcomeFilter: {name: outcome, in: query, description: 'Batch outcomes, separated by commas.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
    Selector: {name: selector, in: query, description: A Kubernetes label selector., schema: {type: string}, example: 'team=geo,tier in (a,b)', x-go-type-skip-optional-pointer: false}
    JobIdFilter: {name: jobId, in: query, description: An exact `jobId`., schema: {type: string}, x-go-type-skip-optional-pointer: false}
    BatchIdFilter: {name: batchId, in: query, description: An exact `batchId`., schema: {type: string}, x-go-type-skip-optional-pointer: false}
    Prefix: {name: q, in: query, description: A prefix of the name or the id., schema: {type: string}, x-go-type-skip-optional-pointer: false}
    Search: {name: search, in: query, description: 'What a person would type: the start of a name, an id or a short name, in any case. Surrounding white space is ignored. In a list of jobs, `is:single` finds those that are in no batch.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
    SuspendedFilter: {name: suspended, in: query, description: 'Only what has a hold and has not ended or, with `false`, only the rest.', schema: {type: boolean}, x-go-type-skip-optional-pointer: false}
    SubmittedByFilter: {name: submittedBy, in: query, description: 'Only what a caller of this name submitted, and what its jobs did.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
    MineFilter: {name: mine, in: query, description: 'Only what the caller submitted, and what its jobs did.', schema: {type: boolean}, x-go-type-skip-optional-pointer: false}
    ClusterFilter: {name: cluster, in: query, description: 'Only jobs whose latest attempt went to this cluster. A queued job is in none.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
    SelectionDryRun: {name: dryRun, in: query, description: 'Say what would change, and change nothing.', schema: {type: boolean}, x-go-type-skip-optional-pointer: false}
    Since: {name: since, in: query, description: 'Submitted at or after this RFC 3339 time, or within a duration such as `2h`.', schema: {type: string}, x-go-type-skip-optional-pointer: false}
    IncludeRemoving: {name: includeRemoving, in: query, description: Include what is deleted but not yet gone., schema: {type: boolean}, x-go-type-skip-optional-pointer: false}
    Limit: {name: limit, in: query, description: The page's size., schema: {type: integer, minimum: 1, maximum: 1000, default: 100}, x-go-type-skip-optional-pointer: false}
    Cursor: {name: cursor, in: query, description: The `X-Next-Cursor` of the page before., schema: {type: string}, x-go-type-skip-optional-pointer: false}
  requestBodies:
    Overrides:
      description: Settings that win over those of each job.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/RadixJobComponentConfig'}
          example: {imageTagName: 1.4.1, resources: {limits: {memory: 2Gi}}}
  responses:
    Job:
      description: The job.
      headers:
        X-Event-Cursor: {$ref: '#/components/headers/EventCursor'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/JobStatus'}
      x-go-name: JobReply
    Jobs:
      description: The jobs.
      headers:
        Link: {$ref: '#/components/headers/Link'}
        X-Next-Cursor: {$ref: '#/components/headers/NextCursor'}
        X-Filtered-By: {$ref: '#/components/headers/FilteredBy'}
        X-Event-Cursor: {$ref: '#/components/headers/EventCursor'}
      content:
        application/json:
          schema: {type: array, items: {$ref: '#/components/schemas/JobStatus'}}
      x-go-name: JobsReply
    Batch:
      description: The batch.
      headers:
        X-Event-Cursor: {$ref: '#/components/headers/EventCursor'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/BatchStatus'}
      x-go-name: BatchReply
    Schedule:
      description: The schedule.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Schedule'}
      x-go-name: ScheduleReply
    Selection:
      description: What was changed or, in a dry run, would be.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Selection'}
      x-go-name: SelectionReply
    FileBytes:
      description: The file's bytes, as an attachment.
      headers:
        ETag: {description: 'The whole file''s `sha256`, in quotes.', schema: {type: string}}
      content:
        application/octet-stream:
          schema: {type: string, format: binary}
    Acknowledgement:
      description: The request is committed.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Status'}
          example: {status: Success, message: the job is stopping, code: 200}
    Error:
      description: |
        400 the state forbids it; 401 no valid token; 403 no such role; 404; 405; 409 a conflict; 410 an expired cursor;
        413 too large; 415 an unknown encoding; 416 a range beyond the file; 422 bad input; 429 a full queue, a rate limit
        or a long wait behind other requests; 503 no database or no bucket. 429 and 503 carry `Retry-After`.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Status'}
          example:
            status: Failure
            reason: Invalid
            code: 422
            message: 'resources.requests.cpu: "lots" is not a quantity'
            details: [{field: resources.requests.cpu, message: '"lots" is not a quantity'}]
  schemas:
    RadixJobComponentConfig:
      type: object
      description: Per-job settings. A job's own win over the batch's defaults, and those over the component's.
      properties:
        image: {type: string, description: Replaces the image. It must match the component's `allowedImages`.}
        imageTagName: {type: string, description: Replaces the image's tag.}
        command: {type: array, nullable: true, items: {type: string}, description: 'The entrypoint. `[]` restores the image''s own. `$(NAME)` is expanded.', x-omitempty: false}
        args: {type: array, nullable: true, items: {type: string}, description: 'The arguments. `[]` restores the image''s own. `$(NAME)` is expanded.', x-omitempty: false}
        variables: {$ref: '#/components/schemas/EnvVars'}
        resources: {$ref: '#/components/schemas/Resources'}
        node: {$ref: '#/components/schemas/Node'}
        runtime: {$ref: '#/components/schemas/Runtime'}
        runAsUser: {type: integer, format: int64, minimum: 1, description: The user id of the job's process., x-go-type-skip-optional-pointer: false}
        timeLimitSeconds: {type: integer, format: int64, minimum: 1, description: How long each pod may run once it has a node. The default is 43200., x-go-type-skip-optional-pointer: false}
        backoffLimit: {type: integer, format: int32, minimum: 0, description: How many failed pods an attempt replaces. The default is 0., x-go-type-skip-optional-pointer: false}
        failurePolicy: {$ref: '#/components/schemas/FailurePolicy'}
        safeToRestart: {type: boolean, description: 'Whether an autoscaler may evict the pod. Left unset, the podTemplate''s annotation decides, and else it is true for a time limit of three days or more.', x-go-type-skip-optional-pointer: false}
        startTimeoutSeconds:
          type: integer
          format: int64
          minimum: 0
          description: The longest wait for a container to start; 0 is none. Unset, it is 3600 and waiting for capacity or quota does not count.
          x-go-type-skip-optional-pointer: false
        restartPolicy: {$ref: '#/components/schemas/RestartPolicy'}
        files: {type: array, maxItems: 10000, items: {$ref: '#/components/schemas/InputFile'}, description: 'Uploaded files, which the job finds in a fresh working directory. Merged by path. The job needs a `command`.'}
        outputs: {type: boolean, description: 'Keep what the job writes under `BATCHYARD_OUTPUT_DIR`. The job needs a `command`.', x-go-type-skip-optional-pointer: false}
        upstream: {type: boolean, description: 'Put the results and outputs of all that is in `dependsOn` and `after` under `BATCHYARD_UPSTREAM_DIR`. The job needs a `command`.', x-go-type-skip-optional-pointer: false}
        cluster: {type: string, description: 'Run only in this one of the component''s `clusters`. Left out, the job goes to the first that has room.'}
        replicas: {type: integer, format: int32, minimum: 1, description: 'How many pods start, end and restart together as this job, up to the component''s `maxReplicas`. The default is 1.', x-go-type-skip-optional-pointer: false}
    JobScheduleDescription:
      description: One job.
      allOf:
        - $ref: '#/components/schemas/RadixJobComponentConfig'
        - type: object
          properties:
            jobId: {type: string, description: 'Your own name for the job: free text of up to 1024 bytes, not unique.'}
            payload: {type: string, description: 'Written, without surrounding white space, to `BATCHYARD_PAYLOAD_FILE`. An object arrives as its JSON text. At most 1000000 bytes.'}
            payloadBase64: {type: string, format: byte, description: A payload of exact bytes.}
            payloadSecretRef: {$ref: '#/components/schemas/PayloadSecretRef'}
            labels: {$ref: '#/components/schemas/Labels'}
            suspend: {type: boolean, description: Hold the job until it is resumed.}
            startAt: {type: string, format: date-time, description: 'Do not start the job before this time, such as `2027-03-01T22:00:00+01:00`.'}
            dependsOn: {type: array, items: {type: string}, description: The `jobId`s in the same batch that must succeed first.}
            dependencyRule: {$ref: '#/components/schemas/DependencyRule'}
            priority: {type: integer, format: int32, description: On a single job. Higher starts first.}
            reusePods: {type: boolean, description: On a single job. As on a batch., x-go-type-skip-optional-pointer: false}
    BatchScheduleDescription:
      type: object
      description: A batch of jobs.
      properties:
        batchId: {type: string, description: 'Your own name for the batch: free text of up to 1024 bytes, not unique.'}
        jobScheduleDescriptions: {type: array, maxItems: 100000, items: {$ref: '#/components/schemas/JobScheduleDescription'}, description: 'The jobs. Only an open batch may have none.', x-omitempty: false, x-omitzero: false}
        defaultRadixJobComponentConfig: {$ref: '#/components/schemas/RadixJobComponentConfig'}
        labels: {$ref: '#/components/schemas/Labels'}
        suspend: {type: boolean, description: Hold the batch until it is resumed.}
        startAt: {type: string, format: date-time, description: Start none of the jobs before this time.}
        open: {type: boolean, description: 'Take more jobs later, and complete only once closed. It cannot be combined with `until` or `count`.'}
        priority: {type: integer, format: int32, description: Higher starts first within the component.}
        maxParallel: {type: integer, format: int32, minimum: 0, description: 'The most jobs at once. 0 is no limit, or one with `until`.'}
        count: {type: integer, format: int32, minimum: 1, maximum: 100000, description: 'Run this many jobs, cycling through the descriptions.', x-go-type-skip-optional-pointer: false}
        tolerateFailures:
          type: string
          description: A count, or a percentage of `count` rounded down. One failure more stops the rest. A JSON number is accepted too.
          example: 5%
        until:
          type: string
          description: A CEL condition over `succeeded`, `failed`, `active`, `finished` and `metrics.NAME.min|max|mean|sum|count`. Jobs are made until it holds.
          example: metrics.loss.min < 0.01
        after: {type: array, items: {type: string}, description: Names of batches that must succeed first.}
        dependencyRule: {$ref: '#/components/schemas/DependencyRule'}
        reusePods:
          type: boolean
          description: Run the jobs one after another in a few shared pods, which `maxParallel` bounds. Each job needs a `command`. Unset, the component decides.
          x-go-type-skip-optional-pointer: false
    BatchAddition:
      type: object
      description: More jobs for an open batch. Their `dependsOn` may name each other and the batch's earlier jobs.
      required: [jobScheduleDescriptions]
      properties:
        jobScheduleDescriptions: {type: array, minItems: 1, maxItems: 100000, items: {$ref: '#/components/schemas/JobScheduleDescription'}}
        defaultRadixJobComponentConfig: {allOf: [{$ref: '#/components/schemas/RadixJobComponentConfig'}], description: 'Settings for these jobs alone. They win over the batch''s defaults.', x-go-type: RadixJobComponentConfig}
    ScheduleDescription:
      type: object
      description: What to submit, and when.
      required: [cron, request]
      properties:
        cron: {type: string, description: 'Five fields, a name such as `@daily`, or an interval such as `@every 90m`.', example: 0 3 * * MON-FRI}
        timeZone: {type: string, description: 'The zone of the times in `cron`. The default is UTC.', example: Europe/Oslo}
        concurrency: {$ref: '#/components/schemas/Concurrency'}
        suspended: {type: boolean, description: Do not tick until it is resumed.}
        request: {$ref: '#/components/schemas/ScheduledRequest'}
    ScheduledRequest:
      description: The body of `POST /batches` if it has `jobScheduleDescriptions`, and otherwise that of `POST /jobs`.
      anyOf:
        - $ref: '#/components/schemas/JobScheduleDescription'
        - $ref: '#/components/schemas/BatchScheduleDescription'
      x-go-type: json.RawMessage
    Concurrency:
      type: string
      description: |
        What a tick does while an earlier run has a job that has not ended. `Allow`, the default, submits another run beside it.
        `Forbid` skips the tick. `Replace` stops the earlier run.
      enum: [Allow, Forbid, Replace]
    Schedule:
      type: object
      description: A schedule, with its next and last runs.
      required: [name, owner, submittedBy, cron, timeZone, concurrency]
      properties:
        name: {type: string}
        owner: {type: string, description: 'The stable key of the owner, for the parameter `owner`.'}
        submittedBy: {type: string, description: 'The owner''s name, which its runs show too.'}
        configured: {type: boolean, description: 'It is the component''s `cron`. It can be read and run, and only the configuration changes it.'}
        cron: {type: string, description: 'A component''s `cron` may have several expressions, which are joined by `; `.'}
        timeZone: {type: string}
        concurrency: {$ref: '#/components/schemas/Concurrency'}
        suspended: {type: boolean}
        reason: {type: string, description: 'A CamelCase cause. Set while the schedule does not tick, and if its latest tick submitted nothing.'}
        message: {type: string, description: The cause in words.}
        nextRun: {type: string, format: date-time, description: The next tick. Absent while it does not tick.}
        lastRun: {allOf: [{$ref: '#/components/schemas/ScheduleRun'}], description: The latest run that it submitted., x-go-type: ScheduleRun, x-go-type-skip-optional-pointer: false}
        lastSkip: {$ref: '#/components/schemas/ScheduleSkip'}
        recentRuns: {type: array, items: {$ref: '#/components/schemas/ScheduleRun'}, description: 'Up to ten runs that are still stored, newest first.'}
        request: {type: object, description: 'A `ScheduledRequest`, which can be sent again as it is. Shown only to callers who may read payloads.', x-go-type: ScheduledRequest}
        created: {type: string, format: date-time}
        updated: {type: string, format: date-time, description: When a request last changed it.}
        warnings: {$ref: '#/components/schemas/Warnings'}
    ScheduleRun:
      type: object
      description: A job or a batch that a schedule submitted.
      required: [name, batchType, submitted]
      properties:
        name: {type: string, description: The name of the single job or of the batch.}
        batchType: {$ref: '#/components/schemas/BatchType'}
        submitted: {type: string, format: date-time}
        condition: {allOf: [{$ref: '#/components/schemas/Condition'}], description: Absent once the run is deleted., x-go-type: Condition}
        outcome: {$ref: '#/components/schemas/Outcome'}
        ended: {type: string, format: date-time}
    ScheduleSkip:
      type: object
      description: The latest tick that submitted nothing, because it was skipped or refused.
      required: [time, reason, message]
      x-go-type-skip-optional-pointer: false
      properties:
        time: {type: string, format: date-time}
        reason: {type: string, description: A CamelCase cause.}
        message: {type: string, description: The cause in words.}
    DependencyRule:
      type: string
      description: |
        With `Ended`, a job runs however its dependencies end. The default is `Succeeded`. A job's rule is for its
        `dependsOn`. A batch's is for `after`, and is the default for its jobs. Unset, it is `Ended` if every job's is.
      enum: [Succeeded, Ended]
    InputFile:
      type: object
      description: An uploaded file, and where a job finds it. It is read-only there.
      required: [path, id]
      properties:
        path: {type: string, description: 'Relative to the working directory, with `/` between folders.', example: data/sites.csv}
        id: {type: string, description: From the reply to the upload.}
        executable: {type: boolean}
    UploadedFile:
      type: object
      required: [id, size, sha256]
      properties:
        id: {type: string}
        size: {type: integer, format: int64}
        sha256: {type: string, description: In lower-case hexadecimal.}
    FileDigests:
      type: object
      required: [sha256]
      properties:
        sha256: {type: array, maxItems: 10000, items: {type: string}, description: Digests in hexadecimal.}
    OutputFile:
      type: object
      description: A file that a job wrote.
      required: [path, size, sha256]
      properties:
        path: {type: string, description: 'Relative to `BATCHYARD_OUTPUT_DIR`, with `/` between folders.'}
        size: {type: integer, format: int64}
        sha256: {type: string, description: In lower-case hexadecimal.}
    FileLimits:
      type: object
      description: The limits on a job's `files`. They hold for its outputs too, which are counted apart.
      required: [allowed, maxFileBytes, maxJobBytes, maxJobFiles]
      x-go-type-skip-optional-pointer: false
      properties:
        allowed: {type: boolean, description: Whether the component takes `files`.}
        maxFileBytes: {type: integer, format: int64}
        maxJobBytes: {type: integer, format: int64}
        maxJobFiles: {type: integer}
    BatchUpdate:
      type: object
      description: What to change. Absent fields stay as they are.
      properties:
        maxParallel: {type: integer, format: int32, minimum: 0, x-go-type-skip-optional-pointer: false}
        priority: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        count: {type: integer, format: int32, minimum: 1, maximum: 100000, description: Jobs at or past this index are shut down and leave no history., x-go-type-skip-optional-pointer: false}
        startAt: {type: string, format: date-time, description: 'Start no more jobs before this time. A time that has passed ends the wait. For a single job, send it to the batch whose name is the job''s without its last hyphen and suffix.'}
    EnvVars:
      type: object
      description: Environment variables, merged by name. Values arrive as sent, up to 128 KiB each.
      additionalProperties: {type: string}
    Labels:
      type: object
      description: Labels in Kubernetes' syntax, for selectors. A job inherits its batch's. They are not put on cluster objects.
      additionalProperties: {type: string}
    ResourceList:
      type: object
      description: Kubernetes quantities by resource name.
      additionalProperties: {type: string}
      example: {cpu: 500m, memory: 1Gi}
    Resources:
      type: object
      description: Merged by key over the batch's defaults. The result replaces all of the component's.
      x-go-type-skip-optional-pointer: false
      properties:
        limits: {$ref: '#/components/schemas/ResourceList'}
        requests: {$ref: '#/components/schemas/ResourceList'}
    Node:
      type: object
      description: GPUs to run on. `runtime.nodeType` wins over it.
      x-go-type-skip-optional-pointer: false
      properties:
        gpu: {type: string, description: 'GPU types, separated by commas. A leading `-` excludes one.'}
        gpuCount: {type: string, description: How many GPUs.}
    Runtime:
      type: object
      description: The kind of node to run on.
      x-go-type-skip-optional-pointer: false
      properties:
        architecture: {type: string, description: '`amd64` or `arm64`.'}
        nodeType: {type: string, description: The value of the node type label and taint.}
    FailurePolicy:
      type: object
      description: What a pod's exit code means. The first matching rule decides.
      x-go-type-skip-optional-pointer: false
      required: [rules]
      properties:
        rules: {type: array, maxItems: 20, items: {$ref: '#/components/schemas/FailurePolicyRule'}}
    FailurePolicyRule:
      type: object
      required: [action, onExitCodes]
      properties:
        action: {$ref: '#/components/schemas/FailureAction'}
        onExitCodes: {$ref: '#/components/schemas/FailurePolicyRuleOnExitCodes'}
    FailureAction:
      type: string
      description: '`FailJob` fails the job for good, `Ignore` retries without counting, and `Count` counts toward `backoffLimit`.'
      enum: [FailJob, Ignore, Count]
    FailurePolicyRuleOnExitCodes:
      type: object
      required: [operator, values]
      properties:
        operator: {$ref: '#/components/schemas/Operator'}
        values: {type: array, minItems: 1, maxItems: 255, items: {type: integer, format: int32, minimum: 0}}
    Operator: {type: string, enum: [In, NotIn]}
    RestartPolicy:
      type: object
      description: When an ended attempt is followed by a new one.
      x-go-type-skip-optional-pointer: false
      properties:
        when: {$ref: '#/components/schemas/RestartWhen'}
        maxRestarts: {type: integer, format: int32, minimum: 0, description: 'The default is 3, and no limit with `Always`.', x-go-type-skip-optional-pointer: false}
        backoffSeconds: {type: integer, format: int32, minimum: 0, description: 'The wait before the first restart; 10 by default. It doubles with each failure, up to ten minutes or itself.', x-go-type-skip-optional-pointer: false}
        resetAfterSeconds: {type: integer, format: int32, minimum: 0, description: An attempt that ran this long clears the restart counter.}
        memoryFactor: {type: number, format: double, minimum: 1, description: 'Multiplies memory after `OOMKilled`, up to the component''s `maxResources`.'}
    RestartWhen:
      type: string
      description: '`OnInfrastructureFailure` covers `StartTimeout`, `Evicted`, `Orphaned` and `InputsNotFetched`. The default is `Never`.'
      enum: [Never, OnFailure, OnInfrastructureFailure, Always]
    PayloadSecretRef:
      type: object
      description: A key of an existing Secret with the label `batchyard.io/payload-for` set to the component's name.
      x-go-type-skip-optional-pointer: false
      required: [name, key]
      properties:
        name: {type: string}
        key: {type: string}
    Report:
      type: object
      description: What a job says of itself, in at most 16 KiB.
      x-go-type-skip-optional-pointer: false
      properties:
        progress: {type: number, format: double, minimum: 0, maximum: 1, x-go-type-skip-optional-pointer: false}
        message: {type: string}
        metrics: {$ref: '#/components/schemas/Metrics'}
        result: {$ref: '#/components/schemas/Result'}
      example: {progress: 1, message: converged, metrics: {loss: 0.004}, result: {rate: 0.1}}
    Metrics:
      type: object
      description: Up to 64 numbers by name.
      additionalProperties: {type: number, format: double}
    Result:
      description: Any JSON value.
      x-go-type: json.RawMessage
    State:
      type: string
      description: Radix's closed vocabulary for `status`. Detail is in `reason`.
      enum: [Waiting, Active, Running, Succeeded, Failed, Stopping, Stopped, Completed]
    Phase:
      type: string
      description: Within one attempt it only moves forward.
      enum: [Waiting, Active, Succeeded, Failed, Stopped]
    Condition:
      type: string
      description: Waiting while all jobs wait, Completed when all have ended and the batch is not open, otherwise Active.
      enum: [Waiting, Active, Completed]
    Outcome:
      type: string
      description: Set once the batch is Completed.
      enum: [Succeeded, Failed, Stopped]
    BatchType:
      type: string
      description: '`job` is the batch that wraps a single job.'
      enum: [batch, job]
    Origin:
      type: string
      description: 'What submitted it: `Cron` is any schedule. Absent for an ordinary request.'
      enum: [Cron, Job]
    JobStatus:
      type: object
      description: A job, with the times and pods of its current attempt.
      required: [name, status, phase, attempt, created, started, ended, updated, DeploymentName]
      properties:
        name: {type: string, description: The batch's name and a suffix. It also names the first attempt's Kubernetes Job.}
        jobId: {type: string}
        batchName: {type: string, description: Set on members of a batch.}
        index: {type: integer, format: int32, description: 'The position in its batch, from 0. Set on members.', x-go-type-skip-optional-pointer: false}
        status: {$ref: '#/components/schemas/State'}
        phase: {$ref: '#/components/schemas/Phase'}
        reason: {type: string, description: A CamelCase cause. Set whenever the job is not running and has not succeeded.}
        message: {type: string, description: The cause in words.}
        attempt: {type: integer, format: int32, description: 'The current attempt, from 1.'}
        cluster: {type: string, description: Where the current attempt runs or ran. Absent while the job is queued.}
        replicas: {type: integer, format: int32, description: 'The number of ranks of the current attempt, if the job has `replicas`.'}
        failedRank: {type: integer, format: int32, description: 'The rank whose failure ended the current attempt. The job''s reason, exit code and default log are that rank''s.', x-go-type-skip-optional-pointer: false}
        submitted: {type: string, format: date-time, description: 'When its batch was accepted, or when it was added to that.'}
        created: {type: string, format: date-time, nullable: true, description: When the Kubernetes Job was created., x-go-type-skip-optional-pointer: false}
        started: {type: string, format: date-time, nullable: true, description: When the Kubernetes Job started., x-go-type-skip-optional-pointer: false}
        ended: {type: string, format: date-time, nullable: true, x-go-type-skip-optional-pointer: false}
        updated: {type: string, format: date-time, nullable: true, description: When the job last changed., x-go-type-skip-optional-pointer: false}
        startAt: {type: string, format: date-time, description: 'The time before which it does not start: the later of its own and its batch''s.'}
        nextAttempt: {type: string, format: date-time, description: When the restart backoff ends.}
        restart: {type: string, description: The time of the latest restart request.}
        restarts: {type: integer, format: int32, description: How much of `maxRestarts` is spent.}
        failed: {type: integer, format: int32, description: How many of the attempt's pods failed.}
        exitCode: {type: integer, format: int32, description: The exit code of the attempt's last ended container., x-go-type-skip-optional-pointer: false}
        suspended: {type: boolean, description: Whether the job or its batch has a hold.}
        removing: {type: boolean, description: Deleted but not yet gone.}
        dependencyRule: {$ref: '#/components/schemas/DependencyRule'}
        origin: {$ref: '#/components/schemas/Origin'}
        parent: {type: string, description: The job that submitted it.}
        schedule: {type: string, description: The schedule that submitted it.}
        submittedBy: {type: string, description: The caller that submitted it or its batch.}
        labels: {$ref: '#/components/schemas/Labels'}
        report: {$ref: '#/components/schemas/Report'}
        reportError: {type: string, description: 'Why the job''s report, or part of it, was not stored.'}
        outputError: {type: string, description: 'Which of the job''s outputs were not stored, and why.'}
        usage: {$ref: '#/components/schemas/Usage'}
        podStatuses: {type: array, items: {$ref: '#/components/schemas/PodStatus'}}
        DeploymentName: {type: string, description: Always empty on a job.}
        resolved: {allOf: [{$ref: '#/components/schemas/RadixJobComponentConfig'}], description: 'In a dry run, the settings that the job would get.', x-go-type: RadixJobComponentConfig, x-go-type-skip-optional-pointer: false}
        warnings: {$ref: '#/components/schemas/Warnings'}
      example:
        name: batch-computek3v9x2m1q-20260501090000-w7d2k9fa-5xq0c8ne
        jobId: invoice-17
        status: Failed
        phase: Failed
        reason: OOMKilled
        message: The container ran out of memory.
        attempt: 1
        created: '2026-05-01T09:00:00Z'
        started: '2026-05-01T09:00:00Z'
        ended: '2026-05-01T09:02:11Z'
        updated: '2026-05-01T09:02:11Z'
        failed: 1
        exitCode: 137
        DeploymentName: ''
    BatchStatus:
      type: object
      description: A batch.
      required: [name, status, condition, counts, batchType, created, started, ended, updated, DeploymentName]
      properties:
        name: {type: string}
        batchId: {type: string}
        batchType: {$ref: '#/components/schemas/BatchType'}
        status: {$ref: '#/components/schemas/State'}
        condition: {$ref: '#/components/schemas/Condition'}
        outcome: {$ref: '#/components/schemas/Outcome'}
        reason: {type: string, description: A CamelCase cause of the condition or outcome.}
        message: {type: string, description: How the batch stands.}
        counts: {$ref: '#/components/schemas/Counts'}
        created: {type: string, format: date-time, nullable: true, description: When it was accepted., x-go-type-skip-optional-pointer: false}
        started: {type: string, format: date-time, nullable: true, description: When it became Active., x-go-type-skip-optional-pointer: false}
        ended: {type: string, format: date-time, nullable: true, description: When it became Completed., x-go-type-skip-optional-pointer: false}
        updated: {type: string, format: date-time, nullable: true, description: When it or one of its jobs last changed., x-go-type-skip-optional-pointer: false}
        restart: {type: string, description: The time of the latest request to restart the batch.}
        suspended: {type: boolean}
        startAt: {type: string, format: date-time, description: The time before which none of its jobs start.}
        open: {type: boolean, description: Whether it still takes more jobs.}
        removing: {type: boolean, description: Deleted but not yet gone.}
        priority: {type: integer, format: int32}
        maxParallel: {type: integer, format: int32}
        count: {type: integer, format: int32, description: 'With `until`, the most jobs that it may make.'}
        tolerateFailures: {type: string}
        until: {type: string}
        after: {type: array, items: {type: string}}
        dependencyRule: {$ref: '#/components/schemas/DependencyRule'}
        reusePods: {type: boolean, description: Whether its jobs run in shared pods.}
        origin: {$ref: '#/components/schemas/Origin'}
        parent: {type: string, description: The job that submitted it.}
        schedule: {type: string, description: The schedule that submitted it.}
        submittedBy: {type: string, description: The caller that submitted it.}
        labels: {$ref: '#/components/schemas/Labels'}
        DeploymentName: {type: string, description: The revision of the component that it was submitted under.}
        warnings: {$ref: '#/components/schemas/Warnings'}
        jobStatuses: {type: array, items: {$ref: '#/components/schemas/JobStatus'}}
    Counts:
      type: object
      description: Jobs by phase.
      required: [total, waiting, active, running, succeeded, failed, stopped]
      properties:
        total: {type: integer}
        waiting: {type: integer}
        active: {type: integer}
        running: {type: integer, description: The active jobs whose container runs.}
        succeeded: {type: integer}
        failed: {type: integer}
        stopped: {type: integer}
        failedByReason: {type: object, additionalProperties: {type: integer}}
    Usage:
      type: object
      description: What an attempt's program used, over those of its runs that have ended.
      required: [seconds]
      x-go-type-skip-optional-pointer: false
      properties:
        seconds: {type: number, format: double, description: 'The program''s own time. In a pod of its own, Kubernetes gives whole seconds.'}
        cpuSeconds: {type: number, format: double, description: 'User and system time. Only with `reusePods`, `files`, `outputs` or `upstream`.', x-go-type-skip-optional-pointer: false}
        peakMemoryBytes: {type: integer, format: int64, description: The peak resident memory of its largest process. It comes with `cpuSeconds`., x-go-type-skip-optional-pointer: false}
    Warnings:
      type: array
      description: In a reply to a change, what was accepted but looks wrong, such as an unknown field.
      items: {type: string}
    PodStatus:
      type: object
      description: One pod of an attempt. It stays after the pod has left the cluster.
      required: [name, replicaStatus, exitCode]
      properties:
        name: {type: string}
        podIndex: {type: integer, format: int64, description: 'The position in time order, from 0.', x-go-type-skip-optional-pointer: false}
        rank: {type: integer, format: int32, description: 'From 0, in a job with `replicas`.', x-go-type-skip-optional-pointer: false}
        replicaStatus: {$ref: '#/components/schemas/ReplicaStatus'}
        reason: {type: string}
        statusMessage: {type: string}
        created: {type: string, format: date-time}
        startTime: {type: string, format: date-time, description: When the container started.}
        containerStarted: {type: string, format: date-time}
        endTime: {type: string, format: date-time}
        exitCode: {type: integer, format: int32, description: 0 until the container ends.}
        restartCount: {type: integer, format: int32}
        image: {type: string}
        imageId: {type: string}
        node: {type: string, description: The node that it was placed on.}
    ReplicaStatus:
      type: object
      required: [status]
      properties:
        status: {$ref: '#/components/schemas/PodState'}
    PodState: {type: string, enum: [Pending, Running, Succeeded, Failed, Stopped]}
    Attempt:
      type: object
      description: One run of a job, as one Kubernetes Job or in a shared pod. Only those who may read payloads get `command`, `args`, `variables` and `files`.
      required: [attempt, phase]
      properties:
        attempt: {type: integer, format: int32}
        name: {type: string, description: 'The Kubernetes Job''s name, which with `reusePods` is the shared one''s. Absent if none was created.'}
        cluster: {type: string, description: Where it runs or ran. Absent if it never left the queue.}
        replicas: {type: integer, format: int32, description: 'The number of its ranks, if the job has `replicas`.'}
        failedRank: {type: integer, format: int32, description: The rank whose failure ended it., x-go-type-skip-optional-pointer: false}
        phase: {$ref: '#/components/schemas/Phase'}
        reason: {type: string}
        message: {type: string}
        image: {type: string}
        command: {type: array, items: {type: string}, description: Absent if it ran the image's own.}
        args: {type: array, items: {type: string}}
        variables: {$ref: '#/components/schemas/EnvVars'}
        files: {type: array, items: {$ref: '#/components/schemas/InputFile'}}
        resources: {$ref: '#/components/schemas/Resources'}
        created: {type: string, format: date-time}
        started: {type: string, format: date-time}
        ended: {type: string, format: date-time}
        failed: {type: integer, format: int32}
        exitCode: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        report: {$ref: '#/components/schemas/Report'}
        reportError: {type: string, description: 'Why the job''s report, or part of it, was not stored.'}
        outputError: {type: string, description: 'Which of the job''s outputs were not stored, and why.'}
        usage: {$ref: '#/components/schemas/Usage'}
        podStatuses: {type: array, items: {$ref: '#/components/schemas/PodStatus'}}
    JobResult:
      type: object
      description: One line of a batch's results.
      required: [name, index, phase]
      properties:
        name: {type: string}
        index: {type: integer, format: int32}
        jobId: {type: string}
        payload: {type: string, description: 'The payload, if it is UTF-8 text.'}
        payloadBase64: {type: string, format: byte, description: 'The payload, if it is not.'}
        phase: {$ref: '#/components/schemas/Phase'}
        reason: {type: string}
        exitCode: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
        metrics: {$ref: '#/components/schemas/Metrics'}
        result: {$ref: '#/components/schemas/Result'}
        reportError: {type: string, description: 'Why the job''s report, or part of it, was not stored.'}
        outputError: {type: string, description: 'Which of the job''s outputs were not stored, and why.'}
        usage: {$ref: '#/components/schemas/Usage'}
    WaitResult:
      type: object
      required: [result, message, counts, pending, excluded]
      properties:
        result: {$ref: '#/components/schemas/WaitVerdict'}
        message: {type: string}
        counts: {$ref: '#/components/schemas/Counts'}
        pending: {type: array, items: {type: string}, description: The names of up to 100 unfinished jobs.}
        excluded: {type: array, items: {$ref: '#/components/schemas/Exclusion'}, description: Up to 100 jobs that the selector matched but the wait left out.}
    WaitVerdict: {type: string, enum: [Satisfied, Failed, TimedOut]}
    Exclusion:
      type: object
      required: [name, reason]
      properties:
        name: {type: string}
        reason: {type: string, description: '`CronRun` or `ChildJob`.'}
    Event:
      type: object
      description: One committed change, with the state that it left. A submitted job that has had no event is Waiting.
      required: [id, type, time, component, batch]
      properties:
        id: {type: string, description: An opaque cursor.}
        type: {$ref: '#/components/schemas/EventType'}
        time: {type: string, format: date-time}
        component: {type: string}
        actor: {type: string, description: Who asked. Absent when the scheduler acted by itself.}
        action: {type: string, description: 'On `Requested`: `Stop`, `Restart`, `Suspend`, `Resume`, `Update`, `AddJobs` or `Close`.'}
        batch: {$ref: '#/components/schemas/BatchStatus'}
        job: {allOf: [{$ref: '#/components/schemas/JobStatus'}], x-go-type: JobStatus, x-go-type-skip-optional-pointer: false}
    EventType:
      type: string
      description: '`Requested` is one request on a whole batch. The `Job` types carry `job`.'
      enum: [BatchCreated, BatchChanged, BatchRemoved, Requested, JobChanged, JobRemoved]
    Component:
      type: object
      required: [name, image, revision, counts, finishedPerMinute]
      properties:
        name: {type: string}
        default: {type: boolean, description: Whether `/api/v1` on the main address reaches it.}
        image: {type: string}
        revision: {type: string}
        maxParallel: {type: integer}
        maxQueued: {type: integer}
        weight: {type: integer}
        counts: {$ref: '#/components/schemas/Counts'}
        finishedPerMinute: {type: number, format: double, description: 'Attempts ended a minute, over the last five.'}
        files: {$ref: '#/components/schemas/FileLimits'}
        paused: {$ref: '#/components/schemas/Pause'}
        shareBy: {type: string, description: '`batch` or `owner`.'}
        budgets: {type: array, items: {$ref: '#/components/schemas/BudgetUse'}, description: 'One for each resource of each budget that binds it. Of the owners, it has the caller and the 100 that use most. A caller with `scope: own` gets no other owner.'}
        usageLabels: {type: array, items: {type: string}, description: The labels that `/usage` can sum by.}
        clusters: {type: array, items: {type: string}, description: 'Where its jobs may run, in order of preference.'}
        maxReplicas: {type: integer, format: int32, description: The most `replicas` that a job may have.}
    Cluster:
      type: object
      description: One namespace of one Kubernetes cluster.
      required: [name, state, live, starting, stuck]
      properties:
        name: {type: string}
        namespace: {type: string, description: Absent until the cluster has first answered.}
        state: {$ref: '#/components/schemas/ClusterState'}
        message: {type: string, description: Why it is `Unavailable`.}
        since: {type: string, format: date-time, description: When it became `Unavailable`.}
        drain: {type: boolean, description: Whether the configuration keeps new attempts out of it.}
        live: {type: integer, description: The attempts and shared pods that hold a slot there.}
        starting: {type: integer, description: Those of `live` that have no started container.}
        stuck: {type: integer, description: Those of `starting` that Kubernetes cannot place or refuses.}
        maxParallel: {type: integer}
        budgets: {type: array, items: {$ref: '#/components/schemas/BudgetUse'}, description: One for each resource of its budget.}
        components: {type: array, items: {type: string}, description: Those of the caller's components that list it.}
    ClusterState:
      type: string
      description: '`Draining` becomes `Drained` once nothing of Batchyard''s is left there, and the cluster can then be taken out of the configuration.'
      enum: [Ready, Unavailable, Draining, Drained]
    Pause:
      type: object
      description: Present while the component starts no jobs.
      required: [by, since]
      x-go-type-skip-optional-pointer: false
      properties:
        reason: {type: string}
        by: {type: string, description: The caller that paused it.}
        since: {type: string, format: date-time}
    PauseRequest:
      type: object
      properties:
        reason: {type: string, description: 'Shown on each waiting job. One line of up to 500 bytes.'}
      example: {reason: The GPU nodes get a new driver until 14:00.}
    BudgetUse:
      type: object
      description: How much of one resource of a budget is requested now.
      required: [scope, resource, limit, used, share]
      properties:
        scope: {$ref: '#/components/schemas/BudgetScope'}
        owner: {type: string, description: 'With the scope `Owner`, the owner''s name.'}
        resource: {type: string, example: nvidia.com/gpu}
        limit: {type: string, description: 'A Kubernetes quantity. With `shareBy: owner` and no `ownerBudget`, an owner''s is that of the next wider budget.'}
        used: {type: string, description: A Kubernetes quantity.}
        share: {type: number, format: double, description: '`used` over `limit`. It is above 1 only after a budget was lowered. With a `limit` of 0, it is 1 if any is used.'}
    BudgetScope: {type: string, enum: [Global, Component, Owner, Cluster]}
    Selection:
      type: object
      required: [message, batches, jobs, unchanged, items]
      properties:
        message: {type: string}
        dryRun: {type: boolean}
        batches: {type: integer, description: How many batches change as a whole.}
        jobs: {type: integer, description: 'How many single jobs change, and members that change without their batch.'}
        unchanged: {type: integer, description: 'How many more batches and jobs match, but have ended or are already as asked.'}
        items: {type: array, items: {$ref: '#/components/schemas/SelectedItem'}, description: 'Up to 1000 of the batches and jobs that change, batches first.'}
        warnings: {$ref: '#/components/schemas/Warnings'}
    SelectedItem:
      type: object
      required: [name]
      properties:
        name: {type: string}
        id: {type: string, description: Its `batchId` or `jobId`.}
        ownerName: {type: string, description: 'The name that the filter `submittedBy` matches. A child batch has that of its parent.'}
    UsageRow:
      type: object
      required: [key, jobs, resourceSeconds]
      properties:
        key: {type: string, description: 'The owner''s name, or the label''s value. It is empty for jobs without the label, and `(other)` for the values beyond a limit.'}
        owner: {type: string, description: 'By owner, the stable key, which tells apart owners that share a name. Cron runs and batches from 1.0.0 have none.'}
        day: {type: string, description: 'With `daily`, the date in UTC.', example: '2026-05-01'}
        jobs: {type: integer, format: int64, description: How many attempts started.}
        resourceSeconds: {type: object, description: 'Requests times run time, in cores, bytes or devices. `jobs` is the run time itself.', additionalProperties: {type: number, format: double}}
      example: {key: geo, jobs: 120, resourceSeconds: {jobs: 7200, cpu: 28800, nvidia.com/gpu: 7200}}
    Caller:
      type: object
      required: [name, roles]
      properties:
        name: {type: string}
        roles: {type: object, description: The caller's role by component., additionalProperties: {$ref: '#/components/schemas/Role'}}
        limits: {type: object, description: 'What narrows that role, for the components where anything does.', additionalProperties: {$ref: '#/components/schemas/CallerLimits'}}
    CallerLimits:
      type: object
      properties:
        ownOnly: {type: boolean, description: The role holds only for what the caller submitted.}
        roleOverOthers: {allOf: [{$ref: '#/components/schemas/Role'}], description: 'With `ownOnly`, the lower role that holds for the rest. Absent if the caller cannot see the rest.', x-go-type: Role}
        maxPriority: {type: integer, format: int32, x-go-type-skip-optional-pointer: false}
    Deleted:
      type: object
      description: A batch or job that was deleted.
      required: [id, name]
      properties:
        id: {type: string, description: Its `batchId` or `jobId`.}
        name: {type: string}
    Role: {type: string, enum: [viewer, submitter, admin, job]}
    BatchEvent:
      description: |
        The body of a webhook: the batch as the change left it. `jobStatuses` has the jobs that changed in an `Update`,
        and the batch's jobs in a `Delete`. `updated` is the time of the change, with fractional seconds.
      allOf:
        - $ref: '#/components/schemas/BatchStatus'
        - type: object
          required: [event]
          properties:
            event: {$ref: '#/components/schemas/WebhookEvent'}
    WebhookEvent: {type: string, enum: [Create, Update, Delete]}
    Delivery:
      type: object
      description: One webhook body that has not arrived.
      required: [id, batchName, event, created, tries, lastError]
      properties:
        id: {type: string, description: Sent as `webhook-id`.}
        batchName: {type: string}
        event: {type: string, description: '`Create`, `Update` or `Delete`.'}
        created: {type: string, format: date-time}
        tries: {type: integer}
        lastError: {type: string}
        nextTry: {type: string, format: date-time, description: Absent once a day of tries has failed.}
    Status:
      type: object
      description: An acknowledgement or an error.
      required: [status, message, code]
      properties:
        status: {type: string, description: '`Success` or `Failure`.'}
        message: {type: string}
        reason: {type: string, description: 'On an error, such as `BadRequest`, `NotFound`, `Invalid` or `InternalError`.'}
        code: {type: integer, description: The HTTP status.}
        details: {type: array, items: {$ref: '#/components/schemas/FieldError'}, description: 'Every problem, up to 1000.'}
        warnings: {$ref: '#/components/schemas/Warnings'}
    FieldError:
      type: object
      required: [field, message]
      properties:
        field: {type: string, description: 'A JSON path or a parameter''s name.', example: 'jobScheduleDescriptions[2].backoffLimit'}
        message: {type: string}
